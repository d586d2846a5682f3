import { expect, test } from "bun:test";
import { connect } from "../support/mcp.ts";
import { Sandbox } from "../support/sandbox.ts";

const json = JSON.stringify;

test("JSON in a string is decoded where an object, a list or a switch is wanted", async () => {
  const box = await Sandbox.withStore();
  await using mcp = await connect(box);
  const content = { text: "Use PostgreSQL", key: "db", value: '["a"]', refs: json(["A", "B"]) };
  await mcp.call("submit_proposal", { section: "notes", content: json(content), dry_run: "false" });
  expect(await box.ok(["show", "R-1"])).toMatchObject({ ...content, refs: ["A", "B"] });

  await mcp.call("task", { action: "add", title: json(["One"]) });
  const task = { action: "add", title: "Two", blocked_by: json(["T-1"]), gate: "true" };
  expect(await mcp.call("task", task)).toMatchObject({ blocked_by: ["T-1"], gate: "open" });
  expect((await box.ok(["task", "show", "T-1"])).title).toBe('["One"]');

  for (const name of ["a.txt", "b.txt"]) box.write(name, name);
  const created = await mcp.call("handoff", {
    action: "create",
    next: "Go on",
    check: "true",
    writable: json(["a.txt", "b.txt"]),
    read_only: "[]",
  });
  expect(created.stop_writing).toEqual(["a.txt", "b.txt"]);
});

test("a text that only resembles JSON stays text, and broken JSON is refused", async () => {
  const box = await Sandbox.withStore();
  await using mcp = await connect(box);
  for (const content of ['{"retries": 3}', "{braces} are escaped", '["a"]', "-"]) {
    const { entry } = await mcp.call("submit_proposal", { section: "notes", content });
    expect((await box.ok(["show", entry])).text).toBe(content);
  }
  const route = { text: "A route", evidence: "[id].tsx" };
  const { entry } = await mcp.call("submit_proposal", { section: "notes", content: route });
  expect((await box.ok(["show", entry])).evidence).toEqual(["[id].tsx"]);
  for (const content of ['{"text": "Cut sho', "{'text': 'Python'}", { text: "x", refs: '["A",' }])
    expect((await mcp.error("submit_proposal", { section: "notes", content })).code).toBe(
      "bad_json",
    );
});

test("a request that cannot be read gets an error with its id, and the next is served", async () => {
  const box = await Sandbox.withStore();
  const call = (text) => ({
    method: "tools/call",
    params: {
      name: "submit_proposal",
      arguments: { section: "notes", content: { id: null, text } },
    },
  });
  const clientInfo = { name: "test", version: "1" };
  const params = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo };
  const huge = call("x".repeat(12 << 20));
  const input = [
    json({ jsonrpc: "2.0", id: 0, method: "initialize", params }),
    json({ jsonrpc: "2.0", id: "first", ...huge }),
    json({ ...huge, jsonrpc: "2.0", id: 2 }),
    json({ jsonrpc: "2.0", id: 3, ...call("caf\xe9") }),
    '{"jsonrpc": "2.0", "id": 4, "method": ',
    json({ id: 5, method: "tools/list" }),
    // The last line has no line end.
    json({ jsonrpc: "2.0", id: 6, ...call("Still here") }),
  ].join("\r\n");
  const { code, lines } = await box.run(["mcp"], { input: Buffer.from(input, "latin1") });
  expect(code).toBe(0);
  const tooLarge = { error: { code: -32600, message: expect.stringContaining("8 MiB") } };
  expect(Object.fromEntries(lines.map((line) => [line.id, line]))).toMatchObject({
    first: tooLarge,
    2: tooLarge,
    3: { error: { code: -32700 } },
    4: { error: { code: -32700 } },
    5: { error: { code: -32600 } },
    6: { result: { structuredContent: { entry: "R-1" } } },
  });
});
