/** Eight clones at once. git has no lock to wait for, so a writer that loses must try again. */
import { beforeAll, expect, test } from "bun:test";
import { expectAgreement, gitTeam } from "../team.ts";
import { linesOf, write } from "../writers.ts";

let team: Awaited<ReturnType<typeof gitTeam>>;
beforeAll(async () => {
  team = await gitTeam(8);
}, 120_000);

async function exitsOf(command: (index: number) => string[]) {
  const outcomes = await Promise.all(team.machines.map((one, index) => one.run(command(index))));
  return outcomes.map(({ code }) => code).sort();
}

test("none starves, nothing is lost or doubled, and all end equal", async () => {
  const { remote, machines } = team;
  const acknowledged: string[] = [];
  const failed = await Promise.all(
    machines.map((one, index) => write(one, `w${index}`, acknowledged, (turn) => turn < 3)),
  );
  expect(failed.flat()).toEqual([]);
  expect((await linesOf(machines[0])).sort()).toEqual(acknowledged.sort());
  expect(await expectAgreement(machines)).toMatchObject({
    version: 24,
    events: remote.events().length,
  });
});

test("of eight contradicting decisions, one goes live and seven are held", async () => {
  const decide = (index: number) => [
    ...["add", "decisions", `The queue is number ${index}`],
    ...["--key", "queue", "--value", `${index}`],
  ];
  expect(await exitsOf(decide)).toEqual([0, 3, 3, 3, 3, 3, 3, 3]);
  expect(await team.machines[0].ok(["status"])).toMatchObject({
    counts: { decisions: 1 },
    pending_escalations: 7,
  });
});

test("of eight claims on one task, one wins", async () => {
  const { id } = await team.machines[0].ok(["task", "add", "Encode"]);
  expect(await exitsOf(() => ["task", "claim", id])).toEqual([0, 4, 4, 4, 4, 4, 4, 4]);
});
