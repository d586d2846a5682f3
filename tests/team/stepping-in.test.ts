import { expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readOwnMarkdown } from "../../src/import/own-markdown.ts";
import { Crew } from "./crew.ts";

const pathOf = (crew: Crew) => join(crew.sandbox.root, "handoff.md");
const fileOf = (crew: Crew) => readFileSync(pathOf(crew), "utf8");

async function busy() {
  const crew = await Crew.start();
  await crew.add("Write the schema");
  await crew.add("Write the uploader", { description: "Stream parts of 8 MiB" });
  await crew.add("Deploy it", { blocked_by: ["T-2"] });
  await crew.run("ann", "task done", { id: "T-1", result: "Four tables" });
  await crew.run("bob", "task claim", { id: "T-2" });
  return crew;
}

test("a cancelled task is offered no more, and what waited for it says why", async () => {
  const crew = await busy();
  const ended = await crew.run("lead", "task cancel", { id: "T-2", reason: "We buy one" });
  expect(ended).toMatchObject({ status: "cancelled", holder: null, cancel_reason: "We buy one" });
  expect(await crew.task("T-3")).toMatchObject({
    status: "blocked",
    waiting_for: [{ id: "T-2", reason: "cancelled" }],
  });
  expect(await crew.ids({ status: "cancelled" })).toEqual(["T-2"]);
  expect(await crew.brief("bob")).toContain("cancelled T-2: We buy one");
  await crew.refuses("nothing_ready", "ann", "task claim");
  await crew.refuses("already_closed", "bob", "task done", { id: "T-2" });
  await crew.refuses("already_closed", "lead", "task cancel", { id: "T-1", reason: "Late" });
  await crew.run("lead", "task update", { id: "T-3", unblock: ["T-2"] });
  expect(await crew.ids({ ready: true })).toEqual(["T-3"]);
  const { id } = await crew.dispatch("lead", "codex");
  await crew.refuses("is_dispatch", "lead", "task cancel", { id, reason: "No" });
  await crew.expectSound();
});

test("only a named person frees another's claim, and never over MCP", async () => {
  const crew = await busy();
  const forced = { id: "T-2", force: true, by: "Ada" };
  await crew.refuses("not_holder", "lead", "task release", { id: "T-2" });
  await crew.rejects("bad_input", "lead", "task release", { id: "T-2", force: true });
  await crew.rejects("not_offered", "lead", "task release", forced, { door: "mcp" });
  await crew.refuses("not_held", "lead", "task release", { ...forced, claim: 2 });
  expect(await crew.run("lead", "task release", forced)).toMatchObject({
    status: "pending",
    retries: 0,
  });
  await crew.refuses("not_held", "lead", "task release", forced);
  await crew.run("ann", "task claim");
  await crew.refuses("not_holder", "bob", "task done", { id: "T-2" });
  const freeing = ["task", "release", "T-2", "--force", "--by", "Ada"];
  await crew.sandbox.ok(freeing, { env: { CLAUDECODE: "1" } });
  expect((await crew.run("lead", "status")).ruled_from_agent_shell).toEqual(["T-2"]);
  await crew.expectSound();
});

test("handoff.md follows the tasks, and no edit or import takes them for entries", async () => {
  const crew = await busy();
  const before = fileOf(crew);
  expect(before).toContain("- **T-2** (claimed by `bob`): Write the uploader\n");
  expect(before).toContain("- **T-3** (queued, after T-2): Deploy it\n");
  expect(before).toContain("- **T-1** (done): Write the schema\n");
  const imported = readOwnMarkdown({ file: "handoff.md", text: before });
  expect(imported.map(({ section }) => section)).toEqual(["goal"]);

  await crew.run("bob", "task release", { id: "T-2" });
  expect(fileOf(crew)).toContain("**T-2** (queued)");
  const reformatted = before.replace("- **T-1**", "* [x] __T-1__");
  writeFileSync(pathOf(crew), `${reformatted}- Ask about quotas\n`.replaceAll("\n", "\r\n"));
  await crew.add("Tidy up");
  const { notes } = await crew.run("lead", "show");
  expect(notes.map(({ text }) => text)).toEqual(["Ask about quotas"]);
  await crew.expectSound();
});

test("a redacted task leaves packages and handoff.md, and an old buffer cannot bring it back", async () => {
  const crew = await busy();
  await crew.run("bob", "journal add", { text: "Halfway through multipart", task: "T-2" });
  const { path } = await crew.run("lead", "handoff create", { from: "bob" });
  const buffer = fileOf(crew);
  for (const id of ["T-2", "J-2"]) await crew.run("lead", "redact", { id, by: "Ada" });
  writeFileSync(pathOf(crew), `${buffer}- Ask about quotas\n`);
  await crew.add("Tidy up");
  const log = crew.store.read((sql) => sql.column("SELECT payload FROM events")).join("\n");
  expect(log).toContain("Ask about quotas");
  for (const text of [log, fileOf(crew), readFileSync(path, "utf8")])
    expect(text).not.toMatch(/uploader|8 MiB|multipart/);
});

test("a crowded brief has the reader's task with its description and latest notes", async () => {
  const crew = await busy();
  for (const step of [1, 2, 3, 4])
    await crew.run("bob", "journal add", {
      text: `Step ${step}`,
      task: step < 4 ? "T-2" : undefined,
    });
  await crew.run("ann", "journal add", { text: "Lunch" });
  await Promise.all(
    Array.from({ length: 40 }, (_, n) =>
      crew.run("lead", "add", { section: "next_actions", text: `${n} ${`w${n} `.repeat(90)}` }),
    ),
  );
  const brief = await crew.brief("bob");
  expect(brief).toMatch(/T-2 description: Stream parts of 8 MiB\n.*Step 4\n.*Step 3\n.*Step 2\n/);
  expect(brief).toContain("more: `handoff-steward show next_actions`");
  expect(brief).not.toMatch(/Step 1|Lunch/);
  expect(await crew.brief("ann")).not.toContain("8 MiB");
});
