import { expect, test } from "bun:test";
import { spawn } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { addTask } from "../../src/team/tasks/plan.ts";
import { COMMAND, Sandbox, until } from "../support/sandbox.ts";
import { Crew } from "../team/crew.ts";

const RACERS = 16;
const ROUNDS = Number(process.env.CLAIM_ROUNDS ?? 50);

/**
 * The plan is laid in this process, which is quicker. The work is done by real ones, in real time.
 */
async function planned(settings = {}) {
  const crew = await Crew.start(settings);
  crew.time = Date.now();
  return crew;
}

test(`${RACERS} claims at once have one winner, ${ROUNDS} times: by id or not, under one name or many`, async () => {
  const crew = await planned();
  for (let round = 0; round < ROUNDS; round++) {
    const id = await crew.add(`Round ${round}`);
    const [byId, oneName] = [round % 2 === 0, round % 4 < 2];
    const outcomes = await Promise.all(
      Array.from({ length: RACERS }, (_, racer) =>
        crew.sandbox.run([
          "task",
          "claim",
          ...(byId ? [id] : []),
          "--as",
          oneName ? "claude:1" : `agent-${racer}`,
        ]),
      ),
    );
    expect(outcomes.map(({ code }) => code).sort()).toEqual([0, ...Array(RACERS - 1).fill(4)]);
    const { holder, claim } = outcomes.find(({ code }) => code === 0).json;
    expect(claim).toBe(1);
    for (const { error } of outcomes.filter(({ code }) => code === 4)) {
      expect(error.message).toContain(`${id} is held by ${holder}`);
    }
    await crew.run(holder, "task done", { id });
  }
  await crew.expectSound();
}, 900_000);

const WORKER = String.raw`
while :; do
  if task=$("$@" task claim 2>&1); then
    id=$(expr "$task" : '{"id":"\(T-[0-9]*\)"'); claim=$(expr "$task" : '.*"claim":\([0-9]*\)')
    if [ -n "$STALL" ]; then echo "$id" > "$STALL"; sleep 3600; fi
    "$@" task done "$id" --claim "$claim" --result "$HANDOFF_AUTHOR" > /dev/null 2>&1 && echo "$id $HANDOFF_AUTHOR" >> acknowledged
  else
    case "$task" in *'"open":0,'*) exit 0;; *nothing_ready*) sleep 0.2;; *) echo "$task" >&2; exit 1;; esac
  fi
done`;

test("eight workers drain 200 tasks while some are killed: each is done once, in dependency order", async () => {
  const crew = await planned({ lease_seconds: 3 });
  const box = crew.sandbox;
  let seed = 6;
  const below = (limit) => {
    seed = (seed * 48271) % 2147483647;
    return seed % limit;
  };
  const blockers = Array.from({ length: 200 }, (_, at) =>
    at < 12 ? [] : Array.from({ length: 1 + below(3) }, () => `T-${1 + below(at)}`),
  );
  await crew.store.write("lead", (tx) =>
    blockers.map((blocked_by) => addTask(tx, { title: "A step", blocked_by })),
  );

  const workers = [];
  const hire = (env = {}) => {
    const options = {
      cwd: box.project,
      env: { ...box.env, HANDOFF_AUTHOR: `worker-${workers.length}`, ...env },
    };
    const child = spawn("sh", ["-c", WORKER, "worker", ...COMMAND], {
      ...options,
      detached: true,
      stdio: ["ignore", "ignore", "inherit"],
    });
    const worker = { child, exit: new Promise((resolve) => child.on("exit", resolve)) };
    workers.push(worker);
    return worker;
  };
  const alive = () =>
    workers.filter(({ child }) => child.exitCode === null && child.signalCode === null);
  const kill = ({ child, exit }) => {
    process.kill(-child.pid, "SIGKILL");
    return exit;
  };
  const acknowledged = () =>
    existsSync(join(box.project, "acknowledged"))
      ? box.read("acknowledged").trim().split("\n")
      : [];
  const orphaned = [];
  try {
    for (let count = 0; count < 8; count++) hire();
    for (let wave = 1; wave <= 6; wave++) {
      await until(() => acknowledged().length >= wave * 15, "progress");
      // One dies wherever it happens to be, and its stand-in dies for certain with a task in hand.
      await kill(alive()[below(8)]);
      const mark = join(box.folder, `stalled-${wave}`);
      const stalled = hire({ STALL: mark });
      await until(
        () => (existsSync(mark) && readFileSync(mark, "utf8")) || stalled.child.exitCode !== null,
        "a claim",
      );
      if (stalled.child.exitCode !== null) break;
      await kill(stalled);
      orphaned.push(readFileSync(mark, "utf8").trim());
      hire();
    }
    const survivors = alive();
    expect(await Promise.all(survivors.map(({ exit }) => exit))).toEqual(survivors.map(() => 0));
  } finally {
    await Promise.all(alive().map(kill));
  }

  const done = new Map();
  for (const { type, id, author } of (await box.run(["history"])).lines) {
    if (type !== "task_claimed" && type !== "task_done") continue;
    expect(done.has(id)).toBe(false);
    expect(blockers[Number(id.slice(2)) - 1].filter((blocker) => !done.has(blocker))).toEqual([]);
    if (type === "task_done") done.set(id, author);
  }
  expect(done.size).toBe(200);
  for (const [id, author] of acknowledged().map((line) => line.split(" ")))
    expect(done.get(id)).toBe(author);
  expect(orphaned.length).toBeGreaterThanOrEqual(3);
  for (const id of orphaned) expect((await crew.task(id)).claim).toBeGreaterThan(1);
  await crew.expectSound();
}, 900_000);

