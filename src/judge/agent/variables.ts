/**
 * What a client inherits: the user's login, gateway and proxy, and nothing of a running session.
 */
import type { Environment } from "../../system/environment.ts";

const DROPPED = [
  /^(HANDOFF|TYPESAFE)_/,
  /^(CLAUDECODE|CLAUDE_(PROJECT_DIR|ENV_FILE|PID|EFFORT))$/,
  /^CLAUDE_CODE_(ENTRYPOINT|SSE_PORT|CHILD_SESSION|SESSION_(ID|ATTENDED)|MESSAGING_.+)$/,
  // The descriptor that it names was the parent's.
  /^CLAUDE_CODE_.+_FILE_DESCRIPTOR$/,
  /^CODEX_(THREAD_ID|SESSION_ID)$/,
  /^GEMINI_(CLI|SESSION_ID|PROJECT_DIR|CWD|PLANS_DIR|WRITE_SYSTEM_MD)$/,
  /^GEMINI_CLI_(IN_SHELL|NESTED_SESSION|ACTIVE_APPROVAL_MODE|IDE_.+)$/,
];

export function childVariables(env: Environment): Environment["variables"] {
  const kept = Object.entries(env.variables).filter(
    ([name]) => !DROPPED.some((pattern) => pattern.test(name)),
  );
  return Object.fromEntries(kept);
}
