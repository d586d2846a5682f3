/** A push lands, and its answer never arrives. */
import { afterAll, beforeAll, expect, test } from "bun:test";
import { expectAgreement, gitTeam } from "../team.ts";
import { linesOf } from "../writers.ts";

let team: Awaited<ReturnType<typeof gitTeam>>;
beforeAll(async () => {
  team = await gitTeam(2, { over: "http" });
}, 120_000);
afterAll(() => team.remote.stop());

test("the writer finds its own write on the branch, and reports success", async () => {
  const { remote, machines } = team;
  const [laptop, runner] = machines;
  await remote.set("drop-ack");
  expect(await laptop.ok(["add", "current_state", "Once"])).toMatchObject({
    action: "auto_commit",
    version: 1,
  });
  expect(await linesOf(runner)).toEqual(["Once"]);

  const { id } = await runner.ok(["task", "add", "Encode"]);
  await remote.set("drop-ack");
  await laptop.ok(["task", "claim", id]);
  expect((await runner.run(["task", "claim", id])).code).toBe(4);
  expect((await laptop.ok(["resend"])).unsent).toEqual([]);
});

test("if the remote vanishes too, the writer says that it does not know, and a retry doubles nothing", async () => {
  const { remote, machines } = team;
  const [laptop, runner] = machines;
  const command = ["add", "current_state", "In doubt"];
  await remote.set("drop-ack-and-vanish");
  const lost = await laptop.run(command);
  expect([lost.code, lost.error.code]).toEqual([1, "remote_unconfirmed"]);
  await remote.set("up");
  await runner.ok(["add", "current_state", "Later"]);
  await laptop.ok(command);
  expect((await linesOf(runner)).filter((line) => line !== "Once")).toEqual(["In doubt", "Later"]);
  expect((await laptop.ok(["resend"])).unsent).toEqual([]);
  await expectAgreement(machines);
});
