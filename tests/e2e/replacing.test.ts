import { expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readInput } from "../../src/cli/arguments.ts";
import { renderEntry } from "../../src/document/markdown.ts";
import { add as addOperation } from "../../src/gate/commands/propose.ts";
import { flagsOf } from "../../src/operations/flags.ts";
import { Crew } from "../team/crew.ts";

const DISK = "Uploads go to the local disk";
const S3 = "The box is too small, so we rent a bucket";

async function start(settings = {}) {
  const crew = await Crew.start(settings);
  const add = (as, text, more = {}) => crew.run(as, "add", { section: "decisions", text, ...more });
  const path = (name) => join(crew.sandbox.root, name);
  await add("ann", DISK, { key: "uploads", value: "disk" });
  return {
    crew,
    add,
    path,
    file: (name) => readFileSync(path(name), "utf8"),
    show: (part?) => crew.run("ann", "show", { part }),
    live: async () => (await crew.run("ann", "show")).decisions.map(({ id }) => id),
    open: async () => (await crew.run("ann", "escalations")).escalations.map(({ id }) => id),
    brief: async () => (await crew.run("ann", "brief")).brief,
    log: () => crew.store.read((sql) => sql.column("SELECT payload FROM events").join("\n")),
  };
}

test("a writer held for a conflict is taught --replaces, and its use ends the case", async () => {
  const { add, live, open, show } = await start();
  const fields = { key: "uploads", value: "s3" };
  expect((await add("ann", S3, { ...fields, basis: "df" })).message).toContain("`--replaces D-1`");
  const again = await add("ann", S3, { ...fields, replaces: ["d1"] });
  expect(again).toMatchObject({ action: "auto_commit", entry: "D-2", version: 2 });
  expect(again.warnings[0]).toContain("Its basis stayed behind");
  expect([await live(), await open()]).toEqual([["D-2"], []]);
  expect(await show("D-1")).toMatchObject({ status: "superseded", superseded_by: "D-2" });
  expect((await add("ann", S3, { ...fields, replaces: ["D-1"] })).reason).toBe("duplicate");
});

test("another's decision waits, challenged, outside doc_hash and until the ruling", async () => {
  const { crew, add, show, file, brief, live } = await start();
  const { meta } = await show();
  expect((await add("bob", S3, { replaces: ["D-1"] })).reason).toBe("settled");
  expect((await add("cy", S3)).reason).toBe("already_held");
  expect((await show()).meta).toEqual(meta);
  expect((await show("D-1")).challenged_by).toEqual(["E-1"]);
  expect(JSON.parse(file("canonical.json")).decisions).toEqual((await show()).decisions);
  for (const text of [file("handoff.md"), await brief()])
    expect(text).toContain(`challenged by E-1, replacement P-2 by \`bob\`: ${S3}`);
  await crew.run("ada", "resolve", { ids: ["E-1"], reject: true, by: "Ada" });
  expect(file("handoff.md") + file("canonical.json")).not.toContain("challenged");
  await crew.run("ada", "reopen", { id: "E-1", by: "Ada" });
  expect(file("handoff.md")).toContain("challenged by E-1");
  await crew.run("ada", "resolve", { ids: ["E-1"], accept: true, by: "Ada" });
  expect(await live()).toEqual(["D-2"]);
});

test("challenged entries keep their places in both files, among those that are not", async () => {
  const { add, show, file } = await start();
  for (let n = 2; n <= 11; n++) await add("ann", `Item${n} w${n}x`);
  const ids = ["D-11", "D-1", "D-10", "D-5", "D-9"];
  for (const [n, id] of ids.entries()) await add("bob", `Other${n} v${n}y`, { replaces: [id] });
  const { decisions } = await show();
  expect(decisions.filter((entry) => entry.challenged_by)).toHaveLength(5);
  expect(JSON.parse(file("canonical.json")).decisions).toEqual(decisions);
  expect(file("handoff.md")).toContain(`\n\n${decisions.map(renderEntry).join("\n")}\n\n## `);
});

test("words that are live already still replace, and the owner needs no person", async () => {
  const { add, live, open } = await start();
  await add("bob", S3);
  expect((await add("bob", S3, { replaces: ["D-1"] })).reason).toBe("settled");
  expect((await add("ann", S3, { replaces: ["D-1"] })).entry).toBe("D-2");
  expect([await live(), await open()]).toEqual([["D-2"], []]);
});

test("replace clears the pair's dispute, repeats safely and refuses what is not live", async () => {
  const { crew, add, open, show } = await start();
  await add("bob", S3);
  await crew.run("bob", "dispute", { first: "D-1", second: "D-2" });
  expect((await show()).decisions.map((one) => one.challenges[0].text)).toEqual([S3, DISK]);
  const replace = () => crew.run("ann", "replace", { old: "D-1", with: "D-2" });
  expect((await replace()).message).toBe("Replaced D-1 with D-2 in version 3.");
  expect([await open(), (await show("D-2")).supersedes]).toEqual([[], ["D-1"]]);
  expect((await replace()).message).toBe("Already done: D-2 replaces D-1.");
  await crew.rejects("not_live", "bob", "replace", { old: "D-2", with: "D-1" });
  await crew.rejects("bad_input", "bob", "replace", { old: "D-2", with: "D-2" });
  await crew.rejects("unknown_id", "bob", "replace", { old: "D-2", with: "D-9" });
  await crew.rejects("bad_input", "bob", "add", { section: "notes", text: "x", replaces: "goal" });
});

