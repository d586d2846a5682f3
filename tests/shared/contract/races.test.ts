import { expect } from "bun:test";
import { Steward } from "../../../src/index.ts";
import { JevStandIn } from "../../support/jev-stand-in.ts";
import { until } from "../../support/sandbox.ts";
import { expectAgreement, notesOf } from "../team.ts";
import { linesOf, write } from "../writers.ts";
import { type AnyHome, CENTRAL, inEachHome } from "./homes.ts";

/** A write through git starts several processes, and tests/shared/git has its larger races. */
const roundsIn = (home: AnyHome, most: number) => (home.noun === "database" ? most : 1);

inEachHome("replicas that race", (promise) => {
  promise(
    "the proposals of four replicas with four writers on each all land, with one doc_hash",
    async (home) => {
      const machines = await home.team(4);
      const turns = roundsIn(home, 10);
      const expected: string[] = [];
      await Promise.all(
        machines.flatMap((one, index) =>
          [0, 1, 2, 3].map(async (writer) => {
            for (let turn = 0; turn < turns; turn++) {
              const text = `Machine ${index} writer ${writer} note ${turn}`;
              expected.push(text);
              expect((await one.ok(["add", "notes", text])).action).toBe("auto_commit");
            }
          }),
        ),
      );
      expect((await expectAgreement(machines)).version).toBe(16 * turns);
      expect((await notesOf(machines[3])).sort()).toEqual(expected.sort());
    },
    { timeout: 300_000 },
  );

  promise("of contradicting decisions from different replicas, one goes live", async (home) => {
    const machines = await home.team(4);
    const rounds = roundsIn(home, 3);
    for (const key of ["storage", "queue", "cache"].slice(0, rounds)) {
      const outcomes = await Promise.all(
        machines.map((one, index) =>
          one.run([
            "add",
            "decisions",
            `The ${key} is number ${index}`,
            "--key",
            key,
            "--value",
            `${index}`,
          ]),
        ),
      );
      expect(outcomes.map(({ code }) => code).sort()).toEqual([0, 3, 3, 3]);
    }
    await expectAgreement(machines);
    expect(await machines[0].ok(["status"])).toMatchObject({
      counts: { decisions: rounds },
      pending_escalations: 3 * rounds,
    });
    const rulings = await Promise.all(
      machines.map((one) => one.run(["resolve", "E-1", "--reject", "--by", "lead"])),
    );
    expect(rulings.map(({ code }) => code).sort()).toEqual([0, 4, 4, 4]);
  });

  promise(
    "of claims on one task from different replicas, one wins",
    async (home) => {
      const machines = await home.team(4);
      for (const title of ["Encode", "Upload", "Publish"].slice(0, roundsIn(home, 3))) {
        const { id } = await machines[0].ok(["task", "add", title]);
        const outcomes = await Promise.all(
          machines.map((one) => one.run(["--as", "subagent", "task", "claim", id])),
        );
        expect(outcomes.map(({ code }) => code).sort()).toEqual([0, 4, 4, 4]);
      }
      await expectAgreement(machines);
    },
    CENTRAL,
  );

  promise(
    "nobody holds the lock while the judge thinks, and its verdicts still leave one winner",
    async (home) => {
      using jev = new JevStandIn();
      jev.conflict = () => 0.99;
      const machines = await home.team(3, jev.env);
      jev.hold();
      const racing = machines.map((one, index) =>
        one.run(["add", "decisions", `Encode with codec ${index}`]),
      );
      await until(() => jev.inFlight === 3, "all three to be with the judge at once");
      if (home.noun === "database")
        expect(home.sql("SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'")).toBe("0");
      jev.release();
      expect((await Promise.all(racing)).map(({ code }) => code).sort()).toEqual([0, 3, 3]);
      await expectAgreement(machines);
    },
  );

  promise("a writer that never pauses does not starve another machine", async (home) => {
    const [greedy, patient] = (await home.team(2)).map(
      (one) => new Steward({ env: one.environment }),
    );
    let [busy, written] = [true, 0];
    const flood = (async () => {
      while (busy) await greedy.add({ section: "notes", text: `Flood ${written++}` });
    })();
    await until(() => written > 2, "the flood to be under way");
    await patient.status();
    const versions = [];
    for (let turn = 0; turn < 5; turn++)
      versions.push((await patient.add({ section: "notes", text: `Mine ${turn}` })).version);
    busy = false;
    await flood;
    expect(written).toBeGreaterThan(3);
    expect(versions[4] - versions[0]).toBeLessThan(40);
    await Promise.all([greedy.close(), patient.close()]);
  });

  promise(
    "killing clients in mid-run loses nothing acknowledged and blocks nobody",
    async (home) => {
      const machines = await home.team(2);
      const acknowledged: string[] = [];
      const running = new Set<{ kill(signal: string): void }>();
      let kills = 0;
      const writers = [...machines, ...machines].map((one, index) =>
        write(one, `w${index}`, acknowledged, () => kills < 12, running),
      );
      for (; kills < 12; kills++) {
        // Just after one writer is done, the oldest of the others is in or near its own commit.
        const before = acknowledged.length;
        await until(() => acknowledged.length > before, "a write");
        [...running][0]?.kill("SIGKILL");
      }
      const failed = (await Promise.all(writers)).flat();
      expect(failed.length).toBeGreaterThan(0);
      expect(failed.filter(({ outcome }) => outcome.code !== null)).toEqual([]);
      const lines = await linesOf(machines[1]);
      expect(lines).toEqual(expect.arrayContaining(acknowledged));
      expect(new Set(lines).size).toBe(lines.length);
      expect(home.events()).toBe((await expectAgreement(machines)).events);
    },
  );
});
