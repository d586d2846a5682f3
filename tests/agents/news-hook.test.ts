/** News through `hook file-changed`. */
import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { findHost } from "../../src/agents/hosts/index.ts";
import { answer } from "../../src/hooks/answer.ts";
import { isQuiet } from "../../src/hooks/quiet.ts";
import { Steward } from "../../src/index.ts";
import { Sandbox, until } from "../support/sandbox.ts";
import { EXPECTED } from "./expected-hosts.ts";

const SILENT = { code: 0, stdout: "", stderr: "" };
const READ = {
  session_id: "s1",
  hook_event_name: "PostToolUse",
  tool_name: "Read",
  tool_input: { file_path: "a.ts" },
};
const SHELL = { ...READ, tool_name: "Bash", tool_input: { command: "make > log 2>&1" } };
const withStore = () => Sandbox.withStore({ HANDOFF_AUTHOR: undefined });
const run = (box, payload) =>
  box.run(["hook", "file-changed", "--agent", "claude"], { input: JSON.stringify(payload) });

async function heard(box, payload, agent = "claude", hook = "file-changed") {
  const input = JSON.stringify(payload);
  const { output, fault } = await answer({ hook, agent, input }, box.environment);
  expect(fault).toBeUndefined();
  return output ?? "";
}

async function decide(box, content) {
  const steward = new Steward({ env: box.environment, as: "lead" });
  await steward.add({ section: "decisions", text: content });
  await steward.close();
}

/** Runs the hook until its next call needs no look at the store. */
function settle(box, payload) {
  return until(async () => {
    expect(await heard(box, payload)).toBe("");
    return isQuiet(box.environment, payload, "claude");
  });
}

test("each event that is wired for news tells it once, after a tool that only reads", async () => {
  const box = await withStore();
  const calls = ["claude", "codex", "gemini", "cursor", "grok", "copilot"].flatMap((id) =>
    findHost(id)
      .hooks.wires.filter(({ hook }) => hook === "file-changed")
      .map(({ event, matcher }, index) => {
        expect(matcher).toBeUndefined();
        const tool = /tool/i.test(event) ? "Read" : undefined;
        const payload = EXPECTED[id].payload(event, tool, {}, box.project);
        return { id, payload: { ...payload, session_id: `s${index}` } };
      }),
  );
  for (const { id, payload } of calls) expect(await heard(box, payload, id)).toBe("");
  await decide(box, "Frames are stored as AVIF");
  for (const { id, payload } of calls) {
    expect(EXPECTED[id].notice(await heard(box, payload, id))).toContain("stored as AVIF");
    expect(await heard(box, payload, id)).toBe("");
  }
});

test("a subagent's hearing takes nothing from its session", async () => {
  const box = await withStore();
  const readers = [{ ...READ, agent_id: "a1" }, READ, { ...READ, agent_id: "a2" }];
  for (const reader of readers) await settle(box, reader);
  await decide(box, "Frames are stored as AVIF");
  for (const reader of readers) expect((await run(box, reader)).stdout).toContain("AVIF");
});

test("news is not spent on an event whose output the host drops", async () => {
  const box = await withStore();
  const prompt = { session_id: "s1", hook_event_name: "UserPromptSubmit" };
  const grok = { ...READ, workspaceRoot: box.project };
  await heard(box, grok);
  await heard(box, READ);
  expect(await heard(box, prompt, "kimi", "session-start")).toContain("Handoff brief");
  await heard(box, prompt, "kimi", "session-start");
  await decide(box, "Frames are stored as AVIF");
  expect(await heard(box, SHELL, "kimi")).toBe("");
  expect(await heard(box, { ...prompt, workspaceRoot: box.project })).toBe("");
  expect(await heard(box, { ...prompt, hook_event_name: "Stop" })).toBe("");
  expect(await heard(box, prompt, "kimi", "session-start")).toMatch(/^News.*AVIF/s);
  for (const payload of [grok, READ]) expect(await heard(box, payload)).toContain("AVIF");
});

test.each([
  ["a write", (box) => decide(box, "Frames are stored as AVIF")],
  ["an edit in place", (box) => writeFileSync(join(box.root, "handoff.md"), "x", { flag: "a" })],
  ["a deleted file", (box) => rmSync(join(box.root, "canonical.json"))],
  ["another goal", (box) => box.write(".handoff/next/.steward.lock", "")],
])("%s ends the quiet", async (_, change) => {
  const box = await withStore();
  await settle(box, SHELL);
  await change(box);
  expect(isQuiet(box.environment, SHELL, "claude")).toBe(false);
});

