import { expect, test } from "bun:test";
import fc from "fast-check";
import { FEATURES } from "../../src/catalog/features.ts";
import { createTransaction } from "../../src/store/transaction.ts";
import { StewardError } from "../../src/system/errors.ts";
import { passOn } from "../../src/team/takeover.ts";
import { Board } from "../../src/team/tasks/board.ts";
import { claimTask, releaseTask } from "../../src/team/tasks/claims.ts";
import { failTask, finishTask, handOn, judgeGate } from "../../src/team/tasks/finish.ts";
import { addTask, updateTask } from "../../src/team/tasks/plan.ts";
import { Crew, HOUR } from "./crew.ts";

const MOVES = {
  add: (tx, id, _, gate) => addTask(tx, { title: "x", blocked_by: [id], gate }),
  review: (tx, id) => addTask(tx, { title: "x" }, { reviews: id }),
  block: (tx, id, other) => updateTask(tx, id, { blocked_by: [other] }),
  unblock: (tx, id, other) => updateTask(tx, id, { unblock: [other] }),
  claim: (tx, id, _, any) => claimTask(tx, any ? undefined : id),
  release: (tx, id) => releaseTask(tx, { id }),
  done: (tx, id) => finishTask(tx, { id }, {}),
  handoff: (tx, id) => handOn(tx, { id }, {}, { title: "x", assign: "b" }),
  fail: (tx, id) => failTask(tx, { id }),
  pass: (tx, id) => judgeGate(tx, { id, verdict: "passed" }),
  reject: (tx, id, _, rework) => judgeGate(tx, { id, verdict: "failed", rework }),
  takeover: (tx) => passOn(tx, "a", tx.author),
};

/** The rule again, upward from one task and with no SQL. It would not end on a cycle. */
function mayStart(task, tasks) {
  const clears = (id) => {
    const { gate, status, blocked_by } = tasks.get(id);
    return (
      (!gate || gate === "passed" || id === task.reviews) &&
      (status !== "done" || blocked_by.every(clears))
    );
  };
  return task.blocked_by.every((id) => tasks.get(id).status === "done" && clears(id));
}

test("whatever is tried, in whatever order, nothing starts or ends while it is blocked or another's", async () => {
  const crew = await Crew.start({ max_retries: 1 });
  const id = fc.integer({ min: 1, max: 7 }).map((number) => `T-${number}`);
  const kind = fc.constantFrom(...Object.keys(MOVES), "done", "done", "claim");
  const move = fc.tuple(
    kind,
    fc.constantFrom("a", "b", "c"),
    id,
    id,
    fc.boolean(),
    fc.integer({ min: 0, max: 1 }),
  );
  const accepted = new Set();
  const play = (moves) => (outer) => {
    const { sql } = outer;
    let now = crew.time;
    const read = () =>
      new Map(new Board(sql, new Date(now)).find(100).map((task) => [task.id, task]));
    for (const gate of [true, false, false]) addTask(outer, { title: "x", gate });
    for (const [name, author, one, other, flag, hours] of moves) {
      now += hours * HOUR;
      const before = read();
      sql.exec("SAVEPOINT move");
      try {
        MOVES[name](
          createTransaction(
            { sql, views: FEATURES.views, now: new Date(now), ownKeys: [] },
            author,
          ),
          one,
          other,
          flag,
        );
        accepted.add(name);
      } catch (error) {
        if (!(error instanceof StewardError)) throw error;
        sql.exec("ROLLBACK TO move");
      }
      sql.exec("RELEASE move");
      const after = read();
      for (const task of after.values()) {
        const was = before.get(task.id) ?? task;
        if (["pending", "blocked"].includes(task.status))
          expect(task.status === "pending").toBe(mayStart(task, after));
        if (task.claim > was.claim) expect(was.status).toBe("pending");
        if (task.status === "done" && was.status !== "done") {
          expect([mayStart(was, before), was.holder ?? author]).toEqual([true, author]);
        }
        if (task.gate === "passed") {
          const { workers, verdict } = new Board(sql, new Date(now)).detail(task.id);
          expect(workers).not.toContain(verdict.author_ref);
        }
      }
    }
  };
  const property = fc.asyncProperty(fc.array(move, { minLength: 40, maxLength: 60 }), (moves) =>
    crew.store.rehearse("lead", play(moves)),
  );
  await fc.assert(property, { seed: 6, numRuns: Number(process.env.RUNS ?? 40) });
  expect([...accepted].sort()).toEqual(Object.keys(MOVES).sort());
});
