/** The hooks as hosts run them: the compiled binary, with a payload on standard input. */
import { describe, expect, test } from "bun:test";
import { readdirSync, readFileSync, readlinkSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { REPOSITORY, Sandbox } from "../support/sandbox.ts";
import { EXPECTED } from "./expected-hosts.ts";
import { binaryAt } from "./home.ts";

const DOC = ".handoff/demo/handoff.md";
const SILENT = { code: 0, stdout: "", stderr: "" };
const withStore = () => Sandbox.withStore({ HANDOFF_AUTHOR: undefined });
const contextOf = ({ json }) => json.hookSpecificOutput.additionalContext;
const write = (file_path, more = {}) => ({
  tool_name: "Write",
  tool_input: { file_path },
  ...more,
});

function hook(sandbox, words, payload, options = {}) {
  const input = typeof payload === "string" ? payload : JSON.stringify(payload);
  return sandbox.run(["hook", ...words.split(" ")], { input, ...options });
}

function recorded(host, sandbox) {
  const text = readFileSync(
    join(REPOSITORY, "tests/fixtures/hook-payloads", `${host}.jsonl`),
    "utf8",
  );
  return text.replaceAll("/home/user/project", sandbox.project).trim().split("\n");
}

/** A direct edit that adds a note. */
function slipIn(sandbox, text) {
  const document = JSON.parse(sandbox.read(".handoff/demo/canonical.json"));
  sandbox.write(
    ".handoff/demo/canonical.json",
    JSON.stringify({ ...document, notes: [...document.notes, { text }] }),
  );
}

describe("recorded payloads", () => {
  test.each([
    ["claude", ["brief", "denied", "taken in", "denied", "denied", "brief"]],
    ["codex", ["brief", "denied", "taken in", "denied"]],
    ["gemini", ["brief", "denied", "denied"]],
  ])(
    "%s: each passes as it is, and has its effect when aimed at the store",
    async (host, wanted) => {
      const sandbox = await withStore();
      sandbox.write("sub/keep", "");
      const effects = [];
      for (const line of recorded(host, sandbox)) {
        const { hook_event_name: event, tool_name } = JSON.parse(line);
        const name = !tool_name
          ? "session-start"
          : event === "PostToolUse"
            ? "file-changed"
            : "guard";
        const run = (input) =>
          hook(sandbox, `${name} --agent ${host}`, input, { cwd: sandbox.home });
        if (!tool_name) {
          const { json } = await run(line);
          expect(json).toEqual({
            hookSpecificOutput: {
              hookEventName: event,
              additionalContext: expect.stringContaining(`\`${host}:ID\``),
            },
          });
          effects.push("brief");
          continue;
        }
        expect(await run(line)).toEqual(SILENT);
        if (name === "file-changed") slipIn(sandbox, "From a tool");
        const aimed = await run(
          line
            .replaceAll("ok.md", ".handoff/demo/canonical.json")
            .replace(/\| xargs|> b\.md/, `> ${host === "claude" ? "" : "../"}${DOC}`),
        );
        if (aimed.code === 2 && aimed.stdout === "") effects.push("denied");
        else if (contextOf(aimed).includes("sent through the gate")) effects.push("taken in");
      }
      expect(effects).toEqual(wanted);
      expect((await sandbox.ok(["show"])).notes).toHaveLength(wanted.includes("taken in") ? 1 : 0);
    },
  );

  /** The module as the installer writes it, with a binary that can be taken away. */
  async function installed(host) {
    const sandbox = await withStore();
    const { binary, run } = binaryAt(sandbox, `a "b's" $c 工具/handoff-steward`);
    const [{ path }] = run("install-hooks", "--agent", host).items;
    /** Runs code against the module in a process of its own, with the sandbox's environment. */
    const drive = async (code) => {
      const script = sandbox.write(
        "../drive.mjs",
        `import * as module from ${JSON.stringify(path)};\nconst results = [];\n${code}\nconsole.log(JSON.stringify(results));`,
      );
      const child = Bun.spawn([process.execPath, script], {
        cwd: sandbox.home,
        env: sandbox.env,
        stderr: "inherit",
      });
      return await new Response(child.stdout).json();
    };
    return { sandbox, binary, drive };
  }

  test("pi: the module briefs once and after a compaction, blocks, reconciles, and never throws", async () => {
    const { sandbox, binary, drive } = await installed("pi");
    const [call] = recorded("pi", sandbox);
    const code = `
      const on = {};
      module.default({ on: (name, handler) => (on[name] = handler), sendMessage: (message) => results.push(message) });
      const context = { cwd: ${JSON.stringify(sandbox.project)}, sessionManager: { getSessionId: () => "ID" } };
      results.push(await on.tool_call(${call}, context), await on.tool_call(${call.replace("ok.md", DOC)}, context));
      results.push(await on.before_agent_start({}, context), await on.before_agent_start({}, context));
      await on.session_compact({}, context);
      results.push(await on.tool_result({ toolName: "bash", input: { command: "make" }, content: ["output"] }, context));`;
    slipIn(sandbox, "From a script");
    const brief = {
      customType: "handoff-steward",
      content: expect.stringContaining("`pi:ID`"),
      display: false,
    };
    const notice = {
      content: ["output", { type: "text", text: expect.stringContaining("sent through the gate") }],
    };
    expect(await drive(code)).toEqual([
      null,
      { block: true, reason: expect.stringContaining("submit_proposal") },
      { message: brief },
      null,
      brief,
      notice,
    ]);
    rmSync(binary);
    expect(await drive(code)).toEqual([null, null, null, null, null]);
  });

  test("opencode: the module keeps a session's brief until a compaction, and throws only to deny", async () => {
    const { sandbox, binary, drive } = await installed("opencode");
    const [input, output] = recorded("opencode", sandbox);
    const code = `
      const on = await module.HandoffSteward({ directory: ${JSON.stringify(sandbox.project)} });
      const before = (output) => on["tool.execute.before"](${input}, output).catch((error) => error.message);
      results.push(await before(${output}), await before(${output.replace("ok.md", DOC)}));
      const system = [];
      const transform = () => on["experimental.chat.system.transform"]({ sessionID: "ID" }, { system });
      const result = { output: "output" };
      await transform();
      await on["tool.execute.after"]({ tool: "bash", sessionID: "ID", args: { command: "make" } }, result);
      await transform();
      await on.event({ event: { type: "session.compacted", properties: { sessionID: "ID" } } });
      await transform();
      results.push(result.output, system.map((text) => /version (\\d+)[^]*opencode:ID/.exec(text)[1]));`;
    slipIn(sandbox, "From a script");
    expect(await drive(code)).toEqual([
      null,
      expect.stringContaining("submit_proposal"),
      expect.stringMatching(/^output\n\n.*gate/),
      ["0", "0", "1"],
    ]);
    rmSync(binary);
    expect(await drive(code)).toEqual([null, null, "output", []]);
  });

  /** Code for `drive`, in which somebody else decides something. */
  const deciding = (sandbox, binary) => `
    const decide = (text) => Bun.spawnSync([${JSON.stringify(binary)}, "add", "decisions", text], { cwd: ${JSON.stringify(sandbox.project)} });`;

  test("pi: news comes after a tool that reads, and with a prompt", async () => {
    const { sandbox, binary, drive } = await installed("pi");
    const code = `${deciding(sandbox, binary)}
      const on = {};
      module.default({ on: (name, handler) => (on[name] = handler) });
      const context = { cwd: ${JSON.stringify(sandbox.project)}, sessionManager: { getSessionId: () => "ID" } };
      await on.before_agent_start({}, context);
      decide("Frames are AVIF");
      results.push((await on.tool_result({ toolName: "read", input: {}, content: [] }, context)).content[0].text);
      decide("Invoices go out monthly");
      results.push((await on.before_agent_start({}, context)).message.content);`;
    const told = (await drive(code)).map((text) => text.match(/D-\d/g));
    expect(told).toEqual([["D-1"], ["D-2"]]);
  });

  test("opencode: news comes after an MCP tool, with a prompt, and stays on a tool that threw", async () => {
    const { sandbox, binary, drive } = await installed("opencode");
    const code = `${deciding(sandbox, binary)}
      const on = await module.HandoffSteward({ directory: ${JSON.stringify(sandbox.project)} });
      await on["experimental.chat.system.transform"]({ sessionID: "ID" }, { system: [] });
      decide("Frames are AVIF");
      const [content, parts] = [[], [{ type: "text", text: "Go on" }]];
      await on["tool.execute.after"]({ tool: "docs_find", sessionID: "ID", args: {} }, { content });
      decide("Invoices go out monthly");
      await on["chat.message"]({ sessionID: "ID" }, { parts });
      decide("Search uses trigrams");
      results.push(content[0].text, parts[0].text);
      for (const later of [[], [{ parts: [] }]]) {
        const state = { status: "error", input: {}, error: "No such file" };
        const messages = [{ parts: [{ id: "p1", tool: "read", sessionID: "ID", state }] }, ...later];
        await on["experimental.chat.messages.transform"]({}, { messages });
        results.push(state.error);
      }`;
    const told = (await drive(code)).map((text) => text.match(/D-\d/g));
    expect(told).toEqual([["D-1"], ["D-2"], ["D-3"], ["D-3"]]);
  });
});

describe("guard", () => {
  test("no bad payload or usage blocks an edit", async () => {
    const sandbox = await withStore();
    const odd = [
      "",
      "not json",
      "null",
      "[1]",
      '{"tool_name":7,"tool_input":null}',
      `{"tool_name":"Bash","tool_input":{"command":"echo \${} > a"}}`,
    ];
    for (const input of odd)
      expect(await hook(sandbox, "guard", input)).toMatchObject({ code: 0, stdout: "" });
    for (const words of ["gaurd", "guard --nonsense", "guard --agent emacs", "guard --agent"]) {
      expect(await hook(sandbox, words, write("a.md"))).toMatchObject({ code: 0, stdout: "" });
    }
    expect((await hook(sandbox, "guard --agent agy", "not json")).json).toEqual({
      decision: "ask",
    });
    expect((await hook(sandbox, "guard --agent agy", write("a.md"))).json).toEqual({
      decision: "ask",
    });
  });

  test("Copilot, running Claude Code's hooks with Claude Code's payload, reads why", async () => {
    const sandbox = await withStore();
    const env = { COPILOT_PROJECT_DIR: sandbox.project };
    const denied = await hook(sandbox, "guard --agent claude", write(DOC, { session_id: "s" }), {
      env,
    });
    expect(denied.code).toBe(0);
    expect(denied.json.permissionDecisionReason).toContain("--as 'copilot:s'");
  });

  test.each([1, 90, 240])("Grok's denial holds a whole command, %d letters deep", async (depth) => {
    const sandbox = new Sandbox({ HANDOFF_AUTHOR: undefined });
    const cwd = join(sandbox.write(`${"p".repeat(depth)}/keep`, ""), "..");
    await sandbox.ok(["init", "--goal-id", "demo", "--goal", "Ship"], { cwd });
    const sessionId = crypto.randomUUID();
    const payload = EXPECTED.grok.payload("", "search_replace", { file_path: DOC }, cwd);
    const { stderr } = await hook(sandbox, "guard --agent grok", { ...payload, sessionId });
    expect(stderr.length).toBeLessThanOrEqual(256);
    const [, flags] = /add SECTION "TEXT" (--root \S+ --as '[^']+')/.exec(stderr);
    await sandbox.ok(["add", "notes", "Whole", ...flags.replaceAll("'", "").split(" ")], { cwd });
    expect((await sandbox.ok(["show"], { cwd })).notes).toMatchObject([
      { author_ref: `grok:${sessionId}` },
    ]);
  });

  test("a payload with a byte-order mark, or large and slow to come, is read whole", async () => {
    const sandbox = await withStore();
    const { child, finished } = sandbox.start(["hook", "guard"], { interactive: true });
    const input = `\ufeff${JSON.stringify({ padding: "字".repeat(1 << 20), ...write(DOC) })}\r\n`;
    child.stdin.write(input.slice(0, 100));
    await Bun.sleep(200);
    child.stdin.end(input.slice(100));
    expect((await finished).code).toBe(2);
    expect((await sandbox.run(["--as", "x", "hook", "guard"], { input })).code).toBe(2);
  });

  test("an open handoff keeps the sender and its subagents from a transferred file, also in a linked worktree", async () => {
    const sandbox = await withStore();
    sandbox.git(["init"]);
    sandbox.write("a.ts", "one");
    sandbox.git(["add", "a.ts"]);
    sandbox.git(["commit", "-m", "Start"]);
    const cwd = join(sandbox.folder, "linked");
    sandbox.git(["worktree", "add", cwd]);
    const create = [
      "handoff",
      "create",
      "--writable",
      "a.ts",
      "--next",
      "Finish a.ts",
      "--check",
      "test -f a.ts",
    ];
    await sandbox.ok([...create, "--mode", "1", "--write-authorized", "yes", "--as", "claude:s1"], {
      cwd,
    });
    const attempt = (file, who) =>
      hook(sandbox, "guard --agent claude", write(file, { cwd, ...who }));
    for (const who of [{ session_id: "s1" }, { session_id: "s1", agent_id: "sub" }]) {
      expect(await attempt("a.ts", who)).toMatchObject({
        code: 2,
        stderr: expect.stringContaining("handoff close"),
      });
    }
    expect(await attempt("a.ts", { session_id: "s2" })).toEqual(SILENT);
    expect(await attempt("b.ts", { session_id: "s1" })).toEqual(SILENT);
  });
});

describe("session-start", () => {
  test("is silent with no store, lists several goals, and blocks nothing when the store is damaged", async () => {
    const sandbox = new Sandbox();
    for (const name of ["session-start", "file-changed"])
      expect(await hook(sandbox, name, {})).toEqual(SILENT);
    await sandbox.init();
    await sandbox.ok(["init", "--goal-id", "second", "--goal", "Another"]);
    rmSync(join(sandbox.project, ".handoff/.use"), { recursive: true });
    expect(contextOf(await hook(sandbox, "session-start", {}))).toMatch(/demo.*second/s);
    writeFileSync(join(sandbox.root, "steward.db"), "Not a database, by a long way");
    const damaged = await hook(sandbox, "session-start --root .handoff/demo", {});
    expect(damaged).toMatchObject({ code: 0, stderr: expect.stringContaining("verify --repair") });
  });

  test("a subagent gets an author_ref of its own, also under HANDOFF_AUTHOR", async () => {
    const sandbox = await withStore();
    const payload = { session_id: "s1", agent_id: "a7", hook_event_name: "SubagentStart" };
    const outcome = await hook(sandbox, "session-start --agent claude", payload);
    expect(outcome.json.hookSpecificOutput.hookEventName).toBe("SubagentStart");
    expect(contextOf(outcome)).toContain("`claude:s1:a7`");
    expect(
      contextOf(
        await hook(sandbox, "session-start", payload, { env: { HANDOFF_AUTHOR: "worker" } }),
      ),
    ).toContain("`worker:a7`");
  });

  test("Kimi is briefed with its first prompt, and again only after a compaction", async () => {
    const sandbox = await withStore();
    const briefed = [];
    for (const event of [
      "SessionStart",
      "UserPromptSubmit",
      "UserPromptSubmit",
      "PostCompact",
      "UserPromptSubmit",
    ]) {
      const { stdout } = await hook(sandbox, "session-start --agent kimi", {
        session_id: "../s1",
        hook_event_name: event,
      });
      briefed.push(stdout.startsWith("# Handoff brief"));
    }
    expect(briefed).toEqual([false, true, false, false, true]);
  });

  test("a host that runs Claude Code's hooks is answered in its own dialect, and briefed once", async () => {
    const sandbox = await withStore();
    const payload = (host, ...call) =>
      EXPECTED[host].payload("sessionStart", ...call, sandbox.project);
    const start = (host) =>
      hook(sandbox, "session-start --agent claude", payload(host, undefined, undefined));
    expect((await start("cursor")).json.additional_context).toContain("`cursor:s1`");
    expect(await start("grok")).toEqual(SILENT);
    await sandbox.ok(["install-hooks", "--agent", "cursor"]);
    expect(await start("cursor")).toEqual(SILENT);
    expect(
      await hook(
        sandbox,
        "guard --agent claude",
        payload("cursor", "Write", { file_path: "a.md" }),
      ),
    ).toEqual(SILENT);
  });
});

describe("file-changed", () => {
  test("takes in an edit that Cursor reports, and leaves it alone after an edit of another file", async () => {
    const sandbox = await withStore();
    slipIn(sandbox, "From the editor");
    const edited = (file) => ({
      cursor_version: "3",
      hook_event_name: "afterFileEdit",
      file_path: join(sandbox.project, file),
      edits: [],
    });
    const notes = async () =>
      (await sandbox.ok(["show"])).notes.map(({ text, author_ref }) => `${author_ref}: ${text}`);
    expect(await hook(sandbox, "file-changed", edited("a.ts"), { cwd: sandbox.home })).toEqual(
      SILENT,
    );
    expect(await notes()).toEqual([]);
    expect(
      await hook(sandbox, "file-changed", edited(".handoff/demo/canonical.json"), {
        cwd: sandbox.home,
      }),
    ).toEqual(SILENT);
    expect(await notes()).toEqual(["external: From the editor"]);
  });

  test("where a host ignores the denial and runs no later hook, the next write takes the edit in", async () => {
    const sandbox = await withStore();
    slipIn(sandbox, "Patched regardless");
    await sandbox.ok(["add", "notes", "An ordinary write"]);
    expect((await sandbox.ok(["show"])).notes.map(({ text }) => text)).toEqual([
      "Patched regardless",
      "An ordinary write",
    ]);
  });
});

// A listening port needs a process, so this covers both.
test.skipIf(process.platform !== "linux")("200 hook calls leave no process behind", async () => {
  const sandbox = await withStore();
  const carriers = () =>
    readdirSync("/proc").filter((pid) => {
      try {
        return /^\d+$/.test(pid) && readlinkSync(`/proc/${pid}/cwd`) === sandbox.project;
      } catch {
        return false;
      }
    });
  const waiting = sandbox.start(["hook", "guard"], { interactive: true });
  expect(carriers()).toEqual([String(waiting.child.pid)]);
  waiting.child.stdin.end();
  await waiting.finished;
  const calls = [
    ["guard", write("a.md")],
    ["guard", write(DOC)],
    ["session-start", {}],
    ["file-changed", {}],
  ];
  for (let round = 0; round < 50; round++) {
    const outcomes = await Promise.all(
      calls.map(([name, payload]) => hook(sandbox, name, payload)),
    );
    expect(outcomes.map(({ code }) => code)).toEqual([0, 2, 0, 0]);
  }
  expect(carriers()).toEqual([]);
});
