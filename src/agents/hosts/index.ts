import { antigravity } from "./antigravity.ts";
import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import { copilot } from "./copilot.ts";
import { cursor } from "./cursor.ts";
import { gemini } from "./gemini.ts";
import { grok } from "./grok.ts";
import type { Host } from "./host.ts";
import { kimi } from "./kimi.ts";
import { opencode } from "./opencode.ts";
import { pi } from "./pi.ts";

export const HOSTS: readonly Host[] = [
  claude,
  codex,
  gemini,
  cursor,
  pi,
  opencode,
  kimi,
  antigravity,
  grok,
  copilot,
];

/** A host by its id, name or executable, whatever the case, spaces and hyphens. */
export function findHost(typed: string): Host | undefined {
  const plain = (name: string): string => name.toLowerCase().replace(/[\s_-]/g, "");
  return (
    HOSTS.find(({ id }) => id === typed) ??
    HOSTS.find(({ id, name, executables }) =>
      [id, name, ...executables].map(plain).includes(plain(typed)),
    )
  );
}
