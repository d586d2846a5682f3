import { expect, test } from "bun:test";
import { ChatStandIn, refusal } from "../support/chat-stand-in.ts";
import { fakeAgent, SAYS } from "../support/fake-agent.ts";
import { Sandbox } from "../support/sandbox.ts";

const KEY = "The staging key has expired, so nothing deploys";
const HANDOFF = `## Goal
Encode faster
## Current state
Tests pass
## Decisions
- Posters are square
## Next steps
- [x] Crop the logo
- Resize the posters
- ${KEY}
`;
const steps = (amount: number) =>
  `## Next steps\n${Array.from({ length: amount }, (_, at) => `- Port module m${at}\n`).join("")}`;
const answerWith = (choose) => (parts) => ({
  parts: parts.map((part) => ({ id: part.id, section: choose(part) })),
});
const sensible = answerWith(({ text, guess }) => (text.includes(KEY) ? "blockers" : guess));
const partWith = ({ parts }, words: string) => parts.find(({ text }) => text.includes(words));

async function storeThatSorts(sort: (parts) => unknown = sensible, file = HANDOFF) {
  const chat = new ChatStandIn();
  const batches = [];
  chat.answer = ({ parts }) => {
    if (!parts) return { conflicts: [] };
    batches.push(parts);
    return sort(parts);
  };
  const box = new Sandbox(chat.env);
  await box.init("--judge", "chat");
  box.write("HANDOFF.md", file);
  const take = (...more: string[]) => box.ok(["import", "HANDOFF.md", ...more]);
  const set = (key: string, value: string) => box.ok(["config", "set", key, value]);
  return { chat, box, batches, take, set, [Symbol.dispose]: () => chat[Symbol.dispose]() };
}

test("a model sorts what the rules guessed, once for a dry run and its import", async () => {
  using store = await storeThatSorts();
  const { box, batches, chat, take, set } = store;
  const dry = await box.run(["import", "HANDOFF.md", "--dry-run", "--output", "text"]);
  expect(dry.stdout).toContain("The judge sorted 4 parts.");
  const result = await take();
  expect(batches).toHaveLength(1);
  expect(batches[0].at(-1)).toEqual({
    id: "S-4",
    headings: ["Next steps"],
    text: KEY,
    guess: "next_actions",
  });
  expect(JSON.stringify(batches)).not.toMatch(/Encode faster|Crop the logo/);
  expect(chat.received[0].body.messages[0].content).not.toContain("posters");
  expect(partWith(result, KEY)).toMatchObject({ text: KEY, entry: "B-1", sorted_by: "judge" });
  expect(partWith(result, "Crop")).toMatchObject({ section: "completed", sorted_by: "rules" });

  const calls = chat.received.length;
  expect((await take()).counts).toMatchObject({ added: 0, imported_before: 6 });
  expect(chat.received).toHaveLength(calls);
  await set("judge", "local");
  expect(partWith(await take(), KEY)).toMatchObject({ outcome: "imported_before", entry: "B-1" });
});

test("a sorted part comes back after an undo, and is news once it is ticked", async () => {
  using store = await storeThatSorts(
    answerWith(() => "notes"),
    steps(1),
  );
  await store.take();
  await store.box.ok(["undo-import"]);
  expect((await store.take()).parts).toMatchObject([{ section: "notes", outcome: "added" }]);
  store.box.write("HANDOFF.md", steps(1).replace("- ", "- [x] "));
  expect((await store.take()).parts).toMatchObject([{ section: "completed", outcome: "added" }]);
});

test("a judge that came after the first import is asked only about what is new", async () => {
  using store = await storeThatSorts();
  await store.set("judge", "local");
  await store.take();
  await store.set("judge", "chat");
  store.box.write("HANDOFF.md", `${HANDOFF}- Sign the build\n`);
  expect((await store.take()).counts).toMatchObject({ added: 1, imported_before: 6 });
  expect(store.batches.flat().map(({ text }) => text)).toEqual(["Sign the build"]);
});

test.each([
  ["is not the JSON", () => "They all look fine to me."],
  ["is not the JSON", answerWith(({ id, guess }) => (id === "S-1" ? "goal" : guess))],
  ["not sent", (parts) => sensible([...parts, { ...parts[0], id: "S-9" }])],
  ["each part once", (parts) => sensible(parts.slice(1))],
  ["everything in one section", answerWith(() => "notes")],
])("the rules sort, with one warning, when the answer is bad: %s", async (cause, sort) => {
  using store = await storeThatSorts(sort);
  const result = await store.take();
  expect(result.warnings.filter((one) => one.includes("rules sorted 4 parts"))).toEqual([
    expect.stringContaining(cause),
  ]);
  expect(partWith(result, KEY)).toMatchObject({ section: "next_actions", sorted_by: "rules" });
});

test("a judge that is down is asked once in the whole import", async () => {
  const file = `## Decisions\n- Posters are square\n${steps(70)}`;
  using store = await storeThatSorts(() => refusal(503, "Down"), file);
  expect((await store.take()).counts.added).toBe(71);
  expect(store.chat.received).toHaveLength(1);
});

test("a small context gets smaller batches, and the cap leaves the rest to the rules", async () => {
  const small = (parts) =>
    parts.length > 16 ? refusal(400, "context_length_exceeded") : sensible(parts);
  using store = await storeThatSorts(small, steps(40));
  await store.set("max_judge_calls_per_hour", "3");
  const { warnings, counts } = await store.take();
  expect(store.batches.map(({ length }) => length)).toEqual([32, 16, 16]);
  expect(warnings).toEqual([expect.stringMatching(/rules sorted 8 parts.*3 calls for this hour/)]);
  expect(counts.added).toBe(40);
});

test("nothing is sent with a deadline of 0, or without this machine's consent", async () => {
  using store = await storeThatSorts(sensible, steps(2));
  const env = { XDG_CONFIG_HOME: `${store.box.folder}/elsewhere` };
  const stranger = await store.box.ok(["import", "HANDOFF.md", "--dry-run"], { env });
  expect(stranger.warnings).toEqual([expect.stringContaining("config set judge chat")]);
  await store.set("judge_deadline_seconds", "0");
  expect((await store.take()).warnings).toEqual([expect.stringContaining("seconds is 0")]);
  expect(store.chat.received).toEqual([]);
});

test.each(Object.keys(SAYS))("%s sorts as the agent judge", async (name) => {
  const box = new Sandbox();
  const agent = fakeAgent(box, name, SAYS[name]('{"parts":[{"id":"S-1","section":"blockers"}]}'));
  await box.init("--judge", "agent");
  const result = await box.ok(["import", "-"], { input: `## Next steps\n- ${KEY}\n` });
  expect(result.parts).toMatchObject([{ text: KEY, section: "blockers", sorted_by: "judge" }]);
  expect(agent.calls.map(({ input }) => JSON.parse(input).parts[0].text)).toEqual([KEY]);
});
