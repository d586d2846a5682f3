/** Two similar tools, installed into a scratch folder and given the same amount of work. */
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { floorJob } from "./commands.ts";
import { noteNumber } from "./corpus.ts";
import { type Bench, table, whole } from "./part.ts";
import { interleave, type Job, runBy, runOnce } from "./timing.ts";

const PACKAGES = ["@os-eco/seeds-cli@0.5.13", "backlog.md@1.52.0"];
const ITEMS = 1000;
const ROUNDS = 11;

export function measurePeers(bench: Bench): string[] {
  const store = bench.stock.copy({ entries: ITEMS }, join(bench.folder, "ours"));
  const ours = [store.job("`add`", () => store.addition()), store.job("`brief`", ["brief"])];
  const floor = floorJob(bench);
  const jobs = [
    floor,
    ...ours,
    ...ours.map((job) => runBy(bench.bytecode, job)),
    ...peerJobs(join(bench.folder, "peers"), ITEMS),
  ];
  const timingOf = interleave(jobs, ROUNDS);
  const rows = jobs.map(({ name }) => {
    const { medianMs, peakMb } = timingOf(name);
    const floors = medianMs / timingOf(floor.name).medianMs;
    return [name, medianMs.toFixed(1), floors.toFixed(1), whole(peakMb)];
  });
  return table(["Whole process", "ms:", "Floors:", "Peak MB:"], rows);
}

/**
 * Their items are written straight into their files: creating a thousand by command would take
 * minutes.
 */
function peerJobs(folder: string, items: number): Job[] {
  mkdirSync(folder);
  writeFileSync(join(folder, "package.json"), "{}");
  execFileSync("npm", ["install", "--silent", "--no-audit", ...PACKAGES], { cwd: folder });
  const titles = Array.from({ length: items }, (_, number) => noteNumber(number).content);
  const title = (round: number): string => noteNumber(items + round).content;
  const project = (
    name: string,
    program: string[],
  ): ((label: string, words: (round: number) => string[]) => Job) => {
    const [cwd, env] = [join(folder, name), { HOME: folder, PATH: "/usr/bin:/bin" }];
    execFileSync("git", ["init", "--quiet", cwd], { env });
    return (label, words) => ({
      name: label,
      command: (round) => [...program, ...words(round)],
      cwd,
      env,
    });
  };

  const seeds = project("seeds", [process.execPath, join(folder, "node_modules", ".bin", "sd")]);
  runOnce(seeds("sd init", () => ["init"]));
  const times = { createdAt: "2026-01-01T00:00:00.000Z", updatedAt: "2026-01-01T00:00:00.000Z" };
  const issues = titles.map((text, number) => ({
    id: `seeds-${number}`,
    title: text,
    status: "open",
    type: "task",
    priority: 2,
    ...times,
  }));
  writeFileSync(
    join(folder, "seeds", ".seeds", "issues.jsonl"),
    issues.map((issue) => `${JSON.stringify(issue)}\n`).join(""),
  );

  // Its compiled binary, without the Node launcher that npm puts before it.
  const backlog = project("backlog", [
    join(folder, "node_modules", `backlog.md-${process.platform}-${process.arch}`, "backlog"),
  ]);
  runOnce(
    backlog("backlog init", () => ["init", "bench", "--defaults", "--integration-mode", "none"]),
  );
  for (const [index, text] of titles.entries()) {
    const fields = `id: TASK-${index + 1}\ntitle: ${text}\nstatus: To Do\ncreated_date: '2026-01-01 00:00'\n`;
    writeFileSync(
      join(folder, "backlog", "backlog", "tasks", `task-${index + 1} - Item.md`),
      `---\n${fields}---\n`,
    );
  }

  return [
    seeds("Seeds 0.5.13: `sd create --title`", (round) => ["create", "--title", title(round)]),
    seeds("Seeds 0.5.13: `sd ready`", () => ["ready"]),
    backlog("Backlog.md 1.52.0: `task create`", (round) => ["task", "create", title(round)]),
    backlog("Backlog.md 1.52.0: `task list --plain`", () => ["task", "list", "--plain"]),
  ];
}
