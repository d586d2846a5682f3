import { expect, test } from "bun:test";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Steward } from "../../src/index.ts";
import { readCheckout } from "../../src/system/refs.ts";
import { refInTables } from "../../src/system/reftable.ts";
import reftables from "../fixtures/reftables.json";
import { connect } from "../support/mcp.ts";
import { storeOnModel } from "../support/model-store.ts";
import { Sandbox } from "../support/sandbox.ts";
import { Served } from "../support/server.ts";

/** A repository on main with a store, and a worktree of it on try/redis. */
async function project() {
  const box = new Sandbox();
  const side = join(box.folder, "side");
  box.git(["init"]);
  box.git(["commit", "--allow-empty", "-m", "Start"]);
  box.git(["worktree", "add", "-b", "try/redis", side]);
  const at = (cwd, author) => new Steward({ env: { ...box.environment, cwd }, author });
  const [lead, worker] = [at(box.project, "ada"), at(side, "codex:1")];
  await lead.init({ goal: "Ship it", goal_id: "demo" });
  const commit = (name, text, cwd = side) => {
    writeFileSync(join(cwd, name), text);
    box.git(["add", name], cwd);
    box.git(["commit", "-m", name], cwd);
  };
  return { box, side, at, lead, worker, commit };
}

const decide = (steward, text, more = {}) => steward.add({ section: "decisions", text, ...more });
const ids = (entries) => entries.map(({ id }) => id);

test("the branch and commit are read when unborn, packed or detached", () => {
  const box = new Sandbox();
  box.git(["init"]);
  expect(readCheckout(box.project)).toEqual({ branch: "main" });
  box.git(["commit", "--allow-empty", "-m", "Start"]);
  const commit = box.git(["rev-parse", "HEAD"]);
  box.git(["checkout", "-b", "修复/登录"]);
  box.git(["pack-refs", "--all"]);
  expect(readCheckout(box.project)).toEqual({ branch: "修复/登录", commit });
  box.git(["checkout", "--detach"]);
  expect(readCheckout(box.project)).toEqual({ commit });
});

// Git 2.56 wrote these with 256-byte blocks, on topic/9 and after deleting topic/2.
test.each(Object.entries(reftables))("reftables of %s read as git lists them", (_, repository) => {
  const box = new Sandbox();
  const { tables, refs } = repository;
  box.write(".git/HEAD", "ref: refs/heads/.invalid\n");
  box.write(".git/reftable/tables.list", tables.map((_, at) => `${at}.ref\n`).join(""));
  for (const [at, table] of tables.entries())
    box.write(`.git/reftable/${at}.ref`, Buffer.from(table, "base64"));
  const read = (name) => refInTables(join(box.project, ".git"), name);
  expect(Object.keys(refs).map(read)).toEqual(Object.values(refs));
  expect(read("refs/heads/topic/2")).toBeUndefined();
  expect(readCheckout(box.project)).toEqual({
    branch: "topic/9",
    commit: refs["refs/heads/topic/9"],
  });
  box.write(
    `.git/reftable/${tables.length - 1}.ref`,
    Buffer.from(tables.at(-1), "base64").subarray(0, 40),
  );
  expect(readCheckout(box.project)).toEqual({});
});

test("an entry keeps its branch through a ruling, evidence and a rollback", async () => {
  const { box, side, lead, worker, commit } = await project();
  commit("cache.ts", "redis\n");
  const written = { branch: "try/redis", commit: box.git(["rev-parse", "HEAD"], side) };
  await decide(lead, "The cache is in memory", { key: "cache", value: "memory" });
  await decide(worker, "The cache is Redis", { key: "cache", value: "redis" });
  await lead.resolve({ ids: ["E-1"], accept: true, coexist: true, by: "Ada" });
  await lead.update({ target: "D-2", evidence: ["https://example.com/bench"] });
  await lead.rollback({ to: 1 });
  await lead.rollback({ to: 3 });
  expect(await lead.entry("D-2")).toMatchObject({ ...written, status: "active" });
  expect((await lead.brief()).brief).toContain("D-2 by `codex:1` on `try/redis`, ruled by");
  expect((await worker.brief()).brief).not.toMatch(/ on `(main|try\/redis)`/);
  expect((await lead.verify()).ok).toBe(true);
});

