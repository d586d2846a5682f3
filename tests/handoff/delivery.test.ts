import { expect, test } from "bun:test";
import { appendFileSync, readdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Sandbox } from "../support/sandbox.ts";
import { accept, clone, create, kinds, repository, SENDER, text, under } from "./support.ts";

function withRemote(box: Sandbox) {
  const remote = join(box.folder, "remote.git");
  box.git(["init", "-q", "--bare", remote]);
  box.git(["remote", "add", "origin", remote]);
  box.git(["push", "-qu", "origin", "main"]);
  return remote;
}

test("a round trip through a bare remote: route, push, clone, accept with the patch, finish, close", async () => {
  const box = await repository();
  const remote = withRemote(box);
  box.write("a.ts", "half done\n");
  box.write("c.ts", "a colleague's, staged");
  box.git(["add", "c.ts"]);
  const flags = [
    "--format",
    "ledger",
    "--route",
    "standup/one",
    "--push",
    "--writable",
    "a.ts",
    "--with-patch",
  ];
  const made = await box.ok([
    "handoff",
    "create",
    ...flags,
    "--next",
    "Finish a.ts",
    "--check",
    "grep -q finished a.ts",
  ]);
  const routed = `standup/one/${basename(made.path)}`;
  expect(made.route).toEqual({
    path: join(box.project, routed),
    commit: box.git(["rev-parse", "HEAD"]),
    pushed: true,
  });
  expect(box.git(["show", "--name-only", "--format=%s", "main"], remote)).toBe(
    `${SENDER}: handoff Ship the video pipeline\n\n${routed}`,
  );
  expect(box.git(["status", "--short"])).toBe("M a.ts\nM  c.ts");
  expect((await box.ok(["handoff", "verify", routed])).drift).toEqual([]);

  const cwd = clone(box, remote);
  expect(kinds((await box.run(["handoff", "verify", routed], { cwd })).json.drift)).toEqual([
    "writable a.ts",
  ]);
  const { json } = await accept(box, routed, ["--apply-patch"], cwd);
  expect(json).toMatchObject({
    accepted: true,
    exclusive: false,
    patched: ["a.ts"],
    next_action: "Finish a.ts",
  });
  expect(json.warnings).toEqual([expect.stringMatching(/no store here, so .*cannot promise/)]);
  appendFileSync(join(cwd, "a.ts"), "finished\n");
  box.git(["commit", "-qam", "Finish"], cwd);
  box.git(["push", "-q"], cwd);

  expect((await box.run(["handoff", "close", "H-1", "--run-check"])).code).toBe(4);
  box.git(["checkout", "a.ts"]);
  box.git(["pull", "-q", "--ff-only"]);
  expect(await box.ok(["handoff", "close", "H-1", "--run-check"])).toMatchObject({
    outcome: "done",
    verified: true,
  });
  expect((await box.ok(["verify"])).ok).toBe(true);
});

test("a failed push keeps the commit and records git's exact error; a failed commit leaves nothing staged", async () => {
  const box = await repository();
  const hook = (path: string, words: string) =>
    writeFileSync(path, `#!/bin/sh\necho '${words}' >&2; exit 1`, { mode: 0o755 });
  hook(join(withRemote(box), "hooks/pre-receive"), "main is <protected>");
  const made = await create(box, "--route", "standup", "--push");
  expect(made.route).toMatchObject({
    failed: "push",
    pushed: false,
    commit: box.git(["rev-parse", "HEAD"]),
  });
  expect(box.git(["status", "--short", "--branch"])).toBe("## main...origin/main [ahead 1]");
  for (const page of [text(made.path), (await box.run(["handoff", "show", "H-1"])).stdout]) {
    expect(under(page, "Blockers")).toMatch(
      /The push failed.*remote: main is <protected>.*pre-receive hook declined/s,
    );
  }
  for (const target of ["H-1", made.route.path])
    expect((await box.ok(["handoff", "verify", target])).ok).toBe(true);
  hook(join(box.project, ".git/hooks/pre-commit"), "lint failed");
  expect((await create(box, "--route", "standup")).route).toMatchObject({
    failed: "commit",
    result: "lint failed",
  });
  expect(box.git(["diff", "--cached", "--name-only"])).toBe("");
});

