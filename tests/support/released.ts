/** The binary of release 0.1.0, for the tests of two versions side by side. */
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { REPOSITORY } from "./sandbox.ts";

const COMMIT = "7e442ae";
const CACHED = join(REPOSITORY, "dist", `handoff-steward-${COMMIT}`);

function build() {
  const source = mkdtempSync(join(tmpdir(), "steward-released-"));
  // Built aside, so that a test run beside this one never starts half a binary.
  const draft = `${CACHED}.${process.pid}`;
  try {
    const archive = join(source, "source.tar");
    execFileSync("git", ["archive", "--output", archive, COMMIT], { cwd: REPOSITORY });
    execFileSync("tar", ["-xf", archive], { cwd: source });
    symlinkSync(join(REPOSITORY, "node_modules"), join(source, "node_modules"));
    mkdirSync(dirname(CACHED), { recursive: true });
    const env = { HOME: source, OUTFILE: draft };
    execFileSync(process.execPath, ["scripts/build.ts", "--bytecode"], { cwd: source, env });
    renameSync(draft, CACHED);
  } finally {
    rmSync(source, { recursive: true, force: true });
  }
}

const given = process.env.STEWARD_RELEASED_BINARY;
if (!given && !existsSync(CACHED)) build();

/** Options for `Sandbox.run` that start it. STEWARD_RELEASED_BINARY names another build of it. */
export const RELEASED = { command: [given ?? CACHED] };
