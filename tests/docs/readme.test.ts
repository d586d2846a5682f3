/** The README's transcripts are what the binary prints. An ellipsis stands for what is left out. */
import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "shell-quote";
import { ChatStandIn } from "../support/chat-stand-in.ts";
import { REPOSITORY, Sandbox } from "../support/sandbox.ts";

const README = readFileSync(join(REPOSITORY, "README.md"), "utf8");
const [HELD, NEWS, JOINING] = [...README.matchAll(/^```(?:console|text)\n(.*?)^```$/gms)].map(
  ([, block]) => block,
);

const stepsOf = (transcript: string) =>
  transcript
    .split(/^\$ handoff-steward /m)
    .slice(1)
    .map((step) => {
      const [command, ...shown] = step.split("\n");
      return { args: parse(command), shown: shown.join("\n") };
    });

async function replay(sandbox: Sandbox, transcript: string) {
  const codes = [];
  for (const { args, shown } of stepsOf(transcript)) {
    const { code, stdout, stderr } = await sandbox.run([...args, "--output", "text"]);
    const pattern = shown.split("…").map(RegExp.escape).join(".+");
    expect(stdout + stderr).toMatch(new RegExp(`^${pattern}$`));
    codes.push(code);
  }
  return codes;
}

test("a contradiction is held, a running agent is told, and a colleague joins", async () => {
  using model = new ChatStandIn();
  model.answer = (notes) => ({
    conflicts: [{ a: notes.new[0].id, b: "D-1", why: "Virginia is outside the EU", sure: true }],
  });
  const [ada, kim] = [new Sandbox(model.env), new Sandbox()];
  const remote = join(ada.folder, "remote.git");
  ada.git(["init", "--bare", remote]);
  ada.git(["clone", remote, "."]);
  await ada.ok(["init", "--goal-id", "video", "--goal", "Ship it", "--judge", "chat"]);
  const hook = (name: string, fields: object) =>
    ada.run(["hook", name, "--agent", "claude"], {
      input: JSON.stringify({ session_id: "s1", cwd: ada.project, ...fields }),
    });
  await hook("session-start", { hook_event_name: "SessionStart" });

  expect(await replay(ada, HELD)).toEqual([0, 3]);

  const told = await hook("file-changed", { hook_event_name: "PostToolUse", tool_name: "Read" });
  expect(told.json.hookSpecificOutput.additionalContext).toBe(NEWS.trimEnd());

  await ada.ok(["share", "--git"]);
  kim.git(["clone", remote, "."]);
  expect(await replay(kim, JOINING)).toEqual([2, 0]);
});

test("the built-in rules let that contradiction through", async () => {
  const sandbox = await Sandbox.withStore();
  const verdicts = [];
  for (const { args } of stepsOf(HELD)) verdicts.push(await sandbox.ok(args));
  expect(verdicts.map(({ entry }) => entry)).toEqual(["D-1", "D-2"]);
});
