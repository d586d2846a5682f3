import { expect, test } from "bun:test";
import { Crew } from "./crew.ts";

/** T-1 is gated and done, T-2 stands behind it, and T-3 is its review. */
async function underReview(settings = {}) {
  const crew = await Crew.start(settings);
  await crew.add("API", { gate: true });
  await crew.add("Deploy", { blocked_by: ["T-1"] });
  await crew.run("dev", "task done", { id: "T-1", result: "First try" });
  await crew.add("Review", { reviews: "T-1" });
  return crew;
}

const judge = (crew, verdict, more = {}) =>
  crew.run("qa", "task gate", { id: "T-1", verdict, ...more });

test("work behind a gate waits for a pass, and only the review is exempt", async () => {
  const crew = await underReview();
  expect(await crew.ids({ ready: true })).toEqual(["T-3"]);
  const error = await crew.refuses("blocked", "ops", "task claim", { id: "T-2" });
  expect(error.waiting_for).toEqual([{ id: "T-1", reason: "gate_open" }]);
  await judge(crew, "passed");
  expect(await crew.ids({ ready: true })).toEqual(["T-2", "T-3"]);
});

test("nobody passes, reviews or steps around their own gate", async () => {
  const crew = await underReview();
  await crew.refuses("own_gate", "dev", "task gate", { id: "T-1", verdict: "passed" });
  await crew.refuses("own_gate", "dev", "task claim", { id: "T-3" });
  await crew.refuses("nothing_ready", "dev", "task claim");
  await crew.refuses("own_gate", "dev", "task update", { id: "T-2", unblock: ["T-1"] });
  await crew.refuses("blocked", "qa", "task update", { id: "T-3", unblock: ["T-1"] });
  const id = await crew.add("More", { gate: true });
  await crew.refuses("own_gate", "dev", "task handoff", { id, to: "DEV", title: "My own review" });
});

test("an earlier holder cannot pass it either, and a passer who takes it over loses the pass", async () => {
  const crew = await Crew.start();
  const id = await crew.add("API", { gate: true });
  await crew.run("first", "task fail", { id });
  await crew.run("second", "task claim");
  await crew.refuses("own_gate", "first", "task gate", { id, verdict: "passed" });
  await judge(crew, "passed");
  await crew.run("second", "task release", { id });
  expect(await crew.run("qa", "task done", { id })).toMatchObject({ gate: "open", verdict: null });
});

test("a failed gate holds all work behind it, also past the finished review, until a verdict clears it", async () => {
  const crew = await underReview();
  await judge(crew, "failed", { reason: "DELETE returns 500" });
  const next = await crew.run("qa", "task handoff", { id: "T-3", to: "ops", title: "Announce" });
  expect(next.waiting_for).toEqual([{ id: "T-1", reason: "gate_failed" }]);
  expect(await crew.ids({ ready: true })).toEqual([]);
  expect((await crew.run("dev", "inbox read")).messages).toMatchObject([
    { kind: "gate_failed", from: "qa", task: "T-1", text: "DELETE returns 500" },
  ]);
  await judge(crew, "passed");
  expect(await crew.ids({ ready: true })).toEqual(["T-2", "T-4"]);
});

test("a verdict also holds a task that had no gate", async () => {
  const crew = await Crew.start();
  await crew.add("API");
  await crew.add("Deploy", { blocked_by: ["T-1"] });
  await crew.run("dev", "task done", { id: "T-1" });
  await crew.run("ops", "task claim");
  await judge(crew, "failed");
  await crew.refuses("blocked", "ops", "task done", { id: "T-2" });
});

test("rework uses a retry and does not clear the gate", async () => {
  const crew = await underReview({ max_retries: 1 });
  expect(await judge(crew, "failed", { rework: true })).toMatchObject({
    status: "pending",
    retries: 1,
    gate: "failed",
  });
  expect(await crew.run("other", "task claim")).toMatchObject({
    id: "T-1",
    result: "First try",
    result_by: "dev",
  });
  await crew.run("other", "task done", { id: "T-1", result: "Second try" });
  expect(await crew.ids({ ready: true })).toEqual(["T-3"]);
  expect(await judge(crew, "failed", { rework: true })).toMatchObject({
    status: "failed",
    escalation: "E-1",
  });
  await crew.expectSound();
});

test("finishing a review without a verdict says that one is owed", async () => {
  const crew = await underReview();
  expect((await crew.run("qa", "task done", { id: "T-3" })).message).toContain("task gate T-1");
  expect(await crew.brief("lead")).toContain("T-1 (done, review owed)");
});

test("a handoff that cannot be completed leaves nothing behind", async () => {
  const crew = await Crew.start();
  const id = await crew.add("API");
  await crew.rejects("secret", "dev", "task handoff", {
    id,
    to: "qa",
    title: `Try ghp_${"a".repeat(36)}`,
  });
  expect(await crew.task(id)).toMatchObject({ status: "pending", handed_to: null, claim: 0 });
});
