import { expect, test } from "bun:test";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { parse as split } from "shell-quote";
import { commandsPage, PAGE } from "../../scripts/commands-page.ts";
import { readInput } from "../../src/cli/arguments.ts";
import { allCliOperations } from "../../src/cli/commands.ts";
import { flagsOf } from "../../src/operations/flags.ts";
import { parse } from "../../src/text/fields.ts";
import { Sandbox } from "../support/sandbox.ts";

test.each(await allCliOperations())(
  "$name has examples that it accepts, and help for each flag",
  (operation) => {
    const flags = flagsOf(operation);
    expect(flags.filter(({ help }) => !help)).toEqual([]);
    expect(operation.examples).not.toBeEmpty();
    for (const example of operation.examples) {
      const words = split(example, (name) => name);
      const end = words.findIndex((word) => typeof word !== "string");
      parse(
        operation.input,
        readInput(
          end < 0 ? words : words.slice(0, end),
          flags,
          operation.name.split(" ").length,
          "",
        ),
        "",
      );
    }
  },
);

test("docs/commands.md is what `npm run docs` writes", async () => {
  expect(readFileSync(PAGE, "utf8")).toBe(await commandsPage());
});

test.each([
  ["dis", ["dispute", "dispatch"]],
  ["task cl", ["claim"]],
  ["--root task add de", ["decisions", "dead_ends"]],
  ["resolve E-1 --su", ["--supersede"]],
  ["task list --json --rea", ["--ready"]],
])("bash completes `%s`", async (line, expected) => {
  const box = new Sandbox();
  const { script } = await box.ok(["completions", "bash"]);
  const ask = `COMP_WORDS=(x ${line}); COMP_CWORD=${line.split(" ").length}; _handoff_steward; echo "\${COMPREPLY[@]}"`;
  expect(
    execFileSync("bash", ["-c", `${script}\n${ask}`], { env: box.env, encoding: "utf8" })
      .trim()
      .split(" "),
  ).toEqual(expected);
});
