/**
 * `npm run bench -- [--peers] [--only PART]… [--binary FILE]`. docs/performance.md has the method
 * and the figures.
 */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { REPOSITORY } from "../compile.ts";
import { measureCommands, measurePeers } from "./commands.ts";
import { measureGit } from "./git.ts";
import { measureHttp } from "./http.ts";
import { measureShared } from "./shared.ts";
import { BenchStore } from "./stores.ts";
import { installed } from "./timing.ts";
import { measureWriters } from "./writers.ts";

const JUDGE_MS = 300;

const { values } = parseArgs({
  options: {
    peers: { type: "boolean" },
    only: { type: "string", multiple: true },
    binary: { type: "string", default: join(REPOSITORY, "dist", "handoff-steward") },
  },
});

const listed = (figures: object): string[] =>
  Object.entries(figures).map(
    ([name, value]) => `- ${name.replaceAll("_", " ")}: ${value.toLocaleString("en")}`,
  );

const PARTS: Record<string, (binary: string, folder: string) => string[] | Promise<string[]>> = {
  commands: measureCommands,
  async writers(binary, folder) {
    const { instantMs, slowMs } = await measureWriters(
      new BenchStore(binary, folder).withEntries(100),
      JUDGE_MS,
    );
    const [instant, slow, added] = [instantMs, slowMs, slowMs - instantMs].map(Math.round);
    return [
      `16 writers: ${instant} ms with an instant judge, ${slow} ms with one of ${JUDGE_MS} ms. It adds ${added} ms, of at most 1500.`,
    ];
  },
  http: async (binary) => listed(await measureHttp(binary)),
  shared: async (binary) => listed(await measureShared(binary)),
  git: measureGit,
  peers: measurePeers,
};

for (const name of values.only ??
  Object.keys(PARTS).filter((part) => part !== "peers" || values.peers)) {
  const measure = PARTS[name];
  if (!measure) throw new Error(`--only takes one of: ${Object.keys(PARTS).join(", ")}`);
  console.log(`\n## ${name}\n`);
  const folder = mkdtempSync(join(tmpdir(), "steward-bench-"));
  try {
    console.log((await measure(installed(values.binary, folder), folder)).join("\n"));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
