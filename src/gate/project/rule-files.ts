/** The files in which a project states its standing rules. */
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { runtime } from "#runtime";
import { isFile } from "../../system/files.ts";
import { isWithin, realPath } from "../../system/paths.ts";

const NAMES = ["AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md"];
const MOST_BYTES = 256 << 10;

export interface RuleFile {
  file: string;
  text: string;
}

/** A link that leads out of the project is not followed: a warning would quote what it finds. */
export function ruleFiles(top: string): RuleFile[] {
  return NAMES.flatMap((file) => {
    const path = join(top, file);
    if (!isFile(path) || !isWithin(top, realPath(path)) || statSync(path).size > MOST_BYTES)
      return [];
    try {
      return { file, text: new TextDecoder().decode(readFileSync(path)) };
    } catch {
      // Rules that cannot be read must not fail a write.
      return [];
    }
  });
}

export function editionOf(files: readonly RuleFile[]): string {
  return runtime.sha256(JSON.stringify(files)).slice(0, 16);
}
