/** Machines that share through git, each with a clock of its own that the test moves. */
import { expect, test } from "bun:test";
import { readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { openStores } from "../../src/catalog/features.ts";
import { Context } from "../../src/operations/context.ts";
import { perform } from "../../src/operations/perform.ts";
import { eventTimes, noteArrival } from "../../src/store/arrivals.ts";
import { markAsReplica } from "../../src/store/place.ts";
import { parse } from "../../src/text/fields.ts";
import { BRANCH, GitRemote } from "../support/git-remote.ts";
import { Crew, HOUR, operationNamed } from "../team/crew.ts";
import { expectAgreement, gitTeam } from "./team.ts";

const [SECOND, MINUTE, CENTURY] = [1000, 60_000, 100 * 365 * 24 * HOUR];

/** A store with one task, and a machine for each offset from the true time. */
async function machinesAt(leaseSeconds: number, ...offsets: number[]) {
  const remote = await GitRemote.create();
  const clock = { time: Date.now() };
  const machine = (offset: number, name: string) => {
    const box = remote.clone({ HANDOFF_AUTHOR: name });
    const self = {
      box,
      offset,
      async run(command: string, input = {}) {
        const env = { ...box.environment, now: () => new Date(clock.time + self.offset) };
        const [stores, operation] = [openStores(env), await operationNamed(command)];
        const context = new Context({ env, door: "library", stores });
        try {
          return await perform(operation, parse(operation.input, input, ""), context);
        } finally {
          await stores.close();
        }
      },
      claim: () =>
        self.run("task claim", { id: "T-1" }).then(
          () => "won",
          ({ code }) => code,
        ),
      write: () => self.run("task add", { title: "More work" }),
      holder: async () => (await self.run("task show", { id: "T-1" })).holder,
      findings: async () => (await self.run("review")).findings.map(({ kind }) => kind),
    };
    return self;
  };
  const joining = async (offset: number, name = "newcomer") => {
    const one = machine(offset, name);
    await one.run("join", { goal_id: "demo", git: true });
    return one;
  };
  const machines = [machine(offsets[0], "machine-0")];
  await machines[0].run("init", { goal_id: "demo", goal: "Ship the video pipeline" });
  await machines[0].run("config set", { key: "lease_seconds", value: `${leaseSeconds}` });
  await machines[0].run("config set", { key: "fetch_seconds", value: "0" });
  await machines[0].write();
  await machines[0].run("share", { git: true });
  for (const offset of offsets.slice(1))
    machines.push(await joining(offset, `machine-${machines.length}`));
  return { clock, machines, joining };
}

test.each([
  ["ten minutes slow", -10 * MINUTE],
  ["ten minutes fast", 10 * MINUTE],
  ["a century fast", CENTURY],
  ["years slow", -CENTURY / 4],
])("a holder that is %s keeps a short lease while it writes, and no longer", async (_, offset) => {
  const { clock, machines } = await machinesAt(30, 0, offset);
  const [rival, holder] = machines;
  expect(await holder.claim()).toBe("won");
  expect(await rival.claim()).toBe("already_claimed");
  clock.time += 25 * SECOND;
  await holder.write();
  expect(await rival.holder()).toBe("machine-1");
  clock.time += 29 * SECOND;
  expect(await rival.claim()).toBe("already_claimed");
  clock.time += SECOND;
  expect(await holder.holder()).toBeNull();
  expect(await rival.claim()).toBe("won");
  expect(await holder.claim()).toBe("already_claimed");
  await expectAgreement(machines.map(({ box }) => box));
});

test("a fresh clone spares a live claim, and frees one that is older than the margin", async () => {
  const { clock, machines, joining } = await machinesAt(30, 0);
  await machines[0].claim();
  clock.time += 29 * SECOND;
  expect(await (await joining(10 * MINUTE)).claim()).toBe("already_claimed");
  clock.time += 10 * MINUTE + SECOND;
  expect(await (await joining(0)).claim()).toBe("won");
});

test("a lapsed lease stays lapsed when its holder writes again", async () => {
  const { clock, machines } = await machinesAt(30, 0, 5 * MINUTE);
  await machines[0].claim();
  await machines[1].holder();
  clock.time += MINUTE;
  await machines[0].write();
  expect(await machines[1].holder()).toBeNull();
});

test("a fast machine's change of lease_seconds ends no live claim", async () => {
  const { machines } = await machinesAt(30, 0, 10 * MINUTE);
  await machines[0].claim();
  await machines[1].run("config set", { key: "lease_seconds", value: "60" });
  expect(await machines[1].claim()).toBe("already_claimed");
});

test("a claim made under an absurd clock lapses on that machine once it is put right", async () => {
  const { clock, machines } = await machinesAt(30, CENTURY);
  const [one] = machines;
  await one.claim();
  one.offset = 0;
  expect(await one.holder()).toBe("machine-0");
  clock.time += 30 * SECOND;
  expect(await one.holder()).toBeNull();
});

test("review goes by the log's order and by this machine's clock", async () => {
  const { clock, machines } = await machinesAt(4 * 3600, 0, CENTURY);
  const [sound, absurd] = machines;
  await absurd.claim();
  for (let task = 2; task <= 6; task++) {
    await absurd.write();
    await absurd.run("task done", { id: `T-${task}` });
  }
  await sound.run("add", { section: "current_state", text: "The encoder works" });
  clock.time += 59 * MINUTE;
  expect(await sound.findings()).toEqual([]);
  clock.time += MINUTE;
  expect(await sound.findings()).toEqual(["silent_claim"]);
});

test("the record of arrivals stays small, and never dates an event too early", async () => {
  const crew = await Crew.start();
  const { root } = crew.sandbox;
  const arrived = new Map<number, number>();
  await crew.store.write("lead", (tx) => {
    for (let minute = 0; minute < 600; minute++) {
      crew.time += MINUTE;
      arrived.set(tx.append({ type: "config_changed", settings: {} }), crew.time);
      noteArrival(tx.sql, new Date(crew.time));
    }
  });
  markAsReplica(root, { home: "git", remote: "origin", ref: BRANCH });
  const timeOf = crew.store.read((sql) => eventTimes(sql, new Date(crew.time)));
  for (const [seq, time] of arrived) {
    const late = timeOf({ seq, at: "2999-01-01T00:00:00.000Z" }) - time;
    expect(late).toBeGreaterThanOrEqual(0);
    expect(late).toBeLessThanOrEqual((crew.time - time) / 20);
  }
  expect(readFileSync(join(root, ".steward.arrivals")).length).toBeLessThan(6000);
});

test("a handoff is taken over in another clone, by the path that its prompt names", async () => {
  const { remote, machines } = await gitTeam(2);
  const [sender, receiver] = machines;
  await sender.ok(["task", "add", "Fix the header"]);
  await sender.ok(["task", "claim", "T-1"]);
  const made = await sender.ok(["handoff", "create", "--next", "Fix it", "--check", "true"]);
  expect(made.prompt).toContain("`handoff-steward handoff show H-1`");
  renameSync(sender.project, `${sender.project}-away`);
  // The receiver's last contact is recent, so only the unknown id makes it fetch.
  expect((await receiver.ok(["handoff", "verify", "H-1"])).ok).toBe(true);
  expect(await receiver.ok(["handoff", "accept", made.path])).toMatchObject({
    accepted: true,
    exclusive: true,
    inherited: ["T-1"],
  });
  await receiver.ok(["handoff", "close", made.path, "--run-check"]);
  renameSync(`${sender.project}-away`, sender.project);
  expect((await sender.run(["handoff", "accept", "H-1"])).stderr).toContain("handoff_closed");
  expect(remote.events().at(-1)).toContain("handoff_closed");
});

test("a file that only the log's branch has is missing evidence", async () => {
  const [one] = (await gitTeam(1)).machines;
  one.git(["fetch"]);
  const [segment] = one
    .git(["ls-tree", "-r", "--name-only", "origin/handoff-steward/demo", "log"])
    .split("\n");
  await one.ok(["add", "notes", "The encoder logs its frames", "--evidence", segment]);
  const { stdout } = await one.run(["review"]);
  expect(JSON.parse(stdout).findings.map(({ kind }) => kind)).toEqual(["missing_evidence"]);
});
