/** A branch that is not as the product left it. */
import { beforeAll, describe, expect, test } from "bun:test";
import { mkdirSync, readdirSync } from "node:fs";
import { rowWith, toLine } from "../../src/store/log.ts";
import { BRANCH, GitRemote } from "../support/git-remote.ts";
import type { Sandbox } from "../support/sandbox.ts";
import { editBranch, editLines, errorOf, FIRST, hook, note, SECOND } from "./git/by-hand.ts";
import { gitTeam, notesOf, numbered } from "./team.ts";

const following = (type: string, payload: unknown) =>
  editLines(FIRST, (lines) => {
    const fields = { at: "2026-01-01T00:00:00.000Z", type, author: "stranger" };
    const row = rowWith(JSON.parse(lines.at(-1)), { ...fields, payload: JSON.stringify(payload) });
    return [...lines, toLine(row)];
  });

describe("a branch that was changed by hand", () => {
  let remote: GitRemote;
  let one: Sandbox;
  let sound: string[];
  beforeAll(async () => {
    remote = await GitRemote.create();
    one = remote.clone();
    await one.init();
    await one.ok(["config", "set", "fetch_seconds", "0"]);
    await one.submit(numbered(28));
    await one.ok(["share", "--git"]);
    await one.ok(note("Encoder is slow"));
    sound = remote.events();
  }, 60_000);

  const edit = (change) => () => editBranch(remote, change);
  const reword = (line: string) => line.replace(/Note 7|Encoder/g, "Other");
  test.each([
    ["rewound", "rewound", () => remote.git(["update-ref", BRANCH, `${BRANCH}~`])],
    ["deleted", "deleted", () => remote.git(["update-ref", "-d", BRANCH])],
    ["an old segment", "altered", edit(editLines(FIRST, (lines) => lines.map(reword)))],
    ["the last line", "altered", edit(editLines(SECOND, (lines) => lines.map(reword)))],
    ["a segment deleted", "altered", edit((box) => box.git(["rm", FIRST]))],
    ["a garbage line", "altered", edit(editLines(SECOND, (lines) => ["<<<<<<<", ...lines]))],
    ["only the README", "deleted", edit((box) => box.git(["rm", "-r", "log"]))],
  ])("%s: a read warns, and share puts it back", async (_, word, spoil) => {
    spoil();
    const read = await one.run(["show"]);
    expect([read.code, read.stdout.includes("Encoder is slow")]).toEqual([0, true]);
    expect(read.stderr).toMatch(new RegExp(`${word}.*share --git`, "s"));
    await one.ok(["share", "--git"]);
    expect(remote.events()).toEqual(sound);
  });

  test("other line ends and a squashed history alter no event", async () => {
    editBranch(remote, (box) => {
      box.git(["checkout", "--orphan", "squashed"]);
      box.write(SECOND, `\uFEFF${box.read(SECOND).replaceAll("\n", "\r\n")}`);
    });
    await one.ok(note("Uploads time out"));
    expect((await remote.clone().ok(["join", "--git"])).version).toBe(30);
  });
});

test("mending keeps the events that the replica lacks, or refuses", async () => {
  const { remote, machines } = await gitTeam(2);
  const [ahead, behind] = machines;
  await ahead.ok(note("Encoder is slow"));
  editBranch(
    remote,
    editLines(FIRST, (lines) => lines.toSpliced(1, 0, "garbage")),
  );
  await behind.ok(["share", "--git"]);
  expect(await notesOf(behind)).toEqual(["Encoder is slow"]);

  await ahead.ok(note("Uploads time out"));
  await ahead.ok(note("Captions drift"));
  editBranch(
    remote,
    editLines(FIRST, (lines) => lines.filter((line) => !line.includes("Uploads"))),
  );
  expect((await errorOf(behind, ["share", "--git"])).code).toBe("remote_damaged");
  await ahead.ok(["share", "--git"]);
  expect(await notesOf(behind)).toHaveLength(3);
});

test("mending brings back no redacted text, and leaves none in the history", async () => {
  const { remote, machines } = await gitTeam(2);
  const [one, stale] = machines;
  await stale.ok(note("The door code is walrus"));
  const before = remote.events();
  await one.ok(["redact", "R-1"]);
  const garbage = editLines(FIRST, (lines) => [...lines, "garbage"]);
  editBranch(remote, garbage);
  await stale.ok(["share", "--git"]);
  expect(remote.git(["log", "-p", BRANCH])).not.toContain("walrus");
  editBranch(
    remote,
    editLines(FIRST, (lines) => [...before, ...lines.slice(before.length), "garbage"]),
  );
  await stale.ok(["share", "--git"]);
  expect(remote.git(["log", "-p", BRANCH])).not.toContain("walrus");
});

test("another store, and a branch that is no log, are left as they are", async () => {
  const { remote } = await gitTeam(1);
  remote.git(["branch", "release", "main"]);
  const refs = remote.git(["show-ref"]);
  const other = remote.clone();
  await other.init();
  for (const flags of [[], ["--ref", "release"]])
    expect((await errorOf(other, ["share", "--git", ...flags])).code).toBe("remote_other_store");
  expect(remote.git(["show-ref"])).toBe(refs);
  await other.ok(note("Encoder is slow"));
});

test("a well-chained event that is malformed or newer is named, and makes no store", async () => {
  const { remote, machines } = await gitTeam(1);
  const [one] = machines;
  await one.ok(note("Encoder is slow"));
  const tip = remote.git(["rev-parse", BRANCH]);
  const { type } = JSON.parse(remote.events().at(-1));
  const fresh = remote.clone();
  mkdirSync(fresh.root, { recursive: true });
  for (const [code, change] of [
    ["remote_damaged", following(type, {})],
    ["remote_damaged", following("text_redacted", { rewritten: [null] })],
    ["newer_format", following("format_raised", { format: 99 })],
  ] as const) {
    editBranch(remote, change);
    expect((await errorOf(fresh, ["join", "--git"])).code).toBe(code);
    expect(readdirSync(fresh.root).filter((name) => name !== ".gitignore")).toEqual([]);
    expect((await errorOf(one, ["config", "set", "fetch_seconds", "1"])).code).toBe(code);
    remote.git(["update-ref", BRANCH, tip]);
  }
  expect(await notesOf(one)).toEqual(["Encoder is slow"]);
});

test("a move takes the others' writes along and closes the old branch, or says so", async () => {
  const { remote, machines } = await gitTeam(2);
  const [mover, other] = machines;
  await other.ok(note("Encoder is slow"));
  const { warnings, version } = await mover.ok(["share", "--git", "--ref", "notes"]);
  expect([version, warnings]).toEqual([1, [expect.stringContaining("is closed")]]);
  for (const args of [note("Uploads time out"), ["share", "--git"]]) {
    const { code, hint } = await errorOf(other, args);
    expect(code).toBe("remote_moved");
    expect(hint).toContain("join --git origin --ref notes");
  }
  await other.ok(["join", "--git", "origin", "--ref", "notes"]);
  await other.ok(note("Captions drift"));

  hook(remote, "! grep -q refs/heads/notes");
  const back = await mover.ok(["share", "--git", "--ref", "handoff-steward/demo"]);
  expect(back.warnings[0]).toMatch(/was not closed.*--git origin --ref handoff-steward\/demo$/);
  expect(remote.events().join()).toContain("Captions drift");

  mover.git(["remote", "add", "alias", remote.url]);
  await mover.ok(["share", "--git", "alias"]);
  await mover.ok(note("Thumbnails are blurred"));
});
