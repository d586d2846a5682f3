/** Many writers, many kills and an unreliable judge, on one store. Run by `npm run test:soak`. */
import { expect, test } from "bun:test";
import { join } from "node:path";
import { REPOSITORY, Sandbox, until } from "../support/sandbox.ts";
import { Chance } from "./chance.ts";
import { JUDGES } from "./judges.ts";
import { processesIn } from "./processes.ts";
import { lostOrDoubled, pageFaults, taskFaults, unchallengedOn } from "./promises.ts";
import { Replay } from "./replay.ts";
import { pageOf, run } from "./run.ts";

function numberIn(variable: string, usual: number, least: number) {
  const number = Number(process.env[variable] ?? usual);
  if (Number.isInteger(number) && number >= least) return number;
  throw new Error(`${variable} must be a whole number of at least ${least}.`);
}

const SEED = numberIn("SOAK_SEED", 1, 0);
const WRITERS = numberIn("SOAK_WRITERS", 64, 3);
const KILLS = numberIn("SOAK_KILLS", 2000, 20);
/** A pass that is too slow stops here. It is checked all the same, and fails for too few kills. */
const MINUTES = numberIn("SOAK_MINUTES", 20, 1);

const PASSES = [
  ["chat", "review_later", WRITERS, KILLS],
  ["jev", "hold", Math.min(WRITERS, 16), Math.min(KILLS, 200)],
];

test.each(PASSES)("%s with %s: %d writers and %d kills", async (kind, unjudged, writers, kills) => {
  const chance = new Chance(`${SEED} ${kind}`);
  const judge = JUDGES[kind](chance.of("judge"));
  using server = judge.server;
  const box = new Sandbox(server.env);
  await box.init("--judge", kind);
  const set = (key, value) => box.ok(["config", "set", key, String(value)]);
  await set("unjudged", unjudged);
  await set("judge_deadline_seconds", 8);
  await set("max_judge_calls_per_hour", 100_000);

  const size = { writers, kills, minutes: MINUTES };
  const { ledger, samples, failures } = await run(box, chance, size);
  judge.moods.mended = true;
  console.table(ledger.counts);
  expect(failures).toEqual([]);
  await until(() => processesIn(box).length === 0, "the product's last process to end");
  const recheck = await box.run(["recheck"]);
  const exported = await box.run(["export"]);
  // No run can be repeated exactly, so its log is kept for whoever looks into a failure.
  await Bun.write(join(REPOSITORY, "dist", `soak-${kind}.jsonl`), exported.stdout);
  const log = new Replay(exported.lines);
  const last = { page: pageOf(box), acknowledged: log.versions.length - 1 };
  const happened = {
    replacements: log.all("document_changed").filter(({ retire }) => retire.length > 0).length,
    tasks_finished: log.all("task_done").length,
    claims_lost: ledger.tasks.flatMap(({ losers }) => losers).length,
    judge_failures: judge.moods.counts.failed,
    samples: samples.length,
  };
  console.log({
    seed: SEED,
    events: log.events.length,
    live_entries: log.live.size,
    judge_calls: judge.moods.counts.calls,
    contradictory_pairs_ever_live: log.pairs.length,
    ...happened,
  });

  const broken = {
    lostOrDoubled: lostOrDoubled(ledger, log),
    unmarked: [...log.unmarked.values()],
    unchallengedAtTheEnd: unchallengedOn(last.page),
    tasks: taskFaults(ledger, log),
    page: [...samples, last].flatMap((sample) => pageFaults(sample, log)),
    neverHappened: [...ledger.lacking(), ...Object.keys(happened).filter((key) => !happened[key])],
  };
  expect(Object.entries(broken).filter(([, faults]) => faults.length > 0)).toEqual([]);
  // Under `hold` no clash may go live at all. Otherwise some must, or the marks went untested.
  expect(log.pairs.length > 0).toBe(unjudged === "review_later");
  expect(recheck.json).toMatchObject({ waiting: [], unreviewed: 0 });
  expect(await box.ok(["status"])).toMatchObject({ undecided_proposals: 0, unreviewed: 0 });
  expect(await box.ok(["verify"])).toMatchObject({ ok: true, events: log.events.length });
  expect(processesIn(box)).toEqual([]);
  expect(ledger.total("kills")).toBe(kills);
});
