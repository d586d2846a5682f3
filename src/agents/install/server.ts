/** Our entry among a host's MCP servers. */

import { hostWouldExpand, inShell, shellLine } from "../../system/program.ts";
import { isRecord } from "../../text/json.ts";
import { NAME, type Site } from "../hosts/host.ts";
import type { SettingsFile } from "./settings-file.ts";
import { refused } from "./syntax.ts";

/** The fields that say what to start. Others, such as a timeout, stay as the user set them. */
const OURS: readonly string[] = ["type", "command", "args"];

function serverWords(self: readonly string[]): [string, ...string[]] {
  const [program = NAME, ...rest] = [...self, "mcp"];
  const words: [string, ...string[]] = [program, ...rest];
  return words.some(hostWouldExpand) ? inShell(`exec ${shellLine(words)}`) : words;
}

export function addServer(
  settings: SettingsFile,
  { host: { mcp } }: Site,
  self: readonly string[],
): void {
  const path = [mcp.key, NAME];
  const present = settings.table(path);
  const [command, ...args] = serverWords(self);
  const entry = mcp.entry(command, args);
  if (settings.get(path) === undefined) {
    settings.set(path, entry);
    return;
  }
  if ("url" in present)
    throw refused(settings.path, `has a server called ${NAME} that is not this program`);
  for (const [key, value] of Object.entries(entry)) {
    const held = present[key];
    if (held === undefined || OURS.includes(key)) settings.set([...path, key], value);
    else if (key === "env_vars" && Array.isArray(value)) {
      settings.set([...path, key], [...new Set([...settings.list([...path, key]), ...value])]);
    } else if (isRecord(value)) {
      const named = settings.table([...path, key]);
      for (const name of Object.keys(value))
        if (!(name in named)) settings.set([...path, key, name], value[name]);
    }
  }
}

/** The words that the file tells the host to start. */
export function serverIn(settings: SettingsFile, { host: { mcp } }: Site): string[] | undefined {
  const entry = settings.get([mcp.key, NAME]);
  return isRecord(entry) && entry.command
    ? [entry.command, entry.args ?? []].flat().map(String)
    : undefined;
}

export function removeServer(settings: SettingsFile, site: Site): void {
  if (serverIn(settings, site)) settings.remove([site.host.mcp.key, NAME]);
}
