/** docs/upgrading.md, on a set-up and a store that the binary of release 0.1.0 makes. */
import { expect, test } from "bun:test";
import { copyFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { binaryAt, parsed, put, shell, snapshot } from "../agents/home.ts";
import { connect } from "../support/mcp.ts";
import { RELEASED } from "../support/released.ts";
import { Sandbox, until } from "../support/sandbox.ts";

const CLAUDE = ".claude/settings.json";
const THEIR_HOOK = { matcher: "Edit", hooks: [{ type: "command", command: "prettier --write ." }] };
const USERS_FILES = {
  [CLAUDE]: `${JSON.stringify({ hooks: { PostToolUse: [THEIR_HOOK] } }, null, 2)}\n`,
  ".codex/config.toml": '# Mine\n[mcp_servers.mine]\ncommand = "mine" # Keep\n',
  ".gemini/settings.json": '{\n  // Mine\n  "theme": "dark"\n}\n',
};

/** Release 0.1.0 in use, and `upgrade`, which renames this one over it as install.sh does. */
async function setUpEarlier() {
  const box = new Sandbox();
  const binary = join(box.folder, "handoff-steward");
  copyFileSync(RELEASED.command[0], binary);
  const options = { command: [binary] };
  const ok = (...args: string[]) => box.ok(args, options);
  const run = (...args: string[]) => box.run(args, options);
  const upgrade = () => renameSync(binaryAt(box, "bin/new").binary, binary);
  await ok("init", "--goal-id", "demo", "--goal", "Ship the video pipeline");
  return { box, binary, ok, run, upgrade };
}

test("doctor names what is outdated, install renews it, and uninstall leaves the user's own", async () => {
  const { box, ok, run, upgrade } = await setUpEarlier();
  for (const [path, text] of Object.entries(USERS_FILES)) put(box.home, path, text);
  const before = snapshot(box.home);
  await ok("install");
  const [{ command }] = parsed(box.home, CLAUDE).hooks.PreToolUse[0].hooks;
  upgrade();

  const call = { tool_name: "Write", tool_input: { file_path: join(box.root, "handoff.md") } };
  expect(shell(box, command, call).code).toBe(2);
  const outdated = async () =>
    (await run("doctor")).json.checks
      .filter(({ detail }) => detail.includes("Out of date"))
      .map(({ name }) => name);
  expect(await outdated()).toEqual(["skill", "mcp", "hooks"]);
  await ok("install");
  expect(await outdated()).toEqual([]);
  for (const groups of Object.values(parsed(box.home, CLAUDE).hooks))
    expect(JSON.stringify(groups).match(/handoff-steward hook/g)).toHaveLength(1);

  await ok("uninstall");
  expect(snapshot(box.home)).toEqual(before);
});

test("the store is whole, and the processes left running stop at its first write", async () => {
  const { box, binary, ok, run, upgrade } = await setUpEarlier();
  await ok("add", "decisions", "State storage uses PostgreSQL");
  await run("add", "decisions", "Use MongoDB for state", "--as", "codex");
  await ok("task", "add", "Write the API");
  await ok("import", box.write("NOTES.md", "## Next steps\n\n- Write the tests\n"));
  await ok("handoff", "create", "--writable", "NOTES.md", "--next", "Go on", "--check", "true");
  await using server = await connect(box, { command: [binary, "mcp"] });
  const watchdog = box.start(["watch", "--interval", "1"], { command: [binary] });
  const propose = (text: string) => ({ section: "notes", content: { text } });
  const lists = async () => [await ok("task", "list"), await ok("handoff", "list")];
  const earlier = await lists();
  upgrade();

  await server.call("submit_proposal", propose("Lunch is at noon"));
  const log = (await run("export")).stdout;
  const { next_actions, notes } = await ok("show");
  await ok("resolve", "E-1", "--accept", "--supersede", "D-1", "--by", "Ana");
  expect((await run("export")).stdout).toStartWith(log);
  expect(await lists()).toMatchObject(earlier);
  expect(await ok("show")).toMatchObject({ next_actions, notes });
  expect([next_actions.length, notes.length]).toEqual([1, 1]);
  expect(box.read(".handoff/demo/handoff.md")).toMatch(/MongoDB.*Write the tests.*Lunch/s);

  expect((await server.error("submit_proposal", propose("Too late"))).code).toBe("newer_format");
  await until(() => watchdog.output.stdout.includes("newer_format"), "the watchdog's refusal");
  watchdog.child.kill();
  await watchdog.finished;
  expect((await ok("verify")).ok).toBe(true);
});
