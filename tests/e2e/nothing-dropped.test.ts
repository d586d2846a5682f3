import { expect, test } from "bun:test";
import { Sandbox } from "../support/sandbox.ts";

const DECISION = ["add", "decisions", "State storage uses PostgreSQL"];

test("a repeat adds its details to the entry, which keeps its id and author", async () => {
  const box = await Sandbox.withStore();
  await box.ok([...DECISION, "--basis", "Ops runs it"]);
  const repeat = [...DECISION, "--basis", "We need locks", "--alternative", "MySQL", "--as", "bo"];
  const joined = { reason: "duplicate", entry: "D-1", version: 2, warnings: [] };
  expect(await box.ok(repeat)).toMatchObject(joined);
  expect(await box.ok(repeat)).toMatchObject(joined);
  expect(await box.ok([...DECISION, "--basis", "ops  runs it"])).toMatchObject(joined);
  expect((await box.ok(["show"])).decisions).toMatchObject([
    { id: "D-1", author_ref: "tester", basis: "Ops runs it\nWe need locks", alternative: "MySQL" },
  ]);
  const tooLong = await box.ok([...DECISION, "--basis", "x".repeat(32_000)]);
  expect(tooLong.warnings).toEqual(["Kept in the log, but not in D-1: your basis."]);
});

test("what reaches only the log is named", async () => {
  const box = await Sandbox.withStore();
  await box.ok([...DECISION, "--key", "db", "--value", "postgres"]);
  const rival = ["add", "decisions", "Use SQLite", "--key", "db", "--value", "sqlite"];
  await box.run(rival);
  expect((await box.run(rival)).json).toMatchObject({ reason: "already_held", warnings: [] });
  expect((await box.run([...rival, "--basis", "No server"])).json.warnings).toEqual([
    expect.stringContaining("not in E-1: your basis"),
  ]);
  expect((await box.ok(["add", "current_state", "Muxing", "--evidence", "a"])).warnings).toEqual([
    "Kept in the log, but not in current_state: your evidence.",
  ]);
});

test("a new line of the current state leaves its evidence", async () => {
  const box = await Sandbox.withStore();
  await box.ok(["update", "current_state", "Muxing", "--evidence", "mux.log", "--base", "0"]);
  await box.ok(["add", "current_state", "Encoding"]);
  expect((await box.ok(["search", "mux.log"])).results).toMatchObject([{ id: "current_state" }]);
});

test("an empty value says what it cleared, and where that still is", async () => {
  const box = await Sandbox.withStore();
  await box.ok(["task", "add", "Mux", "--description", "Mind the header"]);
  const clear = ["task", "update", "T-1", "--description", ""];
  expect((await box.run([...clear, "--output", "text"])).stdout).toContain(
    'Warning: Cleared the description of T-1, which was "Mind the header"',
  );
  expect((await box.run(["history", "T-1", "--json"])).stdout).toContain("Mind the header");
  expect((await box.ok(clear)).warnings).toBeUndefined();

  await box.ok([...DECISION, "--basis", "Ops runs it"]);
  expect((await box.ok(["update", "D-1", "--basis", "", "--scope", ""])).warnings).toEqual([
    'Cleared the basis of D-1, which was "Ops runs it". ' +
      "It is still in: handoff-steward show --at 1",
  ]);
});
