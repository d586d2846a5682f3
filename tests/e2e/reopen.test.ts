/** A person's one step, and taking any ruling back. */
import { expect, test } from "bun:test";
import { Crew } from "../team/crew.ts";

const by = "Ada";
const store = (value) => ({
  section: "decisions",
  text: `State is kept in ${value}`,
  key: "state",
  value,
});

async function withDecision(settings = {}) {
  const crew = await Crew.start(settings);
  await crew.run("claude:1", "add", store("postgres"));
  return crew;
}

const rule = async (crew, id, answer) =>
  (await crew.run("ada", "resolve", { ids: [id], by, ...answer }))[0];
const reopen = (crew, id) => crew.run("ada", "reopen", { id, by });
const waiting = async (crew) =>
  (await crew.run("ada", "escalations")).escalations.map(({ id }) => id);

function standing(crew) {
  return crew.store.read((sql) => ({
    entries: sql
      .json("SELECT json FROM entries ORDER BY place")
      .map(({ version, updated_at, ...entry }) => entry),
    upheld: sql.column("SELECT id FROM upheld"),
    compatible: sql.column("SELECT pair FROM compatible"),
    proposals: sql.column("SELECT status FROM proposals"),
  }));
}

test("a person changes another's decision in one step, which is a ruling with an origin", async () => {
  const crew = await withDecision();
  const input = { target: "D-1", text: "State is kept in postgres 17", by, request_id: "r" };
  const verdict = await crew.run("ada", "update", input);
  expect(verdict).toMatchObject({ action: "auto_commit", entry: "D-2", escalation: "E-1" });
  expect(await crew.run("ada", "update", input)).toEqual(verdict);
  expect(await crew.run("ada", "show", { part: "D-2" })).toMatchObject({ ruled_by: by });
  const { escalations } = await crew.run("ada", "escalations", { all: true });
  expect(escalations.map(({ ruling }) => ruling)).toMatchObject([
    { outcome: "accepted", by, via: expect.stringMatching(/script|agent/) },
  ]);
  expect(await crew.run("ada", "remove", { ids: ["D-2"] })).toMatchObject([{ reason: "settled" }]);
});

test("one step is held by a clash that it does not name", async () => {
  const crew = await withDecision();
  const input = { ...store("mysql"), by };
  expect(await crew.run("ada", "add", input)).toMatchObject({ reason: "conflict" });
  expect(await crew.run("ada", "add", input)).toMatchObject({ reason: "already_held" });
});

test("one step answers a waiting case about the same change", async () => {
  const crew = await withDecision();
  await crew.run("codex:1", "remove", { ids: ["D-1"] });
  const before = standing(crew).entries;
  const verdicts = await crew.run("ada", "remove", { ids: ["D-1"], by });
  expect(verdicts).toMatchObject([{ action: "auto_commit", escalation: "E-1" }]);
  expect(await waiting(crew)).toEqual([]);
  await reopen(crew, "E-1");
  expect(standing(crew).entries).toEqual(before);
});

test("neither MCP nor a proposal's own fields can name a person", async () => {
  const crew = await withDecision();
  await crew.rejects("ruling_not_allowed", "a", "remove", { ids: ["D-1"], by }, { door: "mcp" });
  const claims = { by, ruled_by: by, ruling: { by, via: "terminal" } };
  const removal = { section: "decisions", operation: "remove", base_version: 1, ...claims };
  crew.sandbox.write("p.json", JSON.stringify({ ...removal, content: { id: "D-1", ...claims } }));
  expect(await crew.run("a", "submit", { proposal: "p.json" })).toMatchObject([
    { reason: "settled" },
  ]);
});

const conflict = (crew) => crew.run("codex:1", "add", store("mysql"));
const removal = (crew) => crew.run("codex:1", "remove", { ids: ["D-1"] });
const goal = (crew) => crew.run("codex:1", "update", { target: "goal", text: "Ship it", base: 1 });
async function dispute(crew) {
  await crew.run("codex:1", "add", { section: "decisions", text: "Uploads go to S3" });
  await crew.run("codex:1", "dispute", { first: "D-1", second: "D-2" });
}
const declared = (crew) => crew.run("codex:1", "add", { ...store("mysql"), replaces: ["D-1"] });
async function replacing(crew) {
  await crew.run("codex:1", "add", { section: "decisions", text: "Uploads go to S3" });
  await crew.run("codex:1", "replace", { old: "D-1", with: "D-2" });
}
async function directRemoval(crew) {
  const path = ".handoff/demo/handoff.md";
  crew.sandbox.write(path, crew.sandbox.read(path).replace(/^- .*D-1.*\n(?: {2}.*\n)*/m, ""));
  await crew.run("ada", "reconcile");
}

