/** A ruling does what its case says, or nothing. */
import { expect, test } from "bun:test";
import { Steward } from "../../src/index.ts";
import { Sandbox } from "../support/sandbox.ts";

const by = "Ada";
const [KAFKA, PORT] = ["Queue runs on Kafka", "The API listens on port 8080"];
const BOTH = "Queue runs on Kafka and the API listens on port 9090";

/** To this judge, two texts that name a port conflict. */
function portJudge() {
  const judge = {
    name: "ports",
    state: "up",
    async weigh({ statement, candidates }) {
      if (judge.state === "down") throw new Error("down");
      if (judge.state === "hanging") await new Promise(() => {});
      const clash = ({ text }) => Number(/port/.test(text) && /port/.test(statement.text));
      const answers = candidates.map((one) => [one.id, { probability: clash(one) }]);
      return { conflicts: Object.fromEntries(answers) };
    },
  };
  return judge;
}

async function start(judge?) {
  const box = new Sandbox();
  const [ann, bob] = ["ann", "bob"].map(
    (author) => new Steward({ env: box.environment, author, judge }),
  );
  await ann.init({ goal: "Ship the service" });
  return {
    ann,
    bob,
    decide: (who, text, more = {}) => who.add({ section: "decisions", text, ...more }),
    rule: async (id, answer) => (await ann.resolve({ ids: [id], by, ...answer }))[0],
    brief: async (id) => (await ann.escalations({ id })).escalations[0],
    live: async () => (await ann.show({})).decisions.map(({ text }) => text),
  };
}

/** E-1 holds queue = kafka against D-2. D-1 is about the port. */
async function withQueueCase(judge?) {
  const store = await start(judge);
  await store.decide(store.ann, PORT);
  await store.decide(store.ann, "Queue runs on SQS", { key: "queue", value: "sqs" });
  const details = { key: "queue", value: "kafka", basis: "It replays", refs: ["GH-4"] };
  await store.decide(store.bob, KAFKA, details);
  return store;
}

test.each([
  ["the built-in rules", () => undefined],
  ["a judge that is waited for", portJudge],
])("%s find an amendment's clash with an older entry, and its words are kept", async (_, judge) => {
  const { ann, rule, brief, live } = await withQueueCase(judge());
  expect((await rule("E-1", { amend: BOTH, supersede: ["D-2"] })).outcome).toBe("refreshed");
  expect(await live()).toEqual([PORT, "Queue runs on SQS"]);
  expect((await ann.show({})).decisions[0].challenges).toMatchObject([{ text: BOTH }]);
  expect(await brief("E-1")).toMatchObject({
    proposal: { text: BOTH },
    amended_by: by,
    conflicts: [{ id: "D-2" }, { id: "D-1" }],
  });
  expect((await rule("E-1", { accept: true, supersede: ["D-1", "D-2"] })).outcome).toBe("amended");
  expect(await live()).toEqual([BOTH]);
  await ann.redact({ id: "D-3" });
  expect(JSON.stringify(await ann.history({}))).not.toContain("9090");
});

test("an amendment keeps no field of the refused words", async () => {
  const { ann, rule } = await withQueueCase();
  const { message } = await rule("E-1", { amend: "Queue runs on RabbitMQ", supersede: ["D-2"] });
  expect(message).toContain("Left out with the proposed words: key, value, basis.");
  const { text, key, value, basis, refs } = (await ann.show({})).decisions.at(-1);
  expect({ text, key, value, basis, refs }).toEqual({
    text: "Queue runs on RabbitMQ",
    refs: ["GH-4"],
  });
});

test("an amended update does not inherit its target's value", async () => {
  const { ann, bob, decide, rule } = await start();
  await decide(ann, "Queue runs on SQS", { key: "queue", value: "sqs" });
  await bob.update({ target: "D-1", text: KAFKA, value: "kafka" });
  await rule("E-1", { amend: "Queue runs on RabbitMQ" });
  const { decisions } = await ann.show({});
  expect(decisions.map(({ text, value }) => [text, value])).toEqual([
    ["Queue runs on RabbitMQ", undefined],
  ]);
});

async function withOutage() {
  const judge = portJudge();
  const store = await start(judge);
  await store.ann.configSet({ key: "unjudged", value: "hold" });
  await store.decide(store.ann, PORT);
  judge.state = "down";
  expect((await store.decide(store.bob, "Use port 9090")).reason).toBe("judge_unavailable");
  return { judge, ...store };
}

test("what an outage held is judged when it is accepted", async () => {
  const { judge, rule, live } = await withOutage();
  judge.state = "up";
  expect(await rule("E-1", { accept: true })).toMatchObject({
    outcome: "refreshed",
    conflicts: [{ id: "D-1" }],
  });
  expect(await live()).toEqual([PORT]);
});

test("a ruling outlasts a hanging judge, says so, and recheck then judges its entry", async () => {
  const { ann, judge, rule, brief } = await withOutage();
  await ann.configSet({ key: "judge_deadline_seconds", value: "600" });
  judge.state = "hanging";
  expect(await rule("E-1", { accept: true })).toMatchObject({
    outcome: "accepted",
    unchecked: true,
    message: expect.stringContaining("it was not judged"),
  });
  judge.state = "up";
  await ann.recheck({});
  expect((await brief("E-2")).conflicts.map(({ id }) => id)).toEqual(["D-2", "D-1"]);
});

