import { expect, test } from "bun:test";
import { cpSync, existsSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { saveUnsent } from "../../src/store/replica/unsent.ts";
import { Sandbox } from "../support/sandbox.ts";
import { Crew } from "../team/crew.ts";
import { add, editByHand, filesHolding, HANDOFF, holders } from "./support.ts";

const redact = (crew, id) => crew.run("lead", "redact", { id });
const textOf = async (crew, id) => (await crew.run("lead", "show", { part: id })).text;

test("what merely quotes the target is named with its command, and stays", async () => {
  const crew = await Crew.start();
  await add(crew, "alice", "decisions", "Storage uses PostgreSQL");
  await crew.add("Tune PostgreSQL");
  await add(crew, "bob", "notes", "PostgreSQL");
  await add(crew, "bob", "notes", "Storage uses PostgreSQL");
  expect(await redact(crew, "R-2")).toMatchObject({ copies: ["P-3"], quoted_by: ["D-1"] });
  expect(await crew.text("lead", "redact", { id: "R-1" })).toMatch(
    /handoff-steward redact D-1\n.*handoff-steward redact T-1/,
  );
  expect(await textOf(crew, "D-1")).toBe("Storage uses PostgreSQL");
  expect((await crew.task("T-1")).title).toBe("Tune PostgreSQL");
  expect(await redact(crew, "R-1")).toMatchObject({ events: 0, copies: [] });
});

test("a reworded decision is an entry of its own, and a finished action is not", async () => {
  const crew = await Crew.start();
  await add(crew, "ada", "decisions", "Sign in with hunter2", { basis: "The audit" });
  await crew.run("ada", "update", { target: "D-1", text: "Sign in with the vault" });
  await add(crew, "ada", "next_actions", "Rotate hunter2");
  await crew.run("bob", "done", { ids: ["N-1"] });
  expect((await redact(crew, "D-1")).quoted_by).toEqual(["D-2", "N-1", "C-1"]);
  expect((await redact(crew, "C-1")).copies).toContain("N-1");
  expect(await holders(crew, "hunter2")).toEqual([]);
  expect(await crew.run("ada", "show", { part: "D-2" })).toMatchObject({
    text: "Sign in with the vault",
    basis: "The audit",
  });
});

test("a proposal takes along only the lines that it brought", async () => {
  const crew = await Crew.start();
  await add(crew, "ada", "current_state", "Encoding works");
  const { proposal } = await add(crew, "bob", "current_state", "The pin is zq7");
  await add(crew, "ada", "current_state", "Uploads are next");
  await crew.run("ada", "handoff create", HANDOFF);
  await redact(crew, proposal);
  expect((await crew.run("lead", "show")).current_state).toBe(
    "Encoding works\n[redacted]\nUploads are next",
  );
  expect(await holders(crew, "zq7")).toEqual([]);

  await add(crew, "ada", "notes", "Ada's note");
  await redact(crew, (await add(crew, "bob", "notes", "Ada's note")).proposal);
  expect(await textOf(crew, "R-1")).toBe("Ada's note");
});

test("a held proposal goes with its twin and its reasons, and an amendment is named", async () => {
  const crew = await Crew.start();
  await add(crew, "ada", "decisions", "Door one", { key: "door", value: "open" });
  for (const as of ["bob", "eve"])
    await add(crew, as, "decisions", "Door zq7", { key: "door", value: "zq7" });
  const ruling = { ids: ["E-1"], by: "Kim", amend: "Door two", supersede: ["D-1"] };
  await crew.run("lead", "resolve", ruling);
  expect((await redact(crew, "E-1")).quoted_by).toEqual(["D-2"]);
  expect(await textOf(crew, "D-2")).toBe("Door two");
  expect(await holders(crew, "zq7")).toEqual([]);
});

test("an unreadable edit keeps its own words, until its notice is redacted", async () => {
  const crew = await Crew.start();
  await add(crew, "ada", "notes", "Pin\nzq7", { key: "pin", value: "zq7" });
  await editByHand(crew, (page) => `<<<<<<< ours\n${page}- Typed only here\n`);
  await redact(crew, "R-1");
  expect(await holders(crew, "zq7")).toEqual([]);
  expect(await holders(crew, "Typed only here")).toContain("project/.handoff/demo/steward.db");
  await redact(crew, "E-1");
  expect(await holders(crew, "Typed only here")).toEqual([]);
});

test("an editor that was open during the redaction proposes only its new line", async () => {
  const crew = await Crew.start();
  await add(crew, "ada", "notes", "The pin is zq7");
  const buffer = crew.sandbox.read(".handoff/demo/handoff.md");
  await redact(crew, "R-1");
  await editByHand(crew, () => `${buffer}- A new line\n`);
  expect([await textOf(crew, "R-1"), await textOf(crew, "R-2")]).toEqual([
    "[redacted]",
    "A new line",
  ]);
  expect(await holders(crew, "zq7")).toEqual([]);
});

test("a kept write loses its copy of the target, and one that only quotes it is named", async () => {
  const crew = await Crew.start();
  await add(crew, "ada", "notes", "PostgreSQL");
  const keep = (id, input, files = []) => {
    const write = { operation: "add", door: "cli", input, author: "bob", cwd: "/", files };
    saveUnsent(crew.store, id, JSON.stringify({ ...write, attempt_id: id }), true);
    return join(crew.sandbox.root, "unsent", `${id}.json`);
  };
  const copy = keep("aa", { section: "notes", text: "PostgreSQL" });
  const batch = keep("bb", {}, [["-", '{"content":"PostgreSQL"}\n{"content":"Other"}\n']]);
  const quote = keep("cc", { section: "decisions", text: "Storage uses PostgreSQL" });
  expect((await redact(crew, "R-1")).remaining).toEqual([quote]);
  const read = (path) => JSON.parse(readFileSync(path, "utf8"));
  expect(read(copy).input).toEqual({ section: "notes", text: "[redacted]" });
  expect(read(batch).files[0][1]).toBe('{"content":"[redacted]"}\n{"content":"Other"}\n');
  expect(read(quote).input.text).toBe("Storage uses PostgreSQL");
});

test("a handoff that was composed before the redaction and logged after it lacks the text", async () => {
  const box = await Sandbox.withStore();
  await box.ok(["add", "completed", "Set the pin zq7", "--evidence", "zq7.log"]);
  // Evidence is tried after the entries have been read, so this one holds the handoff there.
  box.write("wait.sh", "touch started; until test -e go; do sleep 0.02; done");
  const wait = "Waited :: run:sh wait.sh";
  const flags = ["--next", "Go on", "--check", "test -d .", "--completed", wait];
  const creating = box.ok(["handoff", "create", ...flags]);
  while (!existsSync(join(box.project, "started"))) await Bun.sleep(10);
  await box.ok(["redact", "C-1"]);
  box.write("go", "");
  await creating;
  expect(filesHolding(box.folder, "zq7")).toEqual([]);
  expect((await box.ok(["handoff", "verify", "H-1"])).ok).toBe(true);
});

test("a moved project leaves no copy behind, and a duplicate of it is named", async () => {
  const box = await Sandbox.withStore();
  await box.ok(["add", "notes", "The pin is zq7"]);
  await box.ok(["handoff", "create", "--next", "Go on", "--check", "test -d .", "--out", "docs"]);
  const [moved, copied] = ["moved", "copied"].map((name) => join(box.folder, name));
  renameSync(box.project, moved);
  expect((await box.ok(["redact", "R-1"], { cwd: moved })).remaining).toEqual([]);
  expect(filesHolding(box.folder, "zq7")).toEqual([]);

  await box.ok(["add", "notes", "Another pin"], { cwd: moved });
  cpSync(moved, copied, { recursive: true });
  const { remaining } = await box.ok(["redact", "R-2"], { cwd: copied });
  expect(remaining).toContain(join(moved, ".handoff/demo"));
});