test.each([
  ["a replacement", conflict, { accept: true, supersede: ["D-1"] }, "D-2, in place of D-1"],
  ["a declared replacement", declared, { accept: true }, "D-2, in place of D-1"],
  ["a replace", replacing, { accept: true }, "D-2, in place of D-1"],
  ["a coexistence", conflict, { accept: true, coexist: true }, "D-2 is live"],
  ["an amendment", conflict, { amend: "Use MySQL 9", supersede: ["D-1"] }, "in place of D-1"],
  ["a rejection", conflict, { reject: true }, "is rejected"],
  ["a removal", removal, { accept: true }, "E-1 is accepted: D-1 is removed."],
  ["a new goal", goal, { accept: true }, "goal is updated"],
  ["a dispute won", dispute, { supersede: ["D-1"] }, "D-2, in place of D-1"],
  ["a dispute where both stand", dispute, { coexist: true }, "both entries stand"],
  ["a direct edit's removal", directRemoval, { accept: true }, "D-1 is removed"],
])("%s is taken back whole, and can be ruled again at once", async (_, raise, answer, words) => {
  const crew = await withDecision();
  await raise(crew);
  const before = standing(crew);
  const first = await rule(crew, "E-1", answer);
  expect(first.message).toContain(words);
  for (let round = 0; round < 2; round++) {
    expect((await reopen(crew, "E-1")).was).toBe(first.outcome);
    expect(standing(crew)).toEqual(before);
    expect(await waiting(crew)).toEqual(["E-1"]);
    expect((await rule(crew, "E-1", answer)).outcome).toBe(first.outcome);
  }
  expect((await crew.run("ada", "verify")).ok).toBe(true);
});

test("rulings that build on each other are reopened latest first", async () => {
  const crew = await withDecision();
  const before = standing(crew).entries;
  await crew.run("ada", "update", { target: "D-1", text: "State is kept in postgres 16", by });
  await crew.run("ada", "update", { target: "D-2", text: "State is kept in postgres 17", by });
  await crew.refuses("changed_since", "ada", "reopen", { id: "E-1", by });
  await reopen(crew, "E-2");
  expect(await reopen(crew, "E-1")).toMatchObject({ restored: ["D-1"], removed: ["D-2"] });
  expect(standing(crew).entries).toEqual(before);
  await crew.refuses("not_ruled", "ada", "reopen", { id: "E-1", by });
});

test("taking back a one-step replace brings back the dispute that it ended", async () => {
  const crew = await withDecision();
  await dispute(crew);
  const before = standing(crew).entries;
  await crew.run("ada", "replace", { old: "D-1", with: "D-2", by });
  expect(await waiting(crew)).toEqual([]);
  await reopen(crew, "E-2");
  expect(standing(crew).entries).toEqual(before);
  expect(await waiting(crew)).toEqual(["E-1", "E-2"]);
});

test("a ruling is not undone over what its entry has since replaced", async () => {
  const crew = await withDecision();
  for (const text of ["Uploads go to S3", "Logs are JSON"])
    await crew.run("codex:1", "add", { section: "decisions", text });
  for (const old of ["D-1", "D-2"]) await crew.run("ada", "replace", { old, with: "D-3", by });
  await crew.refuses("changed_since", "ada", "reopen", { id: "E-1", by });
});

test.each(["postgres", "mysql"])("nothing comes back beside a newer %s", async (value) => {
  const crew = await withDecision();
  await crew.run("ada", "remove", { ids: ["D-1"], by });
  await crew.run("codex:1", "add", store(value));
  await crew.refuses("changed_since", "ada", "reopen", { id: "E-1", by });
});

test("what another ruling upheld stays upheld", async () => {
  const crew = await withDecision();
  await conflict(crew);
  await removal(crew);
  for (const id of ["E-1", "E-2"]) await rule(crew, id, { reject: true });
  await reopen(crew, "E-1");
  expect(standing(crew).upheld).toEqual(["D-1"]);
});

test("a retried task is failed again, unless it has been claimed", async () => {
  const crew = await Crew.start({ max_retries: 1 });
  const id = await crew.add("Encode");
  for (let attempt = 0; attempt < 2; attempt++) {
    await crew.run("w", "task claim", { id });
    await crew.run("w", "task fail", { id, reason: "No codec" });
  }
  const tasks = () => crew.store.read((sql) => sql.json("SELECT json FROM tasks"));
  const failed = tasks();
  for (const answer of [{ reject: true }, { accept: true }]) {
    await rule(crew, "E-1", answer);
    await reopen(crew, "E-1");
    expect(tasks()).toEqual(failed);
  }
  await rule(crew, "E-1", { accept: true });
  await crew.run("w", "task claim", { id });
  await crew.refuses("changed_since", "ada", "reopen", { id: "E-1", by });
});

test("a case that waits for approval is not called settled", async () => {
  const crew = await withDecision();
  await removal(crew);
  for (const command of ["brief", "escalations"]) {
    const text = await crew.text("ada", command);
    expect(text).toContain("needs approval");
    expect(text).not.toContain("settled");
  }
});

test("a removal by author is one ruling, and reopened it challenges every entry", async () => {
  const crew = await withDecision();
  await crew.run("claude:1", "add", { section: "decisions", text: "Uploads go to S3" });
  const before = standing(crew).entries;
  expect(await crew.run("ada", "remove", { author: "claude:1", by })).toMatchObject([
    { action: "auto_commit", escalation: "E-1" },
  ]);
  expect((await reopen(crew, "E-1")).restored).toEqual(["D-1", "D-2"]);
  expect(standing(crew).entries).toEqual(before);
  expect(crew.sandbox.read(".handoff/demo/handoff.md").match(/challenged by E-1/g)).toHaveLength(2);
});
