/**
 * Each command against the floor: an empty program, compiled by the same Bun and timed in the same
 * rounds.
 */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { BYTECODE, compile } from "../compile.ts";
import { peerJobs } from "./peers.ts";
import { BenchStore } from "./stores.ts";
import { installed, interleave, type Job, type Timing } from "./timing.ts";

const ITEMS = 1000;
const ROUNDS = 41;
const PEER_ROUNDS = 11;

interface Row {
  job: Job;
  /** The most that it may take, in floors, or as a multiple of `add` at 1,000 entries. */
  floors?: number;
  adds?: number;
}

function floorJob(folder: string): Job {
  const [source, binary] = [join(folder, "empty.ts"), join(folder, "empty")];
  writeFileSync(source, "");
  compile(binary, BYTECODE, source);
  const copy = installed(binary, folder);
  return { name: "The floor", command: () => [copy], cwd: folder, env: {} };
}

function table(rows: readonly Row[], timings: Map<string, Timing>): string[] {
  const [floor = 0, add = 0] = ["The floor", "`add`"].map((name) => timings.get(name)?.medianMs);
  const lines = rows.map(({ job, floors, adds }) => {
    const { medianMs, peakMb } = timings.get(job.name) as Timing;
    const limit = floors
      ? `${floors} floors`
      : adds
        ? `${adds} × \`add\`; is ${(medianMs / add).toFixed(2)}`
        : "";
    const missed =
      medianMs > (floors ? floors * floor : adds ? adds * add : medianMs) ? ", MISSED" : "";
    return `| ${job.name} | ${medianMs.toFixed(1)} | ${(medianMs / floor).toFixed(2)} | ${peakMb.toFixed(0)} | ${limit}${missed} |`;
  });
  return [
    "| Whole process | Median ms | Floors | Peak MB | At most |",
    "|---|--:|--:|--:|---|",
    ...lines,
  ];
}

export async function measureCommands(binary: string, folder: string): Promise<string[]> {
  const store = (name: string, entries: number): BenchStore =>
    new BenchStore(binary, join(folder, name)).withEntries(entries);
  const [usual, old, large] = [
    store("usual", ITEMS),
    store("old", ITEMS).withHistory(100_000),
    store("large", 10 * ITEMS),
  ];
  const team = await store("team", ITEMS).withTasks(ITEMS);
  const edit = {
    cwd: usual.cwd,
    tool_name: "Write",
    tool_input: { file_path: join(usual.cwd, "src", "app.ts") },
  };
  const quiet = store("quiet", ITEMS);
  const afterShell = JSON.stringify({
    cwd: quiet.cwd,
    session_id: "bench",
    hook_event_name: "PostToolUse",
    tool_name: "Bash",
    tool_input: { command: "npm test > out.log 2>&1" },
  });
  const rows: Row[] = [
    { job: floorJob(folder) },
    {
      job: usual.job("`hook guard` on an unrelated file", ["hook", "guard"], JSON.stringify(edit)),
      floors: 1.6,
    },
    {
      job: quiet.job("`hook file-changed` with no news", ["hook", "file-changed"], afterShell),
      floors: 2,
    },
    { job: usual.job("`status`", ["status"]), floors: 3.5 },
    { job: usual.job("`brief`", ["brief"]), floors: 3.5 },
    { job: team.job("`task list --ready`, 1,000 tasks", ["task", "list", "--ready"]), floors: 3.5 },
    { job: usual.job("`add`", () => usual.addition()), floors: 6 },
    { job: old.job("`add` after 100,000 more events", () => old.addition()), adds: 1.3 },
    { job: large.job("`add` at 10,000 entries", () => large.addition()), adds: 4 },
  ];
  const timings = interleave(
    rows.map(({ job }) => job),
    ROUNDS,
  );
  return [
    ...table(rows, timings),
    "",
    `Disk: ${old.bytesPerEvent().toFixed(0)} bytes an event, views and index included.`,
  ];
}

export function measurePeers(binary: string, folder: string): string[] {
  const ours = new BenchStore(binary, join(folder, "ours")).withEntries(ITEMS);
  const jobs = [
    floorJob(folder),
    ours.job("`add`", () => ours.addition()),
    ours.job("`brief`", ["brief"]),
    ...peerJobs(join(folder, "peers"), ITEMS),
  ];
  return table(
    jobs.map((job) => ({ job })),
    interleave(jobs, PEER_ROUNDS),
  );
}
