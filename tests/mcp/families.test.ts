import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { operationsOf } from "../../src/catalog/commands.ts";
import { connect } from "../support/mcp.ts";
import { Sandbox } from "../support/sandbox.ts";

async function repository() {
  const sandbox = await Sandbox.withStore();
  sandbox.git(["init"]);
  sandbox.write("src/worker.ts", "first\n");
  sandbox.git(["add", "."]);
  sandbox.git(["commit", "-m", "Start"]);
  return sandbox;
}

test("every command offered over MCP is an action, whose required fields are listed and whose others are explained", async () => {
  await using agent = await connect(new Sandbox());
  const { tools } = await agent.client.listTools();
  for (const word of ["handoff", "task", "dispatch", "inbox", "journal"]) {
    const { name: tool, inputSchema } = tools.find(({ name }) => name === word) ?? tools.at(-1);
    for (const { name, input } of await operationsOf(word, "mcp")) {
      const action = tool === word ? name.split(" ")[1] : name.replace(" ", "_");
      expect(inputSchema.properties.action.enum).toContain(action);
      const { fields, required } = await agent.call(tool, { action, help: true });
      expect(Object.keys(inputSchema.properties)).toEqual(expect.arrayContaining(required));
      expect(Object.keys(input.shape).filter((field) => !fields[field])).toBeOneOf([
        [],
        ["check"],
        ["encoding"],
      ]);
    }
  }
});

test("one call hands work off from a server started elsewhere, and another agent takes it over", async () => {
  const sandbox = await repository();
  sandbox.write("src/worker.ts", "second\n");
  await using sender = await connect(sandbox, { name: "claude-code", cwd: sandbox.home });
  await using receiver = await connect(sandbox, { name: "codex-mcp-client" });
  const request = {
    action: "create",
    root: sandbox.project,
    next: "Handle retries",
    check: "touch ran",
  };
  const others = { target: "", despite_drift: false, evidence: [], summary: null };
  const unlisted = { lane: "worker", completed: ["It starts :: src/worker.ts :: run:touch ran"] };
  const created = await sender.call("handoff", {
    ...request,
    ...others,
    ...unlisted,
    writable_dirty: true,
  });
  expect(created).toMatchObject({
    id: "H-1",
    stop_writing: ["src/worker.ts"],
    check: { status: "not_run" },
  });
  expect(created.prompt).toContain("Handle retries");
  expect((await receiver.call("get_status")).brief).toMatch(
    /## Open handoffs\n- H-1 from `claude:mcp-/,
  );

  const taking = { action: "accept", target: "H-1" };
  expect((await receiver.error("handoff", { ...taking, run_check: true })).message).toContain(
    "run_check",
  );
  expect(await receiver.call("handoff", taking)).toMatchObject({
    accepted: true,
    writable: ["src/worker.ts"],
  });
  await receiver.error("handoff", { ...taking, author_ref: "gemini" });
  expect((await receiver.call("handoff", { action: "close", target: "H-1" })).outcome).toBe("done");
  for (const folder of [sandbox.project, sandbox.home])
    expect(existsSync(join(folder, "ran"))).toBe(false);
});

test("two agents share tasks and a dispatch, and no command is run for them", async () => {
  const sandbox = await repository();
  await using lead = await connect(sandbox, { name: "claude-code" });
  await using helper = await connect(sandbox, { name: "codex-mcp-client" });
  await lead.call("task", { action: "add", title: "Write the worker", assign: "codex" });
  const { id, claim } = await helper.call("task", { action: "claim" });
  expect((await lead.error("task", { action: "claim", id })).message).toContain("codex:mcp-");
  expect((await helper.call("get_status")).brief).toMatch(/## Your task\n- T-1 /);
  expect((await helper.error("task", { action: "done", id, check: ["touch ran"] })).code).toBe(
    "not_offered",
  );
  expect(
    (await helper.call("task", { action: "done", id, claim, wrote: ["src/worker.ts"] })).status,
  ).toBe("done");

  const packet = {
    to: "codex",
    context: "It stalls",
    task: "Find why",
    boundaries: "Read only",
    return_format: "A line",
  };
  const dispatch = await lead.call("team", { action: "dispatch_create", ...packet });
  await helper.call("team", {
    action: "dispatch_return",
    id: dispatch.id,
    nonce: dispatch.nonce,
    result: "A leak",
  });
  expect((await lead.call("team", { action: "inbox_read" })).messages).toMatchObject([
    { kind: "return", text: "A leak" },
  ]);
  expect((await lead.call("team", { action: "dispatch_close", id: dispatch.id })).state).toBe(
    "closed",
  );
  expect((await lead.error("task", { action: "finish" })).message).toContain(
    "must be one of add, update",
  );
  expect(existsSync(join(sandbox.project, "ran"))).toBe(false);
});

test("long messages come a few at a time, none is marked read unseen, and a cut one can be read whole", async () => {
  const sandbox = await Sandbox.withStore();
  await using agent = await connect(sandbox, { name: "codex" });
  const texts = [
    ...Array.from({ length: 7 }, (_, index) => `${index}`.repeat(5000)),
    "长".repeat(30_000),
  ];
  for (const text of texts) await agent.call("team", { action: "inbox_send", to: "codex", text });

  const listed = [await agent.call("team", { action: "inbox_list" })];
  while (listed.at(-1).next)
    listed.push(await agent.call("team", { action: "inbox_list", after: listed.at(-1).next }));
  expect(listed.flatMap(({ messages }) => messages)).toHaveLength(8);

  const read = [await agent.call("team", { action: "inbox_read" })];
  while (read.at(-1).unread > 0) read.push(await agent.call("team", { action: "inbox_read" }));
  expect(read.slice(0, -1).flatMap(({ messages }) => messages.map(({ text }) => text))).toEqual(
    texts.slice(0, -1),
  );
  expect(read.at(-1)).toMatchObject({ truncated: true, messages: [{ id: "M-8" }] });

  const pages = [await agent.call("get_status", { show: "M-8" })];
  while (pages.at(-1).next)
    pages.push(await agent.call("get_status", { show: "M-8", offset: pages.at(-1).next }));
  expect(pages.map(({ text }) => text).join("")).toContain(texts[7]);
});

test("a long prompt is returned word for word, and the rest gives way", async () => {
  const sandbox = await Sandbox.withStore();
  await using agent = await connect(sandbox);
  const packet = {
    to: "codex",
    context: "c".repeat(10_000),
    task: "t",
    boundaries: "b",
    return_format: "r",
  };
  const { id, prompt, truncated } = await agent.call("team", {
    action: "dispatch_create",
    ...packet,
  });
  expect(truncated).toBe(true);
  expect(prompt).toBe((await sandbox.ok(["dispatch", "show", id])).prompt);
});
