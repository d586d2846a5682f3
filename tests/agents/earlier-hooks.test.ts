/** A set-up that release 0.1's `install-hooks` wrote. The fixture has its files, by path. */
import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import earlier from "../fixtures/hooks-0.1.json";
import { Sandbox } from "../support/sandbox.ts";
import { binaryAt, parsed, put, shell } from "./home.ts";

const CLAUDE = ".claude/settings.json";

async function setUpEarlier() {
  const box = await Sandbox.withStore();
  const { binary, run } = binaryAt(box, "bin/handoff-steward");
  for (const [path, text] of Object.entries(earlier))
    put(box.home, path, text.replaceAll("@PROGRAM@", binary));
  return { box, run };
}

test("install makes every host's hooks what a first install makes them", async () => {
  const { box, run } = await setUpEarlier();
  const read = (path) =>
    /\.[jt]s$/.test(path) ? readFileSync(join(box.home, path), "utf8") : parsed(box.home, path);
  // Kimi keeps all its events in one list, whose order means nothing.
  const sorted = (file) =>
    Array.isArray(file.hooks) ? file.hooks.map((one) => JSON.stringify(one)).sort() : file;
  const all = () => Object.keys(earlier).map((path) => sorted(read(path)));
  const { items, notes } = run("install-hooks", "--agent", "all");
  expect(items.map(({ action }) => action)).toEqual(Array(10).fill("updated"));
  expect(notes.join()).toContain("open /hooks");
  const upgraded = all();
  expect(run("install-hooks", "--agent", "all").changed).toBe(false);
  run("uninstall");
  run("install-hooks", "--agent", "all");
  expect(upgraded).toEqual(all());
});

test("an earlier line tells the news meanwhile, and doctor says what is due", async () => {
  const { box, run } = await setUpEarlier();
  const [{ command }] = parsed(box.home, CLAUDE).hooks.PostToolUse[0].hooks;
  const call = { session_id: "s", tool_name: "Edit", tool_input: { file_path: "a.ts" } };
  expect(shell(box, command, call)).toEqual({ code: 0, stdout: "", stderr: "" });
  await box.ok(["add", "decisions", "Frames are stored as AVIF"]);
  expect(shell(box, command, call).stdout).toContain("Frames are stored as AVIF");
  const doctor = `${join(box.folder, "bin/handoff-steward")} doctor --agent claude`;
  const check = () =>
    JSON.parse(shell(box, doctor).stdout).checks.find(({ name }) => name === "hooks");
  expect(check()).toMatchObject({ ok: false, required: false });
  expect(check().detail).toMatch(/^Out of date for Claude Code\..*miss news/);
  run("install-hooks", "--agent", "claude");
  expect(check().ok).toBe(true);
});

test("our line leaves a group that it shares, so that nobody else's matcher is widened", async () => {
  const { box, run } = await setUpEarlier();
  const settings = parsed(box.home, CLAUDE);
  const [{ matcher, hooks }] = settings.hooks.PostToolUse;
  const theirs = { type: "command", command: "prettier --write ." };
  const [ours] = hooks;
  hooks.unshift(theirs);
  put(box.home, CLAUDE, JSON.stringify(settings, null, 2));
  run("install-hooks", "--agent", "claude");
  expect(parsed(box.home, CLAUDE).hooks.PostToolUse).toEqual([
    { matcher, hooks: [theirs] },
    { hooks: [ours] },
  ]);
  expect(run("install-hooks", "--agent", "claude").changed).toBe(false);
});
