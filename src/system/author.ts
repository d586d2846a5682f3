/**
 * Who is writing, when the writer is an agent. Every command loads this, so it stands apart from
 * the hosts' descriptions.
 */
import { type Environment, variable } from "./environment.ts";

/** A variable that a host sets for its commands, and the one that names the session, if any. */
const SIGNS: readonly (readonly [host: string, sign: string, session?: string])[] = [
  ["codex", "CODEX_THREAD_ID", "CODEX_THREAD_ID"],
  ["codex", "CODEX_SESSION_ID", "CODEX_SESSION_ID"],
  ["gemini", "GEMINI_CLI", "GEMINI_SESSION_ID"],
  ["pi", "PI_CODING_AGENT", "PI_SESSION_ID"],
  ["opencode", "OPENCODE"],
  ["copilot", "COPILOT_CLI", "COPILOT_AGENT_SESSION_ID"],
  ["grok", "GROK_SESSION_ID", "GROK_SESSION_ID"],
  ["grok", "GROK_AGENT"],
  ["cursor", "CURSOR_AGENT", "CURSOR_CONVERSATION_ID"],
  ["cursor", "CURSOR_CONVERSATION_ID", "CURSOR_CONVERSATION_ID"],
  // Last, because Claude Code is the host that most often starts the others, which inherit its
  // variables.
  ["claude", "CLAUDECODE", "CLAUDE_CODE_SESSION_ID"],
  ["claude", "CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_SESSION_ID"],
];

export function authorRef(host: string, session?: string, subagent?: string): string {
  return [host, session, subagent]
    .filter(Boolean)
    .join(":")
    .replace(/[^\w:.@/-]/g, "_")
    .slice(0, 200);
}

/** The `author_ref` that an agent host's variables give a shell command, if there is a host. */
export function hostAuthor(env: Environment): string | undefined {
  const [host, , session] = SIGNS.find(([, sign]) => variable(env, sign)) ?? [];
  return host && authorRef(host, session && variable(env, session));
}
