import { expect, test } from "bun:test";
import { cpSync, existsSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readPackage, seal } from "../../src/handoff/envelope.ts";
import { accept, clone, create, kinds, RECEIVER, repository, SENDER, text } from "./support.ts";

test("a changed branch, HEAD, handed-over file and avoided file are each listed, and nothing is accepted", async () => {
  const box = await repository();
  box.write("c.ts", "a colleague's");
  await create(box, "--writable", "a.ts", "--writable", "new.ts", "--read-only", "b.ts");
  box.git(["checkout", "-qb", "other"]);
  box.git(["commit", "-q", "--allow-empty", "-m", "Move on"]);
  for (const name of ["a.ts", "b.ts", "c.ts"]) box.write(name, "drifted");
  const refused = await accept(box, "H-1");
  expect([refused.code, refused.json.accepted, refused.json.writable]).toEqual([4, false, []]);
  expect(kinds(refused.json.drift)).toEqual([
    "branch .",
    "head .",
    "writable a.ts",
    "read_only b.ts",
    "avoid c.ts",
  ]);
  expect((await box.ok(["handoff", "list"])).handoffs[0].status).toBe("delivered");
  const taken = await accept(box, "H-1", ["--despite-drift"]);
  expect(taken.code).toBe(0);
  expect(taken.json).toMatchObject({
    accepted: true,
    writable: ["new.ts"],
    paused: ["a.ts", "b.ts", "c.ts"],
  });
});

test("of eight who accept at once, under one name or several, exactly one wins", async () => {
  const box = await repository();
  for (const nameOf of [(n: number) => `agent:${n}`, () => "sibling"]) {
    const { id } = await create(box);
    const race = Array.from({ length: 8 }, (_, n) =>
      box.run(["handoff", "accept", id, "--as", nameOf(n)]),
    );
    const outcomes = await Promise.all(race);
    expect(outcomes.map(({ code }) => code).sort()).toEqual([0, 4, 4, 4, 4, 4, 4, 4]);
    const winner = nameOf(outcomes.findIndex(({ code }) => code === 0));
    for (const outcome of outcomes) {
      if (outcome.code === 0)
        expect(outcome.json).toMatchObject({ exclusive: true, sender_worktree: box.project });
      else expect(outcome.error).toMatchObject({ code: "already_accepted", accepted_by: winner });
    }
  }
});

test("a full takeover passes the sender's claims on, and a slice does not", async () => {
  const box = await repository();
  await box.ok(["task", "add", "Write the muxer"]);
  await box.ok(["task", "claim", "T-1"]);
  await create(box, "--mode", "2", "--merge-back", "Tests pass");
  await create(box);
  expect((await accept(box, "H-1")).json).toMatchObject({
    inherited: [],
    merge_back: "Tests pass",
  });
  expect((await accept(box, "H-2")).json.inherited).toEqual(["T-1"]);
});

test("a package survives editors and line ends, but not an edit, a forgery or a cut", async () => {
  const box = await repository();
  const { path } = await box.ok([
    "handoff",
    "create",
    "--next",
    "Fix the header",
    "--check",
    "touch ../ran",
  ]);
  rmSync(join(box.folder, "ran"));
  const saved = text(path);
  const verify = (content: string) =>
    box.run(["handoff", "verify", box.write("../copy.md", content), "--run-check"]);
  const { handoff } = readPackage(path);
  for (const [content, cause] of [
    [saved.replace("Fix the header", "Drop the table"), "edited"],
    [seal({ ...handoff, write_authorized: "no" }), "differs from the log"],
    [seal({ ...handoff, handoff_id: "invented" }), "log has no such handoff"],
  ]) {
    const { code, json } = await verify(content);
    expect([code, json.drift]).toMatchObject([
      4,
      [{ kind: "package", actual: expect.stringContaining(cause) }],
    ]);
  }
  expect(existsSync(join(box.folder, "ran"))).toBe(false);
  expect((await verify(saved.slice(0, -200))).error.code).toBe("bad_package");
  expect((await verify(saved.replace("format=1", "format=2"))).error.code).toBe("newer_format");
  expect((await verify("# My own notes")).error.code).toBe("not_a_package");
  expect((await verify(`\uFEFF${saved.replaceAll("\n", "  \r\n")}`)).json.ok).toBe(true);
  rmSync(path);
  expect((await box.ok(["handoff", "verify", "H-1"])).warnings[0]).toContain("handoff show H-1");
});

