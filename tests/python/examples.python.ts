/** The Python examples as they stand, with the real libraries and a scripted model. */
import { describe, expect, test } from "bun:test";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { ChatStandIn } from "../support/chat-stand-in.ts";
import { BINARY, REPOSITORY, Sandbox } from "../support/sandbox.ts";
import { LAST_WORDS, type Move, WholeReplyModel } from "./model.ts";

const VENVS = process.env.PYTHON_VENVS;
if (!VENVS) throw new Error("Run these tests with: npm run test:python");

const status = { name: "get_status", args: {} };
const decide = (text: string) => ({
  name: "submit_proposal",
  args: { section: "decisions", content: { text } },
});

describe.each([
  ["langgraph", "openai:scripted"],
  ["openai-agents", "scripted"],
])("%s", (example, modelName) => {
  async function runAgent(box: Sandbox, moves: Move[]) {
    using model = new WholeReplyModel(moves);
    const bin = join(box.folder, "bin");
    mkdirSync(bin);
    symlinkSync(BINARY, join(bin, "handoff-steward"));
    const { code, stdout, stderr } = await box.run(["Plan the storage", "--model", modelName], {
      command: [
        join(VENVS, example, "bin", "python"),
        join(REPOSITORY, "examples", example, "agent.py"),
      ],
      env: { ...model.env, PATH: bin },
    });
    // A trace that could not be sent would be reported on standard error.
    expect({ code, stdout, stderr }).toEqual({ code: 0, stdout: `${LAST_WORDS}\n`, stderr: "" });
    return model.shown;
  }

  test("reads the brief, writes, outlives an error, and is held when it contradicts", async () => {
    const box = await Sandbox.withStore();
    await box.ok(["add", "decisions", "State storage uses PostgreSQL"]);
    const { instructions, tools, results } = await runAgent(box, [
      status,
      decide("字幕 are WebVTT"),
      { name: "get_status", args: { show: "D-99" } },
      decide("Use MongoDB for state"),
    ]);
    const [brief, written, failed, held] = results;

    expect(instructions).toContain("Call get_status before you start");
    expect(tools).toHaveLength(9);
    expect(brief.brief).toContain("State storage uses PostgreSQL");
    expect(written.action).toBe("auto_commit");
    expect(failed.error.message).toContain("D-99");
    expect(held.action).toBe("escalate");

    const { stdout } = await box.run(["show", "decisions"]);
    expect(stdout.match(/^- .*/gm)).toEqual([
      "- **D-1** State storage uses PostgreSQL — `tester`",
      expect.stringMatching(`^- ..D-2.. 字幕 are WebVTT — .${example}:[0-9a-f]{8}.$`),
    ]);
    expect((await box.run(["escalations", "E-1"])).stdout).toContain("Use MongoDB for state");
  });

  test("hears another's decision and a ruling in its next tool's result, once", async () => {
    const box = await Sandbox.withStore();
    await box.ok(["add", "decisions", "State storage uses PostgreSQL"]);
    const after = (command: string[], call) => () => box.ok(command).then(() => call);
    const { results } = await runAgent(box, [
      status,
      after(["add", "decisions", "Audio is encoded as Opus"], {
        name: "task",
        args: { action: "list" },
      }),
      decide("Use MongoDB for state"),
      after(["resolve", "E-1", "--reject", "--by", "Ana"], decide("Subtitles are WebVTT")),
      { name: "list_escalations", args: {} },
    ]);

    expect(results.map(({ news }) => news)).toMatchObject([
      undefined,
      [{ id: "D-2", text: expect.stringContaining("Opus"), author_ref: "tester" }],
      undefined,
      [{ id: "E-1", text: expect.stringMatching(/reject/i) }],
      undefined,
    ]);
  });

  test("a write outlasts a slow judge, which the server knows from login", async () => {
    using judge = new ChatStandIn();
    const box = await Sandbox.withStore();
    await box.ok(["add", "decisions", "Previews are rendered on upload"]);
    const server = ["--url", judge.env.HANDOFF_CHAT_URL, "--model", judge.env.HANDOFF_CHAT_MODEL];
    await box.ok(["login", "--judge", "chat", ...server], { input: "dummy\n" });
    await box.ok(["config", "set", "judge", "chat"]);
    judge.answer = async () => {
      // Longer than the 5 seconds that the Agents SDK gives a tool by default.
      await Bun.sleep(5500);
      return { conflicts: [] };
    };
    const { results } = await runAgent(box, [decide("Previews are 320 pixels wide")]);

    expect(results[0].action).toBe("auto_commit");
    expect(judge.requests.at(-1).new[0].text).toBe("Previews are 320 pixels wide");
  });
});
