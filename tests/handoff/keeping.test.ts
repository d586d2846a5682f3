import { expect, test } from "bun:test";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { handoffDenial } from "../../src/handoff/guard.ts";
import { accept, create, RECEIVER, repository, SENDER, text } from "./support.ts";

test("a redacted entry leaves every package that is ours, each still verifies, and a committed copy is named", async () => {
  const box = await repository();
  await box.ok(["add", "decisions", "The door code is --> 4711", "--basis", "Kim whispered it"]);
  await box.ok(["add", "notes", "yes"]);
  const made = [await create(box), await create(box, "--out", box.home, "--route", "standup")];
  expect((await box.ok(["redact", "D-1"])).remaining).toEqual([made[1].route.path]);
  await box.ok(["redact", "R-1"]);
  for (const { path } of made) {
    expect(text(path)).not.toMatch(/door code|whispered/);
    expect((await accept(box, path)).json).toMatchObject({ ok: true, may_write: true });
  }
  expect((await box.ok(["verify"])).ok).toBe(true);
});

test("redacting a handoff erases its own words and commands, and leaves the entries that it quoted", async () => {
  const box = await repository();
  await box.ok(["add", "decisions", "Storage uses PostgreSQL"]);
  const flags = [
    "next",
    "merge-back",
    "fix-plan",
    "evidence-chain",
    "blocker",
    "side-effect",
    "goal",
    "state",
  ];
  const words = [...flags, "completed", "unfinished", "decision", "dead-end"].flatMap((name) => [
    `--${name}`,
    `hunter2 in ${name} :: hunter2 again`,
  ]);
  const { path } = await box.ok([
    "handoff",
    "create",
    ...words,
    "--check",
    "echo hunter2 && false",
  ]);
  await accept(box, "H-1");
  await box.ok(["handoff", "close", "H-1", "--summary", "hunter2 once more"]);
  await box.ok(["redact", "H-1"]);
  expect(text(path) + readFileSync(join(box.root, "steward.db"), "latin1")).not.toContain(
    "hunter2",
  );
  expect(text(path)).toContain("Storage uses PostgreSQL");
  expect(await box.ok(["handoff", "verify", "H-1", "--run-check"])).toMatchObject({
    ok: true,
    check: { status: "not_run" },
  });
  expect((await box.ok(["verify"])).ok).toBe(true);
});

test("a restored store knows its handoffs, and guards their files again", async () => {
  const box = await repository();
  const { prompt } = await create(box, "--writable", "a.ts");
  await accept(box, "H-1");
  const log = box.write("../log.jsonl", (await box.run(["export"])).stdout);
  rmSync(join(box.project, ".handoff"), { recursive: true });
  await box.ok(["restore", log]);
  expect(await box.ok(["handoff", "show", "H-1"])).toMatchObject({
    prompt,
    status: "accepted",
    receiver: RECEIVER,
  });
  expect(handoffDenial(box.root, join(box.project, "a.ts"), SENDER)).toContain("H-1");
  expect((await create(box)).id).toBe("H-2");
});
