/** The stop hook, after the calls that a host makes to the other hooks while a session works. */
import { describe, expect, test } from "bun:test";
import { execSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { HOSTS } from "../../src/agents/hosts/index.ts";
import { Sandbox } from "../support/sandbox.ts";

const REMINDER = "has recorded nothing";
const TRAILS = ".local/state/handoff-steward/trails";

async function project({ git = true, env = {} } = {}) {
  const sandbox = await Sandbox.withStore({ HANDOFF_AUTHOR: undefined, ...env });
  sandbox.write("old.txt", "Old");
  sandbox.write(".gitignore", "build/\n");
  if (git) for (const words of ["init", "add .", "commit -m Start"]) sandbox.git(words.split(" "));
  return sandbox;
}

function session(sandbox, id, agent = "codex") {
  const hook = (name, payload = {}) =>
    sandbox.run(["hook", name, "--agent", agent], {
      input: JSON.stringify({ session_id: id, cwd: sandbox.project, ...payload }),
    });
  const sh = (command) => execSync(command, { cwd: sandbox.project, env: sandbox.env });
  return {
    hook,
    prompt: () => hook("file-changed"),
    async write(file_path, more = {}) {
      sandbox.write(file_path, `By ${id}`);
      await hook("file-changed", { tool_name: "Write", tool_input: { file_path }, ...more });
    },
    async shell(command, run = () => sh(command)) {
      const call = { tool_name: "Bash", tool_input: { command } };
      await hook("guard", call);
      await run();
      await hook("file-changed", call);
    },
    async mcp(words, as) {
      await sandbox.ok([...words, "--as", as]);
      await hook("file-changed", { tool_name: "mcp__handoff_steward__task", tool_input: {} });
    },
    async stop(payload = {}) {
      const { code, stdout, stderr } = await hook("stop", payload);
      expect([code, stderr]).toEqual([0, ""]);
      return stdout && JSON.parse(stdout).reason;
    },
  };
}

describe.concurrent("the reminder", () => {
  test("comes once, among hooks that race and whatever the repeat flag says", async () => {
    const one = session(await project(), "s1");
    await one.prompt();
    expect(await one.stop()).toBe("");
    await one.write("né $(w).txt");
    expect(await one.stop({ stop_hook_active: true })).toBe("");
    const told = (await Promise.all([one.stop(), one.stop(), one.stop()])).filter(Boolean);
    expect(told).toHaveLength(1);
    expect(told[0]).toContain('changed 1 file ("né $(w).txt")');
    expect(told[0]).toContain("--as 'codex:s1'");
    await one.write("more.txt");
    expect(await one.stop({ stop_hook_active: false })).toBe("");
  });

  test("sees what a script wrote, a removal and a commit, and keeps no command", async () => {
    const sandbox = await project();
    sandbox.write("dirty.txt", "From before");
    const one = session(sandbox, "s1");
    await one.shell("touch kept.txt # hunter2");
    await one.shell("git commit", () => {
      sandbox.git(["add", "kept.txt"]);
      sandbox.git(["commit", "-m", "Keep"]);
    });
    await one.shell("rm old.txt");
    expect(await one.stop()).toContain('changed 2 files ("kept.txt", "old.txt")');
    expect(readFileSync(join(sandbox.home, TRAILS, "s1.jsonl"), "utf8")).not.toContain("hunter2");
  });

  test("spares a session that changed nothing of the project itself", async () => {
    const sandbox = await project();
    sandbox.write("old.txt", "Dirty before");
    const [one, two] = [session(sandbox, "s1"), session(sandbox, "s2")];
    await one.shell("git status 2>&1 | grep 'a|b'", () => sandbox.write("saved.txt", "By hand"));
    await one.shell("npm test", async () => {
      await two.write("theirs.txt");
      await two.shell("touch scripted.txt");
      sandbox.write("build/out.js", "Ignored");
    });
    await one.write("../outside.txt");
    await one.hook("file-changed", { tool_name: "Edit", tool_input: { file_path: "old.txt" } });
    expect(await one.stop()).toBe("");
    expect(await two.stop()).toContain('"theirs.txt"');
  });

  test("leaves a change to another session's command that is still running", async () => {
    const sandbox = await project();
    const [one, two] = [session(sandbox, "s1"), session(sandbox, "s2")];
    await two.shell("make", async () => {
      await one.shell("npm test", () => sandbox.write("made.txt", "By make"));
      expect(await one.stop()).toBe("");
    });
  });

  test("works outside git, and can be turned off", async () => {
    const sandbox = await project({ git: false });
    const one = session(sandbox, "s1");
    await one.shell("echo new > new.txt");
    expect(await sandbox.ok(["config", "set", "remind", "false"])).toMatchObject({ remind: false });
    expect(await one.stop()).toBe("");
    expect((await sandbox.run(["config", "set", "remind", "maybe"])).error.message).toContain(
      "remind",
    );
    await sandbox.ok(["config", "set", "remind", "On"]);
    expect(await one.stop()).toContain('"new.txt"');
  });

  test("names a held task, also one claimed over MCP, to its holder alone", async () => {
    const sandbox = await project();
    const [one, two] = [session(sandbox, "s1"), session(sandbox, "s2")];
    await Promise.all([one.prompt(), two.prompt()]);
    await one.mcp(["task", "add", "Parse the header"], "codex:mcp-a");
    await one.mcp(["task", "claim", "T-1"], "codex:mcp-a");
    expect(await two.stop()).toBe("");
    expect(await one.stop()).toContain("holds T-1");
  });

  test("counts a record by a subagent or under a default name, but not another's", async () => {
    const sandbox = await project();
    const [one, two, three] = ["s1", "s2", "s3"].map((id) => session(sandbox, id));
    await Promise.all([one.write("1.txt"), two.write("2.txt"), three.write("3.txt")]);
    await one.mcp(["journal", "add", "Half done"], "codex:mcp-a");
    await sandbox.ok(["add", "notes", "The header is optional", "--as", "codex:s2:helper"]);
    await sandbox.ok(["journal", "add", "Elsewhere", "--as", "codex:s33"]);
    expect(await Promise.all([one.stop(), two.stop()])).toEqual(["", ""]);
    expect(await three.stop()).toContain(REMINDER);
  });

  test("under a name that sessions share, minds only what this one did", async () => {
    const sandbox = await project({ git: false, env: { HANDOFF_AUTHOR: "worker" } });
    await sandbox.ok(["task", "add", "Parse the header"]);
    await sandbox.ok(["task", "claim", "T-1"]);
    const one = session(sandbox, "s1");
    await one.hook("session-start");
    expect(await one.stop()).toBe("");
    await one.write("new.txt");
    expect(await one.stop()).toContain("--as worker");
  });

  test("is not given where it could not be marked, and old trails are cleared", async () => {
    const sandbox = await project({ git: false });
    await sandbox.ok(["task", "add", "Parse the header", "--as", "lead"]);
    await sandbox.ok(["task", "claim", "T-1", "--as", "codex:s1"]);
    sandbox.write(`../home/${TRAILS}`, "In the way");
    expect(await session(sandbox, "s1").hook("stop")).toMatchObject({ code: 0, stdout: "" });

    sandbox.env.XDG_STATE_HOME = join(sandbox.folder, "state");
    const trails = join(sandbox.folder, "state/handoff-steward/trails");
    await session(sandbox, "old").prompt();
    utimesSync(join(trails, "old.jsonl"), 1, 1);
    await session(sandbox, "s1").prompt();
    expect(readdirSync(trails)).toEqual(["s1.jsonl"]);
    expect(await session(sandbox, "s1").stop()).toContain("holds T-1");
  });

  test("leaves no trail where there is no store", async () => {
    const sandbox = new Sandbox();
    const one = session(sandbox, "s1");
    await one.write("new.txt");
    expect(await one.stop()).toBe("");
    expect(existsSync(join(sandbox.home, TRAILS))).toBe(false);
  });

  const reason = expect.stringContaining(REMINDER);
  const blocks = { code: 0, json: { decision: "block", reason } };
  test.each([
    ["claude", "Stop", blocks],
    ["codex", "Stop", blocks],
    ["gemini", "AfterAgent", blocks],
    ["grok", "Stop", blocks],
    ["copilot", "agentStop", blocks],
    ["cursor", "stop", { code: 0, json: { followup_message: reason } }],
    ["antigravity", "Stop", { code: 0, json: { decision: "continue", reason } }],
    ["kimi", "Stop", { code: 2, stderr: reason }],
  ])("is wired in %s on %s, and spoken in its dialect", async (agent, event, wanted) => {
    expect(HOSTS.find(({ id }) => id === agent).hooks.wires).toContainEqual({
      hook: "stop",
      event,
    });
    const one = session(await project({ git: false }), "s1", agent);
    await one.write("new.txt");
    const ran = await one.hook("stop");
    expect(Object.fromEntries(Object.keys(wanted).map((key) => [key, ran[key]]))).toEqual(wanted);
  });
});