test("doc_hash is the same wherever an entry was written", async () => {
  const { lead, worker } = await project();
  const bare = new Steward({ env: new Sandbox().environment });
  await bare.init({ goal: "Ship it" });
  for (const steward of [worker, bare]) await decide(steward, "The cache is Redis");
  expect((await lead.show()).meta.doc_hash).toBe((await bare.show()).meta.doc_hash);
});

test("MCP records its worktree; HTTP and another repository record none", async () => {
  const { box, side, lead } = await project();
  await using mcp = await connect(box, { cwd: side });
  await using served = await Served.start(box);
  await mcp.call("submit_proposal", { section: "notes", content: "Over MCP" });
  await served.post("/v1/add", { section: "notes", text: "Over HTTP" });
  const cwd = join(box.folder, "other");
  mkdirSync(cwd);
  box.git(["init"], cwd);
  const stranger = new Steward({ root: box.project, env: { ...box.environment, cwd } });
  await stranger.add({ section: "notes", text: "From elsewhere" });
  const { notes } = await lead.show();
  expect(notes.map(({ branch }) => branch)).toEqual(["try/redis", undefined, undefined]);
  const branch = "try/redis";
  expect(ids((await mcp.call("get_status", { show: "notes", branch })).entries)).toEqual(["R-1"]);
  await mcp.call("submit_proposal", { section: "notes", operation: "remove", branch });
  expect(ids((await lead.show()).notes)).toEqual(["R-2", "R-3"]);
});

test("a model judge is told the branch of a new note", async () => {
  using store = await storeOnModel();
  store.box.git(["init", "-b", "try/s3"]);
  const seen = [];
  store.chat.answer = (notes) => {
    seen.push(...notes.new.map(({ branch }) => branch));
    return { conflicts: [] };
  };
  await store.add("Thumbnails are WebP");
  expect(seen).toEqual(["try/s3"]);
});

test("a removal by branch is one escalation, and by its author one version", async () => {
  const { lead, worker } = await project();
  await decide(lead, "Logs are JSON");
  await worker.add({ section: "notes", text: "Redis listens on 6380" });
  await decide(worker, "The cache is Redis");
  await decide(worker, "Sessions expire after a day");
  const branch = "try/redis";
  expect(ids((await lead.show({ author: "codex" })).decisions)).toEqual(["D-2", "D-3"]);
  expect((await lead.show({ author: "code" })).decisions).toEqual([]);
  expect(await lead.remove({ branch })).toMatchObject([{ escalation: "E-1", version: 4 }]);
  expect((await lead.brief()).brief).toContain("to remove D-2, D-3, R-1");
  const [ruled] = await lead.resolve({ ids: ["E-1"], accept: true, by: "Ada" });
  expect(ruled.message).toContain("D-2, D-3, R-1 are removed. The version is 5.");
  await lead.rollback({ to: 4 });

  const again = { author: "codex:1", request_id: "clear" };
  for (const _ of [1, 2])
    expect(await worker.remove(again)).toMatchObject([{ action: "auto_commit", version: 7 }]);
  expect(await lead.show()).toMatchObject({ decisions: [{ id: "D-1" }], notes: [] });
  await expect(lead.remove({ branch })).rejects.toMatchObject({ code: "nothing_matches" });
  await expect(lead.remove({})).rejects.toMatchObject({ code: "bad_input" });
  await lead.rollback({ to: 4 });
  expect(await lead.remove({ branch, by: "Ada" })).toMatchObject([
    { action: "auto_commit", version: 9 },
  ]);
  expect(ids((await lead.show()).decisions)).toEqual(["D-1"]);
});