test("handoffs made at once all survive, a new session is shown each, and accepts one by id", async () => {
  const box = await repository();
  const senders = ["a:1", "b:2", "c:3", "d:4"];
  const made = await Promise.all(
    senders.map((name) => create(box, "--as", name, "--out", ".", "--route", "standup")),
  );
  expect(made.map(({ path }) => basename(path)).sort()).toEqual([
    "HANDOFF-2.md",
    "HANDOFF-3.md",
    "HANDOFF-4.md",
    "HANDOFF.md",
  ]);
  for (const [index, { path }] of made.entries())
    expect(text(path)).toContain(`Sender: \`${senders[index]}\``);
  expect(box.git(["ls-files", "standup"]).split("\n")).toHaveLength(4);
  const brief = (await box.run(["brief", "--as", "new:5"])).stdout;
  for (const { id } of made)
    expect(under(brief, "Open handoffs")).toContain(`handoff accept ${id}`);
  expect((await accept(box, made[1].id)).json).toMatchObject({ accepted: true, sender: "b:2" });
  const { handoffs } = await box.ok(["handoff", "list"]);
  expect(handoffs.filter(({ status }) => status === "delivered")).toHaveLength(3);
});

test("a package goes to --out, else handoff_dir, else the store; only a closed one of ours is replaced", async () => {
  const box = await repository();
  expect(dirname((await create(box)).path)).toBe(join(box.root, "handoffs"));
  await box.ok(["config", "set", "handoff_dir", "docs/handoffs"]);
  expect(dirname((await create(box)).path)).toBe(join(box.project, "docs/handoffs"));
  box.write("HANDOFF.md", "My own notes");
  const beside = await create(box, "--out", "HANDOFF.md");
  expect([beside.path, box.read("HANDOFF.md")]).toEqual([
    join(box.project, "HANDOFF-2.md"),
    "My own notes",
  ]);

  const first = await create(box, "--out", "notes");
  const old = text(first.path);
  await box.ok(["handoff", "close", first.id]);
  const second = await create(box, "--out", "notes");
  expect([first.path, second.path]).toEqual(Array(2).fill(join(box.project, "notes/HANDOFF.md")));
  const kept = readdirSync(join(box.root, "handoffs")).map((name) =>
    text(join(box.root, "handoffs", name)),
  );
  expect(kept).toContain(old);
  await box.ok(["handoff", "close", second.id]);
  appendFileSync(second.path, "A remark of the user's");
  expect(basename((await create(box, "--out", "notes")).path)).toBe("HANDOFF-2.md");
});

test("with no store, packages go to ~/.codex/handoffs with latest.md, unless that is somebody else's", async () => {
  const box = await repository({ store: false });
  const latest = join(box.home, ".codex/handoffs/latest.md");
  const made = await Promise.all([create(box), create(box)]);
  for (const { path } of made)
    expect(path).toMatch(/\/\.codex\/handoffs\/\d{4}-\d\d-\d\d-\d{4}-project(-2)?\.md$/);
  expect(made.map(({ path }) => text(path))).toContain(text(latest));
  expect((await box.ok(["handoff", "list"])).handoffs.map(({ id }) => id).sort()).toEqual(
    made.map(({ id }) => id).sort(),
  );
  expect((await accept(box, made[0].id)).json).toMatchObject({
    accepted: true,
    exclusive: false,
    path: made[0].path,
  });
  writeFileSync(latest, "Another tool's");
  expect((await create(box)).warnings).toEqual([expect.stringContaining("latest.md is not ours")]);
  expect([text(latest), box.git(["status", "--short"])]).toEqual(["Another tool's", ""]);
});
