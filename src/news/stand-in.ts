/**
 * Several hosts tell their MCP servers and shells no session id, so a call without an `author_ref`
 * gets a stand-in name. The session's hooks know it by another, and it must not hear under both.
 */
import type { StoreFolder } from "../store/folder.ts";
import { FILES } from "../store/layout.ts";
import { ageOf, ifAllowed, RUNNING_MS } from "./cursor.ts";

const markOf = (host: string): string => `${FILES.readers}/hooks-${host}`;

/** The host of a name such as `gemini` or `codex:mcp-1a2b`. */
export function standsInFor(name: string): string | undefined {
  return /^([a-z]+)(?::mcp-\w+)?$/.exec(name)?.[1];
}

/** Says that this host's hooks are running here, and bring news after its tools. */
export function noteHooks(folder: StoreFolder, host: string): void {
  ifAllowed(() => folder.write(markOf(host), ""));
}

export function isServedByHooks(folder: StoreFolder, reader: string): boolean {
  const host = standsInFor(reader);
  return host !== undefined && ageOf(folder, markOf(host)) <= RUNNING_MS;
}
