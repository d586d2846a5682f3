import { expect, test } from "bun:test";
import { Steward } from "../../src/index.ts";
import { Sandbox } from "../support/sandbox.ts";

const [MINUTE, HOUR, YEAR] = [60_000, 3_600_000, 365 * 86_400_000];

async function storeWithTask() {
  const { environment } = new Sandbox();
  const as = (author: string, aheadMs = 0) =>
    new Steward({ author, env: { ...environment, now: () => new Date(Date.now() + aheadMs) } });
  await as("lead").init({ goal: "Ship" });
  await as("lead").taskAdd({ title: "Encode" });
  const seen = async (aheadMs = 0) => {
    const { status } = await as("lead", aheadMs).taskShow({ id: "T-1" });
    const { tasks } = await as("lead", aheadMs).taskList({ ready: true });
    expect(tasks.length).toBe(status === "pending" ? 1 : 0);
    return status;
  };
  return { as, seen };
}

test("a claim made with the clock a year ahead is not held for a year", async () => {
  const { as, seen } = await storeWithTask();
  await as("worker", YEAR).taskClaim({});
  expect(await seen(3 * HOUR)).toBe("pending");
  await as("worker").journalAdd({ text: "The clock is right again" });
  expect([await seen(), await seen(3 * HOUR)]).toEqual(["in_progress", "pending"]);
});

test("a clock that is minutes ahead keeps its claim, and one far behind frees none", async () => {
  const { as, seen } = await storeWithTask();
  await as("worker", 10 * MINUTE).taskClaim({});
  expect([await seen(), await seen(-YEAR)]).toEqual(["in_progress", "in_progress"]);
});

test.each([
  [3 * HOUR, "pending"],
  [HOUR, "in_progress"],
])("raising lease_seconds %d ms after a claim leaves the task %s", async (after, status) => {
  const { as, seen } = await storeWithTask();
  await as("worker").taskClaim({});
  await as("lead", after).configSet({ key: "lease_seconds", value: "86400" });
  await as("worker", after).journalAdd({ text: "Still here" });
  expect(await seen(4 * HOUR)).toBe(status);
  expect((await as("lead").verify({})).ok).toBe(true);
});
