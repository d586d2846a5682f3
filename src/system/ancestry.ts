/** Telling an agent's shell by the processes above it, where the host sets no variable. */
import { readFileSync } from "node:fs";
import { basename } from "node:path";

/** The process names of Kimi, of its older generation, and of Antigravity. */
const UNMARKED_HOST = /^(?:kimi(?:[- ]code|[- ]cli)?|agy)$/i;

const MOST_ANCESTORS = 32;

function processOf(pid: number): { name: string; parent: number } | undefined {
  try {
    if (process.platform === "linux") {
      const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
      const [, name = "", parent] = /\((.*)\) \S (\d+)/s.exec(stat) ?? [];
      return { name, parent: Number(parent) };
    }
    // Every command loads this file, and few get here.
    const { spawnSync } = process.getBuiltinModule("node:child_process");
    const asked = ["-o", "ppid=", "-o", "comm=", "-p", String(pid)];
    const { stdout } = spawnSync("/bin/ps", asked, { encoding: "utf8" });
    const [, parent, path = ""] = /(\d+) +(.*)/.exec(stdout) ?? [];
    return { name: basename(path.trim()), parent: Number(parent) };
  } catch {
    // It has ended, or a sandbox hides it.
    return undefined;
  }
}

export function isUnderUnmarkedHost(): boolean {
  let pid = process.ppid;
  for (let depth = 0; depth < MOST_ANCESTORS && pid > 0; depth += 1) {
    const found = processOf(pid);
    if (!found) return false;
    if (UNMARKED_HOST.test(found.name)) return true;
    pid = found.parent;
  }
  return false;
}