test("a package's path leads to its own store, whichever goal is chosen and wherever the receiver stands", async () => {
  const box = await repository();
  const [inStore, beside] = [await create(box), await create(box, "--out", "docs")];
  await box.ok(["init", "--goal-id", "other", "--goal", "Something else"]);
  expect((await accept(box, beside.path)).json).toMatchObject({ id: "H-2", exclusive: true });
  expect((await accept(box, inStore.path, [], box.home)).json).toMatchObject({
    exclusive: true,
    worktree: box.project,
  });
  expect((await box.ok(["handoff", "list"])).total).toBe(0);
});

test("another clone's store takes a package in, and does not promise a single winner", async () => {
  const box = await repository();
  const { path } = await create(box, "--writable", "a.ts", "--out", box.home);
  const cwd = clone(box);
  await box.ok(["init", "--goal-id", "demo", "--goal", "Ship it"], { cwd });
  const { json } = await accept(box, path, [], cwd);
  expect(json).toMatchObject({
    accepted: true,
    exclusive: false,
    warnings: [expect.stringContaining("cannot promise")],
  });
  expect((await accept(box, path, [], cwd)).error.code).toBe("already_accepted");
  expect((await box.ok(["handoff", "list"], { cwd })).handoffs).toMatchObject([
    { sender: SENDER, receiver: RECEIVER },
  ]);
  expect((await box.ok(["verify"], { cwd })).ok).toBe(true);
});

test("a patch carries uncommitted changes to another worktree, and is applied only on request", async () => {
  const box = await repository();
  const binary = Buffer.from([0, 255, 13, 10, 1]);
  box.write("a.ts", "trailing space \r\n");
  box.git(["mv", "b.ts", "moved [1].ts"]);
  box.write("新/data.bin", binary);
  writeFileSync(join(box.project, "run.sh"), "exit", { mode: 0o755 });
  box.write("c.ts", "a colleague's");
  const before = box.git(["status", "--short"]);
  const { id } = await create(box, "--with-patch", "--avoid", "c.ts");
  expect(box.git(["status", "--short"])).toBe(before);

  const other = join(box.folder, "other");
  box.git(["worktree", "add", "-qb", "other", other]);
  const refused = await accept(box, id, [], other);
  expect([refused.code, box.git(["status", "--short"], other)]).toEqual([4, ""]);
  expect(refused.json.warnings.join()).toContain("--apply-patch");
  writeFileSync(join(other, "a.ts"), "the receiver's own");
  expect(kinds((await accept(box, id, ["--apply-patch"], other)).json.drift)).toEqual([
    "writable a.ts",
  ]);
  expect(box.git(["status", "--short"], other)).toBe("M a.ts");
  box.git(["checkout", "a.ts"], other);

  const taken = await accept(box, id, ["--apply-patch"], other);
  expect(taken.json).toMatchObject({
    ok: true,
    accepted: true,
    exclusive: true,
    sender_worktree: box.project,
  });
  expect((await box.ok(["handoff", "verify", id], { cwd: other })).drift).toEqual([]);
  expect(readFileSync(join(other, "新/data.bin"))).toEqual(binary);
  expect([text(join(other, "c.ts")), statSync(join(other, "run.sh")).mode & 0o100]).toEqual([
    "c.ts\n",
    0o100,
  ]);
});

test("a patch that does not apply accepts nothing, and one with a credential is never made", async () => {
  const box = await repository();
  const cwd = join(box.folder, "copy");
  cpSync(box.project, cwd, { recursive: true, filter: (path) => !path.includes(".handoff") });
  box.write("a.ts", "the sender's\n");
  const { path } = await create(box, "--with-patch");
  writeFileSync(join(cwd, "a.ts"), "committed since\n");
  box.git(["commit", "-qam", "Move on"], cwd);
  const outcome = await accept(box, path, ["--apply-patch", "--despite-drift"], cwd);
  expect([outcome.code, outcome.error.code, text(join(cwd, "a.ts"))]).toEqual([
    4,
    "patch_conflict",
    "committed since\n",
  ]);
  box.write(".env", `TOKEN=ghp_${"a".repeat(36)}`);
  await expect(create(box, "--with-patch")).rejects.toThrow("hold a GitHub token");
  expect((await box.ok(["handoff", "list"])).handoffs).toMatchObject([
    { id: "H-1", status: "delivered" },
  ]);
});