async function withEditConflict() {
  const store = await start();
  const write = (who, text, base) => who.update({ target: "current_state", text, base });
  const { version } = await write(store.ann, "Build: red\nDocs: none\nDeploy: no", 0);
  await write(store.ann, "Build: green\nDocs: none\nDeploy: staged", version);
  await write(store.bob, "Build: flaky\nDocs: none\nDeploy: no", version);
  return { ...store, state: async () => (await store.ann.show({})).current_state };
}

test("an amendment of the stale text names the lines that it would revert", async () => {
  const { rule, state } = await withEditConflict();
  const amend = "Build: slow\nDocs: none\nDeploy: no";
  const { outcome, message } = await rule("E-1", { amend });
  expect([outcome, message]).toEqual(["refreshed", expect.stringContaining('"Deploy: staged"')]);
  expect(await state()).toBe("Build: green\nDocs: none\nDeploy: staged");
  await rule("E-1", { accept: true });
  expect(await state()).toBe(amend);
});

test.each([
  [{ accept: true }, "Build: flaky\nDocs: none\nDeploy: staged"],
  [{ amend: "Build: slow\nDocs: none\nDeploy: staged" }, "Build: slow\nDocs: none\nDeploy: staged"],
])("%j of an edit conflict keeps the other author's line", async (answer, expected) => {
  const { rule, state } = await withEditConflict();
  await rule("E-1", answer);
  expect(await state()).toBe(expected);
});

test("an amendment of an append is appended, and says so", async () => {
  const { ann, bob, rule } = await start();
  await bob.add({ section: "goal", text: "By May" });
  expect((await rule("E-1", { amend: "By June" })).message).toContain("added to the end of goal");
  expect((await ann.show({})).goal).toBe("Ship the service\nBy June");
});

test("a dispute that has lost a side is only dismissed, and comes back with it", async () => {
  const { ann, decide, rule, brief, live } = await start();
  for (const text of [KAFKA, PORT, "Logs are kept for a year"]) await decide(ann, text);
  for (const second of ["D-2", "D-3"]) await ann.dispute({ first: "D-1", second });
  await expect(rule("E-2", { reject: true })).rejects.toThrow("--supersede ID or --coexist");
  await rule("E-1", { supersede: ["D-1"] });
  await expect(rule("E-2", { supersede: ["D-3"] })).rejects.toThrow("D-1 is no longer live");
  expect((await rule("E-2", { reject: true })).outcome).toBe("cleared");
  expect(await live()).toEqual([PORT, "Logs are kept for a year"]);
  await ann.reopen({ id: "E-1", by });
  expect((await brief("E-2")).status).toBe("open");
});

test.each([[{ reject: true }], [{ accept: true, coexist: true }]])(
  "%j is not applied once the other side is gone",
  async (answer) => {
    const { ann, rule } = await withQueueCase();
    await ann.remove({ ids: ["D-2"] });
    expect(await rule("E-1", answer)).toMatchObject({ outcome: "refreshed", conflicts: [] });
    expect((await rule("E-1", { reject: true })).outcome).toBe("rejected");
  },
);

test("a held `done` whose entry is gone is only dismissed", async () => {
  const { ann, bob, rule } = await start();
  const { version: base } = await ann.add({ section: "next_actions", text: "Write the docs" });
  await ann.update({ target: "N-1", text: "Write the manual" });
  await bob.submit({
    section: "next_actions",
    operation: "done",
    base_version: base,
    content: { id: "N-1" },
  });
  await ann.remove({ ids: ["N-1"] });
  await expect(rule("E-1", { accept: true })).rejects.toThrow("N-1 was removed");
  expect((await rule("E-1", { reject: true })).outcome).toBe("rejected");
});

test("a proposal against two decisions supersedes one and stands beside the other", async () => {
  const { rule, live } = await withQueueCase();
  await rule("E-1", { amend: BOTH, supersede: ["D-2"] });
  const answer = { accept: true, supersede: ["D-2"], coexist: true };
  expect((await rule("E-1", answer)).superseded).toEqual(["D-2"]);
  expect(await live()).toEqual([PORT, BOTH]);
});

test("a case says when a rollback has undone its ruling, and can then be reopened", async () => {
  const { ann, rule, brief, live } = await withQueueCase();
  const answer = { accept: true, supersede: ["D-2"] };
  const { version } = await rule("E-1", answer);
  const undoneAfter = async (to) => {
    await ann.rollback({ to });
    return (await brief("E-1")).rolled_back_in;
  };
  expect(await undoneAfter(version - 1)).toBe(version + 1);
  expect(await undoneAfter(version)).toBeUndefined();
  expect(await undoneAfter(version + 1)).toBe(version + 3);
  expect(await ann.reopen({ id: "E-1", by })).toMatchObject({ version: version + 3, restored: [] });
  await rule("E-1", answer);
  expect(await live()).toEqual([PORT, KAFKA]);
});
