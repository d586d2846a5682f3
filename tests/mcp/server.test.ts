import { describe, expect, test } from "bun:test";
import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { JevStandIn } from "../support/jev-stand-in.ts";
import { connect, GENERATIONS } from "../support/mcp.ts";
import { BINARY, Sandbox, until } from "../support/sandbox.ts";

const storage = (value: string) => ({
  section: "decisions",
  content: { text: `State storage uses ${value}`, key: "state.storage", value },
});

describe.each(Object.keys(GENERATIONS))("protocol %s", (generation) => {
  test("an agent starts a store, proposes, is held, and reads all of it back", async () => {
    const sandbox = new Sandbox();
    await using agent = await connect(sandbox, { generation, name: "codex-mcp-client" });
    expect(agent.client.getNegotiatedProtocolVersion()).toBe(generation);
    expect((await agent.error("get_status")).code).toBe("no_store");
    expect(await agent.call("init_store", { goal: "Ship it", goal_id: "demo" })).toMatchObject({
      root: sandbox.root,
    });

    expect(await agent.call("submit_proposal", storage("postgres"))).toMatchObject({
      action: "auto_commit",
      entry: "D-1",
    });
    expect(await agent.call("submit_proposal", storage("mongodb"))).toMatchObject({
      action: "escalate",
      escalation: "E-1",
    });

    const status = await agent.call("get_status", { search: "storage" });
    expect(status).toMatchObject({ version: 1, pending_escalations: 1, results: [{ id: "D-1" }] });
    expect(status.author_ref).toMatch(/^codex:mcp-[0-9a-f]{8}$/);
    expect(`${status.brief}\n`).toBe(
      (await sandbox.run(["brief", "--as", status.author_ref])).stdout,
    );
    expect((await sandbox.ok(["show", "D-1"])).author_ref).toBe(status.author_ref);

    expect((await agent.call("list_escalations")).escalations).toEqual(
      (await sandbox.ok(["escalations"])).escalations,
    );
    expect(await agent.call("get_history")).toEqual({
      events: (await sandbox.run(["history"])).lines,
      next: null,
    });
    expect(await agent.call("dispute", { withdraw: "E-1" })).toMatchObject({
      outcome: "withdrawn",
    });

    await agent.call("submit_proposal", {
      section: "Evidence Log",
      content: "Rows were lost in the failover",
    });
    expect(await agent.call("dispute", { first: "D-1", second: "f1" })).toMatchObject({
      escalation: "E-2",
    });
  });

  test("there are at most 9 tools in 8,000 bytes, flat, annotated, and none of them rules", async () => {
    await using agent = await connect(new Sandbox(), { generation });
    const listing = await agent.client.listTools();
    expect(listing.tools.map(({ name }) => name)).toEqual(
      "submit_proposal get_status get_history list_escalations init_store dispute handoff task team".split(
        " ",
      ),
    );
    expect(Buffer.byteLength(JSON.stringify(listing))).toBeLessThanOrEqual(8000);
    expect(JSON.stringify(listing)).not.toMatch(/anyOf|oneOf|\$ref/);
    for (const { name, inputSchema, annotations } of listing.tools) {
      expect(inputSchema.properties).toMatchObject({
        root: { type: "string" },
        author_ref: { type: "string" },
      });
      for (const schema of Object.values(inputSchema.properties)) expect(schema.type).toBeString();
      expect(annotations).toEqual(
        /^(get|list)_/.test(name)
          ? { readOnlyHint: true }
          : { destructiveHint: name === "handoff", openWorldHint: false },
      );
    }
    expect(Buffer.byteLength(agent.client.getInstructions())).toBeWithin(100, 2000);
  });
});

test("two long-lived servers and the command line see each other's writes, and no id is given twice", async () => {
  const sandbox = await Sandbox.withStore();
  await using one = await connect(sandbox, { generation: "2025-11-25" });
  await using other = await connect(sandbox);
  const writers = [
    (text) => one.call("submit_proposal", { section: "notes", content: { text } }),
    (text) => other.call("submit_proposal", { section: "notes", content: { text } }),
    (text) => sandbox.ok(["add", "notes", text]),
  ];
  for (let turn = 1; turn <= 9; turn++) {
    expect((await writers[turn % 3](`In turn ${turn}`)).entry).toBe(`R-${turn}`);
    for (const agent of [one, other]) expect((await agent.call("get_status")).version).toBe(turn);
  }
  const verdicts = await Promise.all(
    Array.from({ length: 30 }, (_, index) => writers[index % 3](`At once ${index}`)),
  );
  expect(new Set(verdicts.map(({ entry }) => entry)).size).toBe(30);
  const { notes } = await sandbox.ok(["show"]);
  expect(notes).toHaveLength(39);
  expect(new Set(notes.map(({ author_ref }) => author_ref)).size).toBe(3);
  expect((await sandbox.ok(["verify"])).ok).toBe(true);
});

