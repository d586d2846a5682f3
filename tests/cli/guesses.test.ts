import { expect, test } from "bun:test";
import { synonymsOf } from "../../src/catalog/synonyms.ts";
import { readInput } from "../../src/cli/arguments.ts";
import { allCliOperations } from "../../src/cli/commands.ts";
import { commandsLike, wordsLike } from "../../src/cli/suggest.ts";
import { flagsOf } from "../../src/operations/flags.ts";
import { connect } from "../support/mcp.ts";
import { Sandbox } from "../support/sandbox.ts";

const operations = await allCliOperations();

function read(name: string, line: string) {
  const flags = flagsOf(operations.find((operation) => operation.name === name));
  return readInput(line.split(" "), flags, 0, "", synonymsOf(name));
}

test.each([
  ["task done", "T-1 --evidence a --wrote b", { id: "T-1", wrote: ["a", "b"] }],
  ["task done", "--id T-1 --summary x", { id: "T-1", result: "x" }],
  ["task add", "--title x --blocked_by T-1", { title: "x", blocked_by: ["T-1"] }],
  ["add", "x --section notes", { section: "notes", text: "x" }],
  ["add", "notes --content x --reason y", { section: "notes", text: "x", basis: "y" }],
  ["remove", "--id Q-1 Q-2 --reason x", { ids: ["Q-1", "Q-2"], summary: "x" }],
])("`%s %s` works", (name, line, input) => {
  expect(read(name, line)).toEqual(input);
});

test("a value that is given under two names is refused, not lost", () => {
  expect(() => read("task done", "T-1 --result a --summary b")).toThrow("given twice");
  expect(() => read("add", "notes a --text b")).toThrow("one word too many");
});

test("every synonym stands for a field of its command, and is not one itself", () => {
  for (const { name, input } of operations)
    for (const [synonym, field] of Object.entries(synonymsOf(name))) {
      expect(Object.keys(input.shape), name).toContain(field);
      expect(Object.keys(input.shape), name).not.toContain(synonym);
    }
});

test("a word that is no command leads to the one that was meant", () => {
  const names = operations.map(({ name }) => name);
  expect(commandsLike("claim", names)).toEqual(["task claim"]);
  expect(commandsLike("delete", names)).toEqual(["remove"]);
  expect(commandsLike("decision", names)).toEqual(["add decisions TEXT", "show decisions"]);
  expect(commandsLike("tasks", names)).toEqual(["task"]);
  expect(wordsLike("complete", ["claim", "done", "add"])).toEqual(["done"]);
});

test("an id or a flag in the wrong place names the right one, and a family's help is short", async () => {
  const box = await Sandbox.withStore();
  const hintOf = async (line) => (await box.run(line.split(" "))).error.hint;
  expect(await hintOf("done T-2")).toContain("handoff-steward task done T-2");
  expect(await hintOf("task done N-1")).toContain("handoff-steward done N-1");
  expect(await hintOf("task done T-1 --proof x")).toContain("--result --wrote --check");
  expect(await hintOf("task create x")).toStartWith("Did you mean task add?");
  const { stdout } = await box.run(["task", "--help"]);
  expect(stdout).toContain("task done ID --claim --result --wrote --check\n");
  expect(stdout.length).toBeLessThan(1800);
});

test("over MCP a flat proposal and a synonym work, and text is offered in place of JSON", async () => {
  const box = await Sandbox.withStore();
  await using mcp = await connect(box);
  const said = { text: "Uploads go to S3", key: "uploads", value: "s3" };
  const verdict = await mcp.call("submit_proposal", { section: "decisions", ...said });
  expect(verdict).toMatchObject({ entry: "D-1", warnings: [] });
  expect(await box.ok(["show", "D-1"])).toMatchObject(said);
  const both = await mcp.call("submit_proposal", { section: "notes", content: "A", text: "B" });
  expect(both.warnings).toEqual([expect.stringContaining("not used: text")]);
  const beside = { section: "notes", content: "C", basis: "D", output: "text" };
  expect(await mcp.call("submit_proposal", beside)).toEqual({
    text: expect.stringMatching(/^Added R-2 in version 3\.[^\n]*$/),
  });
  expect(await box.ok(["show", "R-2"])).toMatchObject({ text: "C", basis: "D" });

  box.write("a.txt", "a");
  await mcp.call("task", { action: "add", title: "One" });
  await mcp.call("task", { action: "claim" });
  const done = await mcp.call("task", { action: "done", id: "T-1", evidence: ["a.txt"] });
  expect(done.files).toMatchObject([{ path: "a.txt" }]);
  expect((await mcp.call("task", { action: "list", output: "text" })).text).toMatch(/^T-1 +done/);
  expect((await mcp.call("get_status", { since: 3 })).brief).toContain("No entry has changed");
});