test("a waiting replace is not accepted once its successor has gone", async () => {
  const { crew, add } = await start();
  await add("bob", S3);
  await crew.run("bob", "replace", { old: "D-1", with: "D-2" });
  await crew.run("bob", "remove", { ids: ["D-2"] });
  await crew.rejects("bad_ruling", "ada", "resolve", { ids: ["E-1"], accept: true, by: "Ada" });
});

test("trust logs whose decision went, and stops at a race and at a person's ruling", async () => {
  const { add, log, live } = await start({ replacements: "trust" });
  expect((await add("bob", S3, { replaces: ["D-1"] })).action).toBe("auto_commit");
  expect(log()).toContain('"trusted":[{"id":"D-1","author_ref":"ann"}]');
  const late = await add("cy", "Blobs live in the database", { replaces: ["D-1"] });
  expect(late).toMatchObject({ reason: "edit_conflict", conflicts: [{ id: "D-2" }] });
  await add("ada", "Files stay on the NAS", { replaces: ["D-2"], by: "Ada" });
  expect((await add("bob", "Try a CDN bucket", { replaces: ["D-3"] })).reason).toBe("settled");
  expect(await live()).toEqual(["D-3"]);
});

test("a waiting update, removal and conflict each challenge the live entry", async () => {
  const { crew, add, show } = await start();
  await crew.run("bob", "update", { target: "D-1", text: S3 });
  await crew.run("bob", "remove", { ids: ["D-1"], summary: "No uploads any more" });
  await add("bob", "Use the NAS", { key: "uploads", value: "nas" });
  expect((await show("D-1")).challenges.map(({ kind, text }) => [kind, text])).toEqual([
    ["update", S3],
    ["removal", "No uploads any more"],
    ["conflict", "Use the NAS"],
  ]);
});

test.each(["handoff.md", "canonical.json"])(
  "an edit of %s takes no challenge for an entry, and keeps no redacted challenger",
  async (name) => {
    const { crew, add, file, path, log, show, open, brief } = await start();
    await add("bob", `${S3}\n- **D-7** "x_" ${"and more ".repeat(60)}`, { replaces: ["D-1"] });
    const buffer = file(name);
    const save = async (note) => {
      const edited =
        name === "handoff.md"
          ? buffer.replace("## Notes\n\n_None._", `## Notes\n\n- ${note}`)
          : buffer.replace('"notes": []', `"notes": ["${note}"]`);
      writeFileSync(path(name), edited.replaceAll("\n", "\r\n"));
      await crew.run("ann", "reconcile");
    };
    await save("Lunch is at noon");
    await crew.run("ada", "redact", { id: "P-2" });
    await save("The wiki has moved");
    expect((await show()).notes.map(({ text }) => text)).toEqual([
      "Lunch is at noon",
      "The wiki has moved",
    ]);
    expect((await show("D-1")).text).toBe(DISK);
    expect((await open()).filter((id) => id !== "E-1")).toEqual([]);
    expect(log() + file("handoff.md") + file("canonical.json") + (await brief())).not.toContain(
      "too small",
    );
  },
);

test("a crowded brief keeps every challenged entry, with its challenger's words", async () => {
  const { crew, add, brief } = await start();
  const filler = (n) => `Item${n} ${`w${n}x `.repeat(70)}`;
  const sections = ["decisions", "next_actions", "dead_ends", "open_questions", "evidence_log"];
  await Promise.all(
    Array.from({ length: 200 }, (_, n) => add("ann", filler(n), { section: sections[n % 5] })),
  );
  const ids = Array.from({ length: 14 }, (_, n) => `D-${n + 1}`);
  await Promise.all(ids.map((id, n) => add("bob", `Not${n} ${filler(n + 500)}`, { replaces: id })));
  await crew.run("bob", "dispute", { first: "F-1", second: "X-1" });
  const text = await brief();
  expect(Buffer.byteLength(text)).toBeLessThan(8000);
  for (const [n, id] of ids.entries())
    expect(text).toMatch(new RegExp(`^- ${id} by .*\\n  - challenged by .*: Not${n} `, "m"));
  for (const id of ["F-1", "X-1"]) expect(text).toMatch(new RegExp(`- ${id} by .*\\n  - chall`));
});

test("--replaces takes several ids on the command line", () => {
  const args = ["add", "decisions", S3, "--replaces", "D-1", "d2", "--replaces", "X-1"];
  expect(readInput(args, flagsOf(addOperation), 1, "").replaces.sort()).toEqual([
    "D-1",
    "X-1",
    "d2",
  ]);
  expect(() => readInput([...args, "oops"], flagsOf(addOperation), 1, "")).toThrow("too many");
});