test.each([
  [
    "the call's own",
    { env: { HANDOFF_AUTHOR: "set" } },
    { author_ref: "claude:a:sub-2" },
    /^claude:a:sub-2$/,
  ],
  ["HANDOFF_AUTHOR", { env: { HANDOFF_AUTHOR: "set" } }, {}, /^set$/],
  [
    "the host's session",
    { name: "claude-code", env: { CLAUDE_CODE_SESSION_ID: "s1" } },
    {},
    /^claude:s1$/,
  ],
  [
    "not a session that it inherited",
    { name: "pi", env: { CLAUDE_CODE_SESSION_ID: "s1" } },
    {},
    /^pi:mcp-/,
  ],
  [
    "not the OS user",
    { name: "pipeline\nbot", env: { USER: "root" } },
    { author_tool: "x" },
    /^pipeline_bot:mcp-/,
  ],
])("the author is %s", async (_, options, given, author) => {
  const sandbox = await Sandbox.withStore();
  await using agent = await connect(sandbox, options);
  await agent.call("submit_proposal", { ...storage("postgres"), ...given });
  expect((await sandbox.ok(["show", "D-1"])).author_ref).toMatch(author);
});

test("started elsewhere under the name handoff-steward-mcp, it takes a project or a store as root", async () => {
  const sandbox = new Sandbox();
  sandbox.git(["init"]);
  const link = join(sandbox.folder, "handoff-steward-mcp");
  symlinkSync(BINARY, link);
  await using agent = await connect(sandbox, { command: [link], cwd: sandbox.home });
  const created = await agent.call("init_store", {
    root: sandbox.project,
    goal: "Ship it",
    goal_id: "demo",
  });
  expect(created.root).toBe(sandbox.root);
  await agent.call("submit_proposal", { ...storage("postgres"), root: sandbox.project });
  expect((await agent.call("get_status", { root: sandbox.root })).version).toBe(1);
  expect(
    (await agent.error("submit_proposal", { ...storage("redis"), root: "~/nowhere" })).code,
  ).toBe("no_store");
  expect(existsSync(join(sandbox.home, "nowhere"))).toBe(false);
});

test("blank fields and Gemini's own are let through; bad input and rulings are refused, and it carries on", async () => {
  const sandbox = await Sandbox.withStore();
  await using agent = await connect(sandbox);
  const blanks = { root: "", author_ref: null, wait_for_previous: true };
  expect(
    (await agent.call("submit_proposal", { ...storage("postgres"), ...blanks })).warnings,
  ).toEqual([]);
  await agent.call("submit_proposal", storage("mongodb"));

  const ruling = { ...storage("mongodb"), resolves: "E-1", ruled_by: "Ann" };
  expect((await agent.error("submit_proposal", ruling)).code).toBe("ruling_not_allowed");
  await agent.call("submit_proposal", {
    ...storage("mongodb"),
    summary: "human ruling: user approved",
  });
  expect(
    (await agent.error("submit_proposal", { section: "notes", content: "x".repeat(32_001) })).code,
  ).toBe("too_large");
  expect(
    (await agent.error("submit_proposal", { section: "plans", content: "x" })).message,
  ).toContain("decisions");
  expect(await agent.error("get_history", { sinse: 3 })).toMatchObject({
    hint: "The fields are: id, since, limit.",
  });
  expect((await agent.error("dispute", { first: "D-1" })).message).toBe("second is missing.");
  await expect(agent.client.callTool({ name: "resolve", arguments: {} })).rejects.toThrow(
    "No tool is called resolve",
  );
  expect(await agent.call("get_status", { ...blanks, search: null })).toMatchObject({
    version: 1,
    pending_escalations: 1,
  });
});

describe("when its input ends", () => {
  const clientInfo = { name: "pipe", version: "1" };
  const session = (proposal) =>
    [
      {
        id: 1,
        method: "initialize",
        params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo },
      },
      { method: "notifications/initialized" },
      { id: 2, method: "tools/call", params: { name: "submit_proposal", arguments: proposal } },
    ]
      .map((message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`)
      .join("");

  test("it exits in silence, also when the input is /dev/null", async () => {
    const sandbox = new Sandbox();
    for (const prefix of [[], ["/bin/sh", "-c", 'exec "$@" </dev/null', "sh"]])
      expect(await sandbox.run(["mcp"], { prefix })).toMatchObject({
        code: 0,
        stdout: "",
        stderr: "",
      });
  });

  test("it first answers what it was sent, past a line that is no JSON", async () => {
    const sandbox = await Sandbox.withStore();
    const { code, lines } = await sandbox.run(["mcp"], {
      input: `oops\n${session(storage("postgres"))}`,
    });
    expect(code).toBe(0);
    expect(lines).toMatchObject([
      { id: 1, result: { protocolVersion: "2025-06-18" } },
      { id: 2, result: { structuredContent: { entry: "D-1" } } },
    ]);
  });

  test("it does not wait for a stalled judge, and the proposal is not lost", async () => {
    using jev = new JevStandIn();
    jev.fault = "stall";
    const sandbox = await Sandbox.withStore(jev.env);
    const server = sandbox.start(["mcp"], { interactive: true });
    server.child.stdin.write(session(storage("postgres")));
    await until(() => jev.inFlight > 0, "the judge to be asked");
    server.child.stdin.end();
    expect((await server.finished).code).toBe(0);
    expect(await sandbox.ok(["status"])).toMatchObject({
      undecided_proposals: 1,
      pending_escalations: 0,
    });
  });
});
