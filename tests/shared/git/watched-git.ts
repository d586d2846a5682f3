/** A `git` on a machine's PATH that records each call, and can kill its caller at one of them. */
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Sandbox } from "../../support/sandbox.ts";

const SCRIPT = `#!/bin/sh
PATH=\${PATH#*:}
[ -n "$CALLS" ] || exec git "$@"
printf '%s\\n' "$*" | head -n 1 >> "$CALLS"
nth=$(wc -l < "$CALLS")
[ "$KILL" = "before $nth" ] && kill -9 $PPID && exit 1
git "$@"
status=$?
[ "$KILL" = "after $nth" ] && kill -9 $PPID
case "$KILL: $* " in "after push:"*" push "*) kill -9 $PPID ;; esac
exit $status
`;

export class WatchedGit {
  private readonly bin: string;
  private runs = 0;

  constructor(private readonly one: Sandbox) {
    this.bin = join(one.folder, "watched");
    mkdirSync(this.bin);
    writeFileSync(join(this.bin, "git"), SCRIPT, { mode: 0o755 });
  }

  /** `kill` is such as "before 1", "after 3" or "after push". A killed process has the code null. */
  async run(args: string[], kill?: string) {
    const file = join(this.bin, `calls-${++this.runs}`);
    writeFileSync(file, "");
    const env = { PATH: `${this.bin}:${this.one.env.PATH}`, CALLS: file, KILL: kill };
    const outcome = await this.one.run(args, { env });
    return { outcome, calls: readFileSync(file, "utf8").split("\n").filter(Boolean) };
  }
}

/**
 * Calls `attempt` with each moment of a kill in turn, until it says that the command outlived it.
 * Returns the number of kills.
 */
export async function atEachStep(attempt: (kill: string) => Promise<boolean>) {
  // Between two calls only the process's own files change, so both ends of each gap are tried.
  for (let kills = 0; ; kills++) {
    const kill = `${kills % 2 ? "after" : "before"} ${Math.floor(kills / 2) + 1}`;
    if (!(await attempt(kill))) return kills;
  }
}
