/**
 * Which server the `chat` judge asks: the one that the variables name, or else the one that `login`
 * saved.
 */
import { type Environment, variable } from "../../system/environment.ts";
import { readUserFile } from "../user-files.ts";

export const CHAT_FILE = "chat.json";

export interface ChatServer {
  /** Ends in /v1, as a rule. */
  url?: string;
  model?: string;
  key?: string;
}

export function savedServer(env: Environment): ChatServer {
  try {
    const { url, model, key } = JSON.parse(readUserFile(env, CHAT_FILE) ?? "{}");
    const text = (value: unknown): string | undefined =>
      (typeof value === "string" && value) || undefined;
    return { url: text(url), model: text(model), key: text(key) };
  } catch {
    return {};
  }
}

/** The saved key and model belong to the saved server, and go to no other. */
export function findServer(env: Environment): ChatServer {
  const saved = savedServer(env);
  const url = variable(env, "HANDOFF_CHAT_URL") ?? saved.url;
  const { key, model } =
    URL.parse(url ?? "")?.origin === URL.parse(saved.url ?? "")?.origin
      ? saved
      : ({} as ChatServer);
  return {
    url,
    model: variable(env, "HANDOFF_CHAT_MODEL") ?? model,
    key: variable(env, "HANDOFF_CHAT_KEY") ?? key,
  };
}

export function isWebAddress(url: string): boolean {
  return /^https?:\/\//i.test(url) && URL.canParse(url);
}
