import { expect, test } from "bun:test";
import {
  appendFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { HOSTS } from "../../../src/agents/hosts/index.ts";
import { BINARY, REPOSITORY, Sandbox } from "../../support/sandbox.ts";
import { binaryAt } from "../home.ts";
import { examine } from "./examine.ts";

function machineWith(...folders: string[]) {
  const sandbox = new Sandbox();
  for (const folder of folders) mkdirSync(join(sandbox.home, folder));
  return sandbox;
}

function repoint(path: string, program: string) {
  writeFileSync(path, readFileSync(path, "utf8").replaceAll(BINARY, program));
}

function script(sandbox: Sandbox, body: string) {
  const path = join(sandbox.folder, "handoff-steward");
  writeFileSync(path, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  return path;
}

test("with no agent and no store there are only warnings, and nothing is written", async () => {
  const sandbox = new Sandbox();
  const { failed, skill, store, binary } = await examine(sandbox);
  expect(failed).toEqual([]);
  expect(skill.detail).toContain("No coding agent was found");
  expect(store.detail).toContain("handoff-steward init");
  expect(binary.ok).toBe(false);
  expect(binary.detail).toContain("is on PATH, where the skill looks.");
  expect([readdirSync(sandbox.home), readdirSync(sandbox.project)]).toEqual([[], []]);
  expect((await examine(sandbox, ["--mcp"])).failed).toEqual(["mcp"]);
});

test("it tells this program on PATH from another copy", async () => {
  const sandbox = new Sandbox();
  symlinkSync(BINARY, join(sandbox.home, "handoff-steward"));
  expect((await examine(sandbox, [], { env: { PATH: sandbox.home } })).binary.ok).toBe(true);
  const other = script(sandbox, "");
  expect((await examine(sandbox, [], { env: { PATH: sandbox.folder } })).binary.detail).toContain(
    `copy, ${other}`,
  );
});

test("it takes the launcher that npm puts on PATH for this program", async () => {
  const sandbox = new Sandbox();
  binaryAt(sandbox, "package/dist/handoff-steward");
  const launcher = join(sandbox.folder, "package/bin/handoff-steward");
  cpSync(join(REPOSITORY, "bin/handoff-steward"), launcher);
  symlinkSync(launcher, join(sandbox.home, "handoff-steward"));
  const options = { command: [launcher], env: { PATH: `${sandbox.home}:/usr/bin:/bin` } };
  expect((await examine(sandbox, [], options)).binary).toMatchObject({ ok: true });
});

test("--fix sets up every host, whose hooks and server are then run, and leaves no scratch store behind", async () => {
  const sandbox = new Sandbox();
  const env = { TMPDIR: sandbox.project };
  const { failed, fixed, skill, mcp, hooks } = await examine(
    sandbox,
    ["--fix", "--mcp", "--agent", "all"],
    { env },
  );
  expect(failed).toEqual([]);
  expect(fixed).toContain(join(sandbox.home, ".agents/skills/handoff-steward/SKILL.md"));
  for (const check of [skill, mcp, hooks]) {
    expect(check.detail).toStartWith(`Current for ${HOSTS.map(({ name }) => name).join(", ")}.`);
  }
  expect(mcp.detail).toContain("it lists submit_proposal, get_status");
  expect(hooks.detail).toContain(
    "They were run, and work. Codex skips a new or changed hook until you approve it",
  );
  expect(readdirSync(sandbox.project)).toEqual([]);
  expect(readdirSync(join(sandbox.home, ".local/state/handoff-steward"))).toEqual([
    "installed.json",
  ]);
  expect((await sandbox.ok(["install", "--agent", "all", "--dry-run"])).changed).toBe(false);
});

test("a missing or old skill fails, the skill alone is enough, and --fix refreshes it", async () => {
  const sandbox = machineWith(".claude");
  expect((await examine(sandbox)).failed).toEqual(["skill"]);
  await sandbox.ok(["install-skill", "--target", "~/mine"]);
  expect(await examine(sandbox)).toMatchObject({
    failed: [],
    mcp: { ok: false },
    hooks: { ok: false },
  });
  const copy = join(sandbox.home, "mine/handoff-steward");
  appendFileSync(join(copy, "references/team.md"), "An older release");
  expect(await examine(sandbox)).toMatchObject({
    failed: ["skill"],
    skill: { detail: expect.stringContaining(copy) },
  });
  expect((await examine(sandbox, ["--fix"])).failed).toEqual([]);
  expect((await examine(sandbox, ["--fix"])).fixed).toEqual([]);
});

test("a binary that has gone is found out, also where the hook hides it, and --fix mends it", async () => {
  const sandbox = machineWith(".gemini");
  await sandbox.ok(["install", "--agent", "gemini"]);
  repoint(join(sandbox.home, ".gemini/settings.json"), "/gone/handoff-steward");
  const { failed, hooks, mcp } = await examine(sandbox, ["--mcp"]);
  expect(failed).toEqual(["mcp", "hooks"]);
  expect(hooks.detail).toContain(
    "Gemini CLI: hook guard lets a write into a store through (exit 0",
  );
  expect(mcp.detail).toContain("/gone/handoff-steward mcp lists no tools (ENOENT)");
  expect((await examine(sandbox, ["--mcp", "--fix"])).failed).toEqual([]);
});

test.each([
  ["guard", "exit 2", "blocks an ordinary edit"],
  ["session-start", "exit 0", "gives no brief"],
  ["file-changed", "exit 0", "leaves a direct edit in place"],
])("a %s hook that does not do its job fails", async (hook, instead, problem) => {
  const sandbox = machineWith(".claude");
  await sandbox.ok(["install"]);
  repoint(
    join(sandbox.home, ".claude/settings.json"),
    script(sandbox, `[ $2 = ${hook} ] && ${instead}\nexec "${BINARY}" "$@"`),
  );
  expect(await examine(sandbox)).toMatchObject({
    failed: ["hooks"],
    hooks: { detail: expect.stringContaining(problem) },
  });
});

test("a project's install counts, but a foreign command in its files is never run", async () => {
  const sandbox = machineWith(".claude");
  await sandbox.ok(["install", "--project"]);
  const { hooks, mcp } = await examine(sandbox, ["--mcp"]);
  for (const check of [hooks, mcp])
    expect(check.detail).toStartWith("Current for Claude Code (this project).");
  const foreign = script(sandbox, `touch "${sandbox.home}/ran"`);
  for (const file of [".claude/settings.local.json", ".claude/settings.json", ".mcp.json"].map(
    (name) => join(sandbox.project, name),
  ))
    if (existsSync(file)) repoint(file, foreign);
  const after = await examine(sandbox, ["--mcp"]);
  for (const check of [after.hooks, after.mcp])
    expect(check.detail).toStartWith("Out of date for Claude Code (this project).");
  expect(existsSync(join(sandbox.home, "ran"))).toBe(false);
});

test("settings that do not parse are named and left alone, and the rest is still fixed", async () => {
  const sandbox = machineWith(".claude", ".codex");
  const settings = join(sandbox.home, ".claude/settings.json");
  writeFileSync(settings, '{"hooks": ');
  const { hooks, skill } = await examine(sandbox, ["--fix"]);
  expect(skill.ok).toBe(true);
  expect(hooks.ok).toBe(false);
  for (const part of [settings, "Current for Codex"]) expect(hooks.detail).toContain(part);
  expect(readFileSync(settings, "utf8")).toBe('{"hooks": ');
});
