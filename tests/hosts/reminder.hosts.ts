/** The reminder in each real client that can be kept from ending. */
import { describe, expect, test } from "bun:test";
import { join } from "node:path";
import { findHost } from "../../src/agents/hosts/index.ts";
import { CLIENTS } from "./clients.ts";
import { machine } from "./machine.ts";

/** How often each request has the reminder. Grok's request for a dashboard line is no step. */
const reminders = (requests) =>
  requests
    .filter((request) => !request.includes("ultra-short dashboard line"))
    .map((request) => request.split("has recorded nothing").length - 1);

describe.each(Object.keys(CLIENTS).filter((id) => findHost(id).dialect.goOn))("%s", (id) => {
  // Claude Code quotes one answer twice: as feedback, and with the command that gave it.
  const copies = id === "claude" ? 2 : 1;

  test("is reminded once of unrecorded work, and ends though it takes no notice", async () => {
    using m = await machine(id);
    const { sandbox, client } = m;
    sandbox.write("make.sh", "echo Made > made.txt");
    const { seen } = await m.session([
      client.write(join(sandbox.project, "written.md"), "Hello"),
      client.shell("sh make.sh"),
    ]);
    expect(reminders(seen)).toEqual([0, 0, 0, copies]);
    expect(seen[3]).toMatch(/changed 2 files.{1,12}made\.txt.{1,20}written\.md/);
  });

  test("is not reminded after reading, nor after recording over MCP", async () => {
    using m = await machine(id);
    const { sandbox, client } = m;
    sandbox.write("dirty.txt", "From before");
    const reading = await m.session([client.shell("cat dirty.txt")]);
    expect(reminders(reading.seen)).toEqual([0, 0]);
    const recording = await m.session([
      // Codex does not wait for its MCP servers before the first step.
      client.shell("touch made.txt && sleep 3"),
      client.mcp("submit_proposal", { section: "notes", content: { text: "It is made" } }),
    ]);
    expect((await sandbox.ok(["show"])).notes).toHaveLength(1);
    expect(reminders(recording.seen)).toEqual([0, 0, 0]);
  });

  test("is reminded of a task that it claimed over MCP", async () => {
    using m = await machine(id);
    await m.sandbox.ok(["task", "add", "Parse the header", "--as", "lead"]);
    const { seen } = await m.session([
      m.client.shell("sleep 3"),
      m.client.mcp("task", { action: "claim", id: "T-1" }),
    ]);
    expect(reminders(seen)).toEqual([0, 0, 0, copies]);
    expect(seen[3]).toContain("holds T-1");
  });
});
