/**
 * `npm run bench -- [--peers] [--only PART]… [--binary FILE]`. docs/performance.md has the method
 * and the figures.
 */
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { BYTECODE, compile, REPOSITORY } from "../compile.ts";
import { measureCommands } from "./commands.ts";
import { measureGit, measureGitSize } from "./git.ts";
import { measureGrowth } from "./growth.ts";
import { measureHttp } from "./http.ts";
import { measureImport } from "./import.ts";
import { type Bench, FIGURES, type Part, table, target, whole } from "./part.ts";
import { measurePeers } from "./peers.ts";
import { measureShared } from "./shared.ts";
import { Stock } from "./stores.ts";
import { installed } from "./timing.ts";
import { measureWriters } from "./writers.ts";

const { values } = parseArgs({
  options: {
    peers: { type: "boolean" },
    only: { type: "string", multiple: true },
    binary: { type: "string", default: join(REPOSITORY, "dist", "handoff-steward") },
  },
});

const USUAL: Record<string, Part> = {
  commands: measureCommands,
  growth: measureGrowth,
  import: ({ binary, folder }) => measureImport(binary, folder),
  writers: measureWriters,
  async http({ binary }) {
    const { clients, commits, lost, verified, ...rate } = await measureHttp(binary);
    const { commits_per_second: measured, target_per_second: least } = rate;
    return table(FIGURES, [
      [
        `${clients} HTTP clients send ${whole(commits)} similar decisions`,
        `${whole(measured)} commits a second; ${lost} lost when the server is then killed`,
        target(`${least} a second`, measured >= least && lost === 0 && verified),
      ],
    ]);
  },
  shared: measureShared,
  git: measureGit,
};
const PARTS: Record<string, Part> = { ...USUAL, peers: measurePeers, "git-size": measureGitSize };

function programsIn(folder: string): Omit<Bench, "folder"> {
  const asBytecode = (name: string, entry?: string): string => {
    compile(join(folder, "compiled"), BYTECODE, entry);
    return installed(join(folder, "compiled"), join(folder, name));
  };
  const [empty, binary] = [join(folder, "empty.ts"), join(folder, "handoff-steward")];
  writeFileSync(empty, "");
  return {
    binary: installed(values.binary, binary),
    bytecode: asBytecode("bytecode"),
    floor: asBytecode("floor", empty),
    stock: new Stock(binary, folder),
  };
}

const names = values.only ?? [...Object.keys(USUAL), ...(values.peers ? ["peers"] : [])];
if (!names.every((name) => name in PARTS))
  throw new Error(`--only takes one of: ${Object.keys(PARTS).join(", ")}`);

const scratch = mkdtempSync(join(tmpdir(), "steward-bench-"));
try {
  const programs = programsIn(scratch);
  for (const name of names) {
    const [folder, start] = [join(scratch, name), performance.now()];
    console.log(`\n## ${name}\n`);
    mkdirSync(folder);
    try {
      console.log((await PARTS[name]?.({ ...programs, folder }))?.join("\n"));
    } catch (error) {
      // The other parts' figures are still worth having.
      console.error(error);
      process.exitCode = 1;
    }
    rmSync(folder, { recursive: true });
    console.error(`\nThis part took ${whole((performance.now() - start) / 1000)} s.`);
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