test("a developer hands a feature to QA, who finds it in the store and passes its gate", async () => {
  const box = await Sandbox.withStore();
  const as =
    (name) =>
    (...args) =>
      box.run([...args, "--as", name]);
  const [lead, dev, qa, ops] = ["lead", "dev:session-1", "qa-agent:session-1", "ops"].map(as);
  await lead(
    "task",
    "add",
    "Implement the REST API",
    "--assign",
    "dev",
    "--phase",
    "phase1",
    "--priority",
    "high",
    "--gate",
  );
  await lead("task", "add", "Deploy the API", "--blocked-by", "T-1");

  expect((await dev("task", "claim")).json.id).toBe("T-1");
  const handoff = [
    "task",
    "handoff",
    "T-1",
    "--to",
    "qa-agent",
    "--title",
    "QA the REST API implementation",
  ];
  const proof = [
    "--result",
    "Five endpoints; paging isn't tested",
    "--wrote",
    "src/api.ts",
    "--check",
    "test -s src/api.ts",
  ];
  expect((await dev(...handoff, ...proof)).code).toBe(4);
  box.write("src/api.ts", "export {};");
  expect((await dev(...handoff, ...proof)).json).toMatchObject({
    id: "T-3",
    reviews: "T-1",
    phase: "phase1",
    priority: "high",
  });
  expect((await lead("task", "show", "T-1")).json).toMatchObject({
    status: "done",
    handed_to: "T-3",
    gate: "open",
  });
  expect((await ops("task", "claim", "T-2")).code).toBe(4);
  expect((await dev("task", "gate", "T-1", "passed")).code).toBe(4);

  expect((await qa("brief")).stdout).toContain(
    "T-3 (high, assigned to you, reviews T-1): QA the REST API implementation",
  );
  expect((await qa("task", "list", "--mine", "--ready")).json.tasks).toMatchObject([{ id: "T-3" }]);
  expect((await qa("task", "claim")).json.inputs).toMatchObject([
    { result: "Five endpoints; paging isn't tested" },
  ]);
  expect((await qa("task", "gate", "T-1", "passed")).json.verdict.author_ref).toBe(
    "qa-agent:session-1",
  );
  expect((await qa("task", "done", "T-3", "--result", "Paging works")).code).toBe(0);

  expect((await ops("task", "claim")).json.id).toBe("T-2");
  const { entries } = (await lead("journal", "list")).json;
  expect(entries.map(({ task, kind }) => `${task} ${kind}`)).toEqual([
    "T-3 done",
    "T-1 gate_passed",
    "T-1 done",
  ]);
  await lead("config", "set", "max_retries", "0");
  expect((await ops("task", "fail", "T-2")).code).toBe(3);
});

test("the commands in a prompt run as they stand, whatever the recipient is called", async () => {
  const box = await Sandbox.withStore();
  const to = "it's $(touch ran) `me`";
  const parts = ["--context", "c", "--task", "t", "--boundaries", "b", "--return-format", "r"];
  const { id, prompt } = await box.ok([
    "dispatch",
    "create",
    "--to",
    to,
    ...parts,
    "--persist",
    "memory,journal,board",
  ]);
  expect((await box.run(["dispatch", "close", id])).code).toBe(4);
  box.write("PATH", "Remembered");
  const script = prompt
    .match(/^ {4}handoff-steward .*/gm)
    .join(" && ")
    .replace("SECTION", "notes")
    .replaceAll("handoff-steward ", '"$@" ');
  expect((await box.run([], { prefix: ["sh", "-c", script, "child"] })).code).toBe(0);
  expect(await box.ok(["dispatch", "close", id])).toMatchObject({
    status: "done",
    receipt: { author_ref: to },
  });
  expect(existsSync(join(box.project, "ran"))).toBe(false);
});
