/**
 * The findings that took git or the judge to confirm, kept on this machine so that the brief can
 * count them with neither. Losing the file loses only that count, until the next `review`.
 */
import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { runtime } from "#runtime";
import type { LocalStore } from "../../store/features.ts";
import { stateFolder } from "../../system/environment.ts";
import { readIfFile, replaceFile } from "../../system/files.ts";

export interface KnownFinding {
  kind: string;
  id: string;
  /** A digest of what was found. */
  facts: string;
  /** For a broken rule, a digest of the files that had it. */
  edition?: string;
}

function fileOf({ env, root }: LocalStore): string {
  return join(stateFolder(env), "review", `${runtime.sha256(root).slice(0, 32)}.json`);
}

export function knownFindings(store: LocalStore): KnownFinding[] {
  try {
    return [...JSON.parse(readIfFile(fileOf(store)) ?? "[]")].filter(Boolean);
  } catch {
    return [];
  }
}

export function keepFindings(store: LocalStore, findings: readonly KnownFinding[]): void {
  const [file, text] = [fileOf(store), JSON.stringify(findings)];
  try {
    if ((readIfFile(file) ?? "[]") === text) return;
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    replaceFile(file, text);
  } catch {
    // A sandbox may forbid the home folder.
  }
}
