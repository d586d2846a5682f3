/** What the gate relies on in any judge, and what it does with a judge of the caller's own. */
import { afterAll, describe, expect, test } from "bun:test";
import { createLocalJudge, JudgeRefusal, Steward } from "../../src/index.ts";
import { createJevJudge } from "../../src/judge/jev/judge.ts";
import { JevStandIn } from "../support/jev-stand-in.ts";
import { Sandbox } from "../support/sandbox.ts";
import { MONGO, POSTGRES } from "../support/steps.ts";

const jev = new JevStandIn();
jev.conflict = (_, question) => (question.includes("PostgreSQL") ? 0.95 : 0.02);
afterAll(() => jev[Symbol.dispose]());

async function stewardWith(judge) {
  const steward = new Steward({ env: new Sandbox().environment, judge });
  await steward.init({ goal: "Ship the video pipeline" });
  return steward;
}

describe.each([createLocalJudge(), createJevJudge(new Sandbox(jev.env).environment)])(
  "the $name judge",
  (judge) => {
    const weigh = (text: string, others: string[]) => {
      const candidates = others.map((other, index) => ({
        id: `D-${index + 1}`,
        section: "decisions",
        text: other,
      }));
      const matter = {
        goal: "Ship",
        operation: "append",
        statement: { section: "decisions", text },
        candidates,
        changedSince: [],
      };
      return judge.weigh(matter, new AbortController().signal);
    };

    test("answers about every candidate, whatever the text", async () => {
      const odd = ["", "缓存 😀", '"\\\n', "no ".repeat(3000)];
      for (const text of odd) {
        const { conflicts } = await weigh(text, odd);
        expect(Object.keys(conflicts)).toEqual(["D-1", "D-2", "D-3", "D-4"]);
        for (const { probability } of Object.values(conflicts))
          expect(probability >= 0 && probability <= 1).toBe(true);
      }
    });

    test("has a contradiction held, and only that", async () => {
      const steward = await stewardWith(judge);
      for (const text of ["Logs are kept for a year", POSTGRES])
        await steward.add({ section: "decisions", text });
      const verdict = await steward.add({ section: "decisions", text: MONGO });
      expect(verdict).toMatchObject({
        action: "escalate",
        conflicts: [{ id: "D-2" }],
        gate: { judge: judge.name },
      });
    });
  },
);

test.each([
  ["judge_unavailable", async () => Promise.reject(new Error("down"))],
  ["judge_refused", async () => Promise.reject(new JudgeRefusal("never"))],
  ["judge_unavailable", async () => ({ conflicts: {}, still_applies: Number.NaN })],
])("a judge of one's own that fails has the proposal held as %s", async (reason, weigh) => {
  const steward = await stewardWith({ name: "own", weigh });
  expect(await steward.submit({ section: "notes", content: "x" })).toMatchObject({
    action: "escalate",
    reason,
  });
});

test("a proposal that is overtaken in every round is held as contended", async () => {
  const env = new Sandbox().environment;
  const rival = new Steward({ env });
  await rival.init({ goal: "Ship the video pipeline" });
  let rounds = 0;
  const weigh = async ({ candidates }) => {
    await rival.add({ section: "decisions", text: `Team t${++rounds} owns module m${rounds}` });
    return { conflicts: Object.fromEntries(candidates.map(({ id }) => [id, { probability: 0 }])) };
  };
  const verdict = await new Steward({ env, judge: { name: "slow", weigh } }).add({
    section: "decisions",
    text: POSTGRES,
  });
  expect([verdict.reason, rounds]).toEqual(["contended", 4]);
});
