/** A decision that someone else writes while a real client is at work reaches its model, once. */
import { describe, expect, test } from "bun:test";
import { join } from "node:path";
import { CLIENTS } from "./clients.ts";
import { machine } from "./machine.ts";

const [OPUS, VTT, QUEUE, LOGS] = [
  "Audio is encoded as Opus",
  "Subtitles are WebVTT",
  "Jobs wait in a Redis queue",
  "Logs are kept for a month",
];

/** A request repeats the conversation so far, so a thing told once stays at 1. */
const told = (seen, text) => seen.map((request) => request.split(text).length - 1);
const decide = ({ sandbox }, text) => sandbox.ok(["add", "decisions", text, "--as", "ana"]);
const during = (m, call, text) => ({ ...call, meanwhile: () => decide(m, text) });

describe.each(Object.keys(CLIENTS).filter((id) => id !== "kimi"))("%s", (id) => {
  test("hears news after a command, a failing command, a write and a failing read", async () => {
    using m = await machine(id);
    const { client, sandbox } = m;
    await sandbox.ok(["config", "set", "remind", "false"]);
    const { seen } = await m.session([
      client.shell("true"),
      during(m, client.shell("echo built"), OPUS),
      during(m, client.shell("exit 3"), VTT),
      during(m, client.write(join(sandbox.project, "ordinary.md"), "Hello"), QUEUE),
      during(m, client.read(join(sandbox.project, "missing.png")), LOGS),
      client.shell("echo again"),
      client.shell("echo and again"),
    ]);
    expect([OPUS, VTT, QUEUE, LOGS].map((text) => told(seen, text).join(""))).toEqual([
      "00111111",
      "00011111",
      "00001111",
      // Codex runs no hook after a read that fails, and Gemini drops what the hook says.
      ["codex", "gemini"].includes(id) ? "00000011" : "00000111",
    ]);
  });
});

describe.each(Object.keys(CLIENTS))("%s", (id) => {
  test("hears news once around calls of our MCP server, and never its own", async () => {
    using m = await machine(id);
    const { client } = m;
    const { seen } = await m.session([
      // Codex does not wait for its MCP servers.
      client.shell("sleep 3"),
      client.mcp("list_escalations", {}),
      during(m, client.mcp("list_escalations", {}), OPUS),
      during(
        m,
        client.mcp("submit_proposal", { section: "decisions", content: { text: "" } }),
        VTT,
      ),
      client.mcp("list_escalations", {}),
      client.mcp("submit_proposal", { section: "decisions", content: { text: QUEUE } }),
      client.shell("true"),
    ]);
    expect([OPUS, VTT].map((text) => told(seen, text).join(""))).toEqual([
      "00011111",
      // No hook of these is heard after a call that fails.
      ["codex", "gemini", "kimi"].includes(id) ? "00000111" : "00001111",
    ]);
    // Its own decision is in its call, and does not come back as news.
    expect(seen[6]).toContain("auto_commit");
    expect(told(seen, QUEUE).slice(6)).toEqual([1, 1]);
  });

  test("hears with its next prompt what was decided in between", async () => {
    using m = await machine(id);
    const { client } = m;
    await m.session([client.shell("true")]);
    await decide(m, OPUS);
    const command = [
      ...client.command.filter((word) => id !== "codex" || word !== "go"),
      ...client.resume,
    ];
    const { seen } = await m.session([client.shell("echo on"), client.shell("true")], { command });
    expect(seen[0]).toContain("All done.");
    // Grok drops what a hook prints with a prompt, and so hears after its first tool.
    expect(told(seen, OPUS)).toEqual([id === "grok" ? 0 : 1, 1, 1]);
  });
});

test("a subagent of Claude Code and its parent each hear news once", async () => {
  using m = await machine("claude");
  const { client } = m;
  const args = {
    description: "Look around",
    prompt: "Report back",
    subagent_type: "general-purpose",
  };
  const { seen } = await m.session([
    { name: "Agent", args },
    during(m, client.shell("exit 3"), OPUS),
    client.shell("true"),
    undefined,
    client.shell("true"),
  ]);
  const isParent = (request) => request.includes("Look around");
  expect(told(seen.filter((request) => !isParent(request)).slice(1), OPUS)).toEqual([0, 1, 1]);
  expect(told(seen.filter(isParent), OPUS)).toEqual([1, 1]);
});

test("Grok, which also runs Claude Code's hooks, hears news once and loses none to them", async () => {
  using m = await machine("grok", { install: ["--agent", "grok", "--agent", "claude"] });
  const { client } = m;
  const first = await m.session([
    client.shell("true"),
    during(m, client.shell("echo built"), OPUS),
    client.shell("true"),
  ]);
  expect(told(first.seen, OPUS)).toEqual([0, 0, 1, 1]);
  await decide(m, VTT);
  const command = [...client.command, ...client.resume];
  const { seen } = await m.session([client.shell("true"), client.shell("echo on")], { command });
  expect(told(seen, VTT)).toEqual([0, 1, 1]);
});