test("with no store it is quiet at once, and leaves nothing behind", async () => {
  const box = new Sandbox();
  expect(isQuiet(box.environment, SHELL, "claude")).toBe(true);
  expect(await run(box, SHELL)).toEqual(SILENT);
  expect(readdirSync(box.home)).toEqual([]);
});

test("news that did not fit comes with the next calls", async () => {
  const box = await withStore();
  await settle(box, READ);
  const topics = ["codec", "queue", "billing", "search"];
  for (const topic of topics)
    await decide(box, Array.from({ length: 60 }, (_, at) => topic + at).join(" "));
  await Bun.sleep(30);
  const [first, second] = [await run(box, READ), await run(box, READ)];
  expect(first.stdout).toContain("2 more items");
  expect((first.stdout + second.stdout).match(/D-\d/g)).toEqual(["D-1", "D-2", "D-3", "D-4"]);
});

test("a locked store holds nothing up, and its news comes afterwards", async () => {
  const box = await withStore();
  await settle(box, SHELL);
  await decide(box, "Frames are stored as AVIF");
  const holder = new Database(join(box.root, "steward.db"));
  holder.exec("BEGIN EXCLUSIVE");
  expect(await run(box, SHELL)).toEqual(SILENT);
  holder.close();
  expect((await run(box, SHELL)).stdout).toContain("AVIF");
});

test("an edit that waits for a stuck writer is reported, and the news comes all the same", async () => {
  const box = await withStore();
  await settle(box, SHELL);
  await decide(box, "Frames are stored as AVIF");
  const holder = new Database(join(box.root, "steward.db"));
  holder.exec("BEGIN IMMEDIATE");
  writeFileSync(join(box.root, "handoff.md"), "\n## Notes\n- By hand\n", { flag: "a" });
  const outcome = await run(box, SHELL);
  holder.close();
  expect(outcome).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("AVIF"),
    stderr: expect.stringContaining("locked"),
  });
});

test("a damaged mark costs nothing, and a damaged store blocks nothing", async () => {
  const box = await withStore();
  await settle(box, READ);
  const marks = join(box.home, ".local/state/handoff-steward/quiet");
  for (const name of readdirSync(marks)) writeFileSync(join(marks, name), "{");
  await decide(box, "Frames are stored as AVIF");
  expect((await run(box, READ)).stdout).toContain("AVIF");
  writeFileSync(join(box.root, "steward.db"), "not a database");
  const stderr = expect.stringMatching(/^handoff-steward hook: [^\n]*damaged[^\n]*\n$/);
  expect(await run(box, READ)).toEqual({ code: 0, stdout: "", stderr });
});

test("news waits for Gemini's next tool when one fails, as it would drop the notice", async () => {
  const box = await withStore();
  const call = { ...READ, hook_event_name: "AfterTool", tool_name: "read_file" };
  await heard(box, call, "gemini");
  await decide(box, "Frames are stored as AVIF");
  const failed = { ...call, tool_response: { error: { message: "File not found" } } };
  expect(await heard(box, failed, "gemini")).toBe("");
  expect(isQuiet(box.environment, call, "gemini")).toBe(false);
  expect(await heard(box, call, "gemini")).toContain("AVIF");
});

test("a session that also goes by a stand-in name hears once, and not its own words", async () => {
  const box = await withStore();
  const note = async (as, text) =>
    (await box.ok(["add", "notes", text, "--as", as])).news?.map(({ text }) => text);
  for (const as of ["codex:mcp-1a", "pi:mcp-2b"]) await note(as, `${as} has begun`);
  await heard(box, READ, "codex");
  await decide(box, "Frames are stored as AVIF");
  await box.ok(["inbox", "send", "For everyone", "--to", "all", "--as", "lead"]);
  await box.ok(["inbox", "send", "For you alone", "--to", "codex:mcp-1a", "--as", "lead"]);
  expect(await note("codex:mcp-1a", "The build is slow")).toEqual(["For you alone"]);
  expect(await note("pi:mcp-2b", "Lunch is at noon")).toEqual([
    "to all: For everyone",
    "Frames are stored as AVIF",
  ]);
  expect(await heard(box, READ, "codex")).toMatch(/For everyone.*AVIF/);

  const text = 'Audio is encoded as "Opus"';
  await box.ok(["add", "decisions", text, "--basis", "It is small", "--as", "codex:mcp-1a"]);
  const own = { ...READ, tool_name: "submit_proposal", tool_input: { content: { text } } };
  expect(await heard(box, own, "codex")).toBe("");
  expect(await heard(box, READ, "codex")).toBe("");
  await box.ok(["add", "decisions", "Subtitles are WebVTT", "--as", "codex:mcp-3c"]);
  expect(await heard(box, own, "codex")).toContain("WebVTT");
});
