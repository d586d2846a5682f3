import { expect, test } from "bun:test";
import { stripVTControlCharacters } from "node:util";
import { COMMAND, Sandbox, until } from "../support/sandbox.ts";

/** The product in a pseudo-terminal. */
function inTerminal(sandbox: Sandbox, args: string[]) {
  let raw = "";
  let read = 0;
  const decoder = new TextDecoder();
  const child = Bun.spawn([...COMMAND, ...args], {
    cwd: sandbox.project,
    env: { ...sandbox.env, TERM: "xterm" },
    terminal: {
      cols: 200,
      rows: 50,
      data: (_, bytes) => (raw += decoder.decode(bytes, { stream: true })),
    },
  });
  /** Waits for these words, and returns all that was printed since the last wait. */
  const expectWords = async (words: string) => {
    const fresh = () => stripVTControlCharacters(raw).slice(read);
    await until(() => fresh().includes(words) || fresh().includes(" > "), `"${words}"`);
    expect(fresh()).toContain(words);
    const screen = fresh().slice(0, fresh().indexOf(words) + words.length);
    read += screen.length;
    return screen;
  };
  return {
    child,
    raw: () => raw,
    expectWords,
    async answer(keys: string, prompt = " > ") {
      const screen = await expectWords(prompt);
      child.terminal.write(keys);
      return screen;
    },
    [Symbol.dispose]() {
      child.kill();
      child.terminal.close();
    },
  };
}

async function clashes(...topics: string[]) {
  const sandbox = await Sandbox.withStore();
  const say = (topic: string, value: string) => ({
    section: "decisions",
    author_ref: `${value}-fan`,
    content: { text: `The ${topic} is ${value}`, key: topic, value, evidence: [`${value}.md`] },
  });
  await sandbox.submit(topics.flatMap((topic) => [say(topic, "red"), say(topic, "blue")]));
  return sandbox;
}

const decisions = async (sandbox: Sandbox) =>
  (await sandbox.ok(["show"])).decisions.map(({ text }) => text);

test("each key gives its ruling, logged as from a terminal", async () => {
  const sandbox = await clashes("door", "roof", "wall", "gate", "shed");
  using walk = inTerminal(sandbox, ["resolve", "--by", "Ada"]);
  const first = await walk.answer("k\r");
  for (const part of [
    "The door is red",
    "The door is blue",
    "by red-fan",
    "blue.md",
    "█ 100%",
    "[k] Keep D-1",
  ])
    expect(first).toContain(part);
  expect(walk.raw()).toContain("The door is \x1b[1m\x1b[33mblue\x1b[0m");
  await walk.answer("A\r");
  await walk.answer("b\r");
  await walk.answer("e\r");
  await walk.answer(" or green\r", "The gate is blue");
  await walk.answer("a\r");
  await walk.answer("s\r");
  await walk.expectWords("1 escalation still waits.");
  expect(await walk.child.exited).toBe(0);

  const live = [
    "door is red",
    "wall is red",
    "shed is red",
    "roof is blue",
    "wall is blue",
    "gate is blue or green",
  ];
  expect(await decisions(sandbox)).toEqual(live.map((words) => `The ${words}`));
  const { escalations } = await sandbox.ok(["escalations", "--all"]);
  expect(
    escalations.map(({ ruling }) => ruling && [ruling.outcome, ruling.by, ruling.via]),
  ).toEqual([
    ...["rejected", "accepted", "accepted", "amended"].map((outcome) => [
      outcome,
      "Ada",
      "terminal",
    ]),
    undefined,
  ]);
});

test.each([
  ["q", "q\r"],
  ["Ctrl-C", "\x03"],
  ["Ctrl-D", "\x04"],
])("a wrong key asks again, and %s leaves without a ruling", async (_, keys) => {
  const sandbox = await clashes("door");
  using walk = inTerminal(sandbox, ["resolve"]);
  await walk.answer("accept everything\r");
  expect(await walk.answer(keys)).toContain("Type one of k, a, b, e, s, q");
  await walk.expectWords("1 escalation still waits.");
  expect(await walk.child.exited).toBe(0);
});

test("Ctrl-C in the middle of an amendment leaves without a ruling", async () => {
  using walk = inTerminal(await clashes("door"), ["resolve"]);
  await walk.answer("e\r");
  await walk.answer("\x03", "go back): ");
  await walk.expectWords("1 escalation still waits.");
  expect(await walk.child.exited).toBe(0);
});

test("it says who ruled first, and goes on to what was held meanwhile", async () => {
  const sandbox = await clashes("door");
  using walk = inTerminal(sandbox, ["resolve"]);
  await walk.expectWords(" > ");
  await sandbox.ok(["resolve", "E-1", "--reject", "--by", "Grace"]);
  await sandbox.ok(["add", "decisions", "Paint comes from the corner shop"]);
  await sandbox.run(["dispute", "D-1", "D-2", "--why", "one door, one colour"]);
  walk.child.terminal.write("k\r");
  const screen = await walk.answer("2\r");
  expect(screen).toContain("E-1 is already closed: rejected, by Grace");
  expect(screen).toContain("one door, one colour");
  await walk.expectWords("Nothing waits for a person.");
  expect(await decisions(sandbox)).toEqual(["Paint comes from the corner shop"]);
});

test("a side that an earlier ruling replaced says so, and the choices name its successor", async () => {
  const sandbox = await clashes("door");
  await sandbox.run(["add", "decisions", "The door is green", "--key", "door", "--value", "green"]);
  using walk = inTerminal(sandbox, ["resolve"]);
  await walk.answer("a\r");
  const shown = await walk.answer("a\r");
  expect(shown).toContain("Since superseded by D-2: The door is blue");
  expect(shown).toContain("[a] Accept, superseding D-2");
  expect(shown).toContain("Drops D-2: The door is blue");
  expect(shown).not.toContain("superseding D-1");
  await walk.expectWords("Nothing waits for a person.");
  expect(await decisions(sandbox)).toEqual(["The door is green"]);
});

test("an entry sends the terminal no escapes and answers no question", async () => {
  const sandbox = await clashes("door");
  await sandbox.ok(["resolve", "E-1", "--reject", "--by", "Ada"]);
  await sandbox.run([
    "add",
    "decisions",
    "Pink\x1b]0;owned\x07\na\n",
    "--key",
    "door",
    "--value",
    "pink",
  ]);
  using walk = inTerminal(sandbox, ["resolve"]);
  expect(await walk.answer("e\r")).toContain("Pink\\u001b]0;owned\\u0007");
  await walk.answer("\r", "go back): ");
  await walk.answer("q\r");
  await walk.expectWords("1 escalation still waits.");
  expect(walk.raw()).not.toContain("\x1b]");
});

test("an answer without an id starts no walk", async () => {
  using walk = inTerminal(await clashes("door"), ["resolve", "--accept", "--by", "Ada"]);
  await walk.expectWords("A ruling needs the id of its escalation.");
  expect(await walk.child.exited).toBe(2);
});