test.each([
  ["a merge", ["merge", "try/redis"]],
  ["a squash", ["merge", "--squash", "try/redis"], ["commit", "-m", "Squashed"]],
  ["a rebase", ["cherry-pick", "main..try/redis"]],
])("a claim names an unmerged input, and is quiet after %s", async (_, ...steps) => {
  const { box, lead, worker, commit } = await project();
  await lead.taskAdd({ title: "Cache" });
  await lead.taskAdd({ title: "Use it", blocked_by: ["T-1"] });
  commit("cache.ts", "connect()\n");
  commit("cache.ts", "connect(6380)\nretry()\n");
  expect(await worker.taskDone({ id: "T-1" })).toMatchObject({ branch: "try/redis" });
  commit("other.ts", "retry()\n", box.project);
  const { absent_inputs, warnings } = await lead.taskClaim();
  expect(absent_inputs).toMatchObject([{ id: "T-1", branch: "try/redis" }]);
  expect(warnings[0]).toContain("not in your checkout");
  await lead.taskRelease({ id: "T-2" });
  for (const step of steps) box.git(step);
  commit("cache.ts", "rewritten()\n", box.project);
  expect((await lead.taskClaim()).absent_inputs).toBeUndefined();
});

test("a claim names an input whose file was never committed", async () => {
  const { side, lead, worker } = await project();
  await lead.taskAdd({ title: "Cache" });
  await lead.taskAdd({ title: "Use it", blocked_by: ["T-1"] });
  writeFileSync(join(side, "cache.ts"), "connect()\n");
  await worker.taskDone({ id: "T-1", wrote: ["cache.ts"] });
  expect((await lead.taskClaim()).warnings[0]).toContain("its file cache.ts is not in");
});

test("a new goal inherits entries, rulings, compatible pairs and disputes", async () => {
  const { box, lead, worker } = await project();
  await decide(lead, "The cache is in memory", { key: "cache", value: "memory" });
  await decide(worker, "The cache is Redis", { key: "cache", value: "redis" });
  await lead.resolve({ ids: ["E-1"], accept: true, coexist: true, by: "Ada" });
  await lead.add({ section: "dead_ends", text: "Polling is too slow" });
  await lead.add({ section: "notes", text: "Stays behind" });
  await lead.dispute({ first: "D-2", second: "X-1" });
  await lead.archive();
  const started = await lead.init({ goal: "Add billing", from: "demo" });
  expect(started.inherited).toEqual({ from: "demo", decisions: 2, dead_ends: 1 });
  expect(await lead.show()).toMatchObject({
    decisions: [{ id: "D-1" }, { author_ref: "codex:1", ruled_by: "Ada", branch: "try/redis" }],
    notes: [],
  });
  expect((await lead.escalations()).escalations).toMatchObject([{ id: "E-1", kind: "dispute" }]);
  await expect(lead.dispute({ first: "D-1", second: "D-2" })).rejects.toMatchObject({
    code: "ruled_compatible",
  });
  // Taking back a later ruling leaves the inherited one standing.
  await lead.remove({ ids: ["D-1"] });
  await lead.resolve({ ids: ["E-2"], reject: true, by: "Ada" });
  await lead.reopen({ id: "E-2", by: "Ada" });
  expect((await lead.update({ target: "D-1", text: "No cache" })).action).toBe("escalate");
  expect((await lead.remove({ author: "ada" }))[0].reason).toBe("settled");
  expect((await decide(lead, "Invoices are PDF")).entry).toBe("D-3");
  expect((await lead.verify()).ok).toBe(true);

  const path = join(box.project, ".handoff/demo/canonical.json");
  const imported = await lead.import({ path, dry_run: true });
  expect(imported.warnings.join()).toContain("--inherit demo");
  expect(imported.parts.map(({ text }) => text)).toContain("The cache is Redis");
  await expect(lead.init({ goal: "Third", inherit: "nope" })).rejects.toMatchObject({
    code: "no_store",
  });
});
