import { expect } from "bun:test";
import { execFileSync } from "node:child_process";
import { Steward } from "../../src/index.ts";
import { BINARY, Sandbox } from "../support/sandbox.ts";

/** A project with a store, used through the library under a clock that the test moves. */
export async function project({ git = true } = {}) {
  const box = new Sandbox();
  const clock = { ahead: 0 };
  const opened: Steward[] = [];
  const as = (author = "tester", cwd = box.project) => {
    const now = () => new Date(Date.now() + clock.ahead++);
    opened.push(new Steward({ author, root: box.root, env: { ...box.environment, cwd, now } }));
    return opened.at(-1);
  };
  /** Runs lines of shell, in which `save FILE TEXT` commits a file. */
  const sh = (script: string, cwd = box.project) => {
    const prelude = `handoff_steward() { "$STEWARD" "$@"; }
      save() { mkdir -p "$(dirname "$1")"; echo "$2" >"$1"; git add "$1"; git commit -m work; }`;
    const line = `${prelude}\n${script.replace(/^handoff-steward/, "handoff_steward")}`;
    const env = { ...box.env, STEWARD: BINARY };
    return execFileSync("sh", ["-ec", line], { cwd, env, encoding: "utf8", stdio: "pipe" });
  };
  box.write("../home/.gitconfig", "[user]\nname = Tester\nemail = tester@example.com\n");
  box.write("src/limiter.ts", "export const limit = 60;\n");
  if (git) sh("git init -b main; git add .; git commit -m start");
  const steward = as();
  await steward.init({ goal_id: "demo", goal: "Ship the video pipeline" });
  const counted = async () =>
    Number(/at least (\d+) finding/.exec((await steward.brief()).brief)?.[1] ?? 0);
  /** Also holds the brief to the review: never more before it, and the same after it. */
  const findings = async () => {
    const before = await counted();
    const { findings } = await steward.review();
    expect(before).toBeLessThanOrEqual(findings.length);
    expect(await counted()).toBe(findings.length);
    return findings;
  };
  const found = async () => (await findings()).map(({ kind, ids }) => `${kind} ${ids}`);
  return {
    box,
    clock,
    steward,
    as,
    sh,
    counted,
    findings,
    found,
    add: (section: string, text: string, ...evidence: string[]) =>
      steward.add({ section, text, evidence }),
    /** Runs each finding's command, after which there must be none. */
    async mend() {
      for (const { command } of await findings()) sh(command);
      expect(await found()).toEqual([]);
    },
    [Symbol.asyncDispose]: async () => void (await Promise.all(opened.map((one) => one.close()))),
  };
}
