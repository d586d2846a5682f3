import { beforeAll, expect, test } from "bun:test";
import fc from "fast-check";
import { bytesOf, RESULT_BYTES, shrink } from "../../src/mcp/bounds.ts";
import { connect } from "../support/mcp.ts";
import { Sandbox } from "../support/sandbox.ts";

const LONG = '缓存😀"\\\u0001'.repeat(4500);
let sandbox: Sandbox;

beforeAll(async () => {
  sandbox = await Sandbox.withStore();
  const fact = (index: number, text: string) => ({
    section: "decisions",
    content: { text: `${index} ${text}`, key: "cache", value: `v${index}` },
  });
  await sandbox.submit([
    { section: "current_state", content: LONG },
    fact(0, LONG),
    ...Array.from({ length: 60 }, (_, index) => fact(index + 1, index < 3 ? LONG : "cache")),
    ...Array.from({ length: 150 }, (_, index) => ({
      section: "notes",
      content: `Note ${index} ${"缓存 ".repeat(40)}`,
    })),
  ]);
});

/** Follows `next` to the end. `connect` checks the size of each page. */
async function pages(agent, tool: string, given: object, cursor: string) {
  const all = [await agent.call(tool, given)];
  while (all.at(-1).next) all.push(await agent.call(tool, { ...given, [cursor]: all.at(-1).next }));
  expect(all.length).toBeGreaterThan(1);
  return all;
}

test("paging reaches every event, escalation and entry once", async () => {
  await using agent = await connect(sandbox);
  const events = (await pages(agent, "get_history", { limit: 100_000 }, "since")).flatMap(
    (page) => page.events,
  );
  expect(events.map(({ seq }) => seq)).toEqual(
    (await sandbox.run(["history"])).lines.map(({ seq }) => seq),
  );
  const held = (await pages(agent, "list_escalations", {}, "after")).flatMap(
    (page) => page.escalations,
  );
  expect(held.map(({ id }) => id)).toEqual(
    Array.from({ length: 60 }, (_, index) => `E-${index + 1}`),
  );
  const notes = (await pages(agent, "get_status", { show: "notes" }, "offset")).flatMap(
    (page) => page.entries,
  );
  expect(notes).toEqual((await sandbox.ok(["show"])).notes);
});

test("the longest text can be read whole", async () => {
  await using agent = await connect(sandbox);
  const read = async (show: string) =>
    (await pages(agent, "get_status", { show }, "offset")).map(({ text }) => text).join("");
  expect(await read("current_state")).toBe(LONG);
  expect(await read("d1")).toBe(`0 ${LONG}`);
  expect((await agent.error("get_status", { show: "D-9" })).code).toBe("unknown_id");
});

test("a verdict that quotes long entries keeps its fields and says that it was cut", async () => {
  await using agent = await connect(sandbox);
  const content = { text: "Another cache", key: "cache", value: "other" };
  const verdict = await agent.call("submit_proposal", {
    section: "decisions",
    content,
    dry_run: true,
  });
  expect(verdict).toMatchObject({
    action: "escalate",
    truncated: true,
    conflicts: [{ id: "D-1" }],
  });
  expect(verdict.conflicts[0].text).toMatch(/… \[\d+ more characters\]$/);
  const status = await agent.call("get_status", { search: "缓存" });
  expect(status.brief).toEndWith("hand work off.");
  expect(status.results.length).toBeGreaterThan(3);
});

test("any result shrinks to the limit, and a small one is left alone", () => {
  const text = fc
    .tuple(fc.string({ unit: "binary", maxLength: 6 }), fc.nat(2000))
    .map(([unit, n]) => unit.repeat(n));
  const item = fc.record({ text, evidence: fc.array(text, { maxLength: 4 }) });
  fc.assert(
    fc.property(
      fc.record({ message: text, items: fc.array(item, { maxLength: 40, size: "max" }) }),
      (result) => {
        const shrunk = shrink(result);
        expect(bytesOf(shrunk)).toBeLessThanOrEqual(RESULT_BYTES);
        expect(JSON.stringify(shrunk)).not.toMatch(/\\ud[89ab]/);
        expect(shrunk === result).toBe(bytesOf(result) <= RESULT_BYTES);
      },
    ),
    { seed: 4, numRuns: 30 },
  );
});
