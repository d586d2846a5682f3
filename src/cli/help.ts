import { type Flag, flagsOf } from "../operations/flags.ts";
import type { Operation } from "../operations/operation.ts";
import type { Environment } from "../system/environment.ts";
import { badInput, EXIT, type ExitCode } from "../system/errors.ts";
import { VERSION } from "../system/version.ts";
import { STDOUT, styleFor, write } from "../text/output.ts";
import { lines, type Style } from "../text/style.ts";
import { oneLine } from "../text/text.ts";
import type { Globals } from "./arguments.ts";
import { CLI_COMMANDS, CLI_GROUPS, cliOperationsOf } from "./commands.ts";

const FIRST_SIX = ["init", "add", "show", "escalations", "resolve", "install"];

/** Answers a command line that names no single operation, or asks for help with one. */
export async function help(
  globals: Globals,
  words: string[],
  family: Operation[],
  env: Environment,
): Promise<ExitCode> {
  const [first, second] = words;
  if (first === "help") {
    const named = await cliOperationsOf(second ?? "");
    const exact = named.filter(({ name }) => name === words.slice(1).join(" "));
    return help({ help: true }, words.slice(1), exact.length > 0 ? exact : named, env);
  }
  if (first && family.length === 0) throw unknownCommand(first);
  if (first && !globals.help) {
    const choices = family.map(({ name }) => name.split(" ")[1]).join(", ");
    const message = second
      ? `${first} has no command ${oneLine(second, 40)}.`
      : `${first} needs a second word.`;
    throw badInput(
      "bad_usage",
      message,
      `It is one of: ${choices}. More with: handoff-steward ${first} --help`,
    );
  }
  const style = styleFor(STDOUT, env);
  const pages = family.map((operation) => commandHelp(operation, style)).join("\n\n\n");
  write(
    STDOUT,
    `${globals.version ? `handoff-steward ${VERSION}` : pages || (await overview(style))}\n`,
  );
  return EXIT.done;
}

function unknownCommand(typed: string): Error {
  const letters = (word: string): string => [...new Set(word)].sort().join("");
  const close = Object.keys(CLI_COMMANDS).filter(
    (word) => word.startsWith(typed.slice(0, 3)) || letters(word) === letters(typed),
  );
  const hint =
    close.length > 0
      ? `Did you mean ${close.join(" or ")}?`
      : "See them all with: handoff-steward --help";
  return badInput("bad_usage", `There is no command ${oneLine(typed, 40)}.`, hint);
}

async function overview(style: Style): Promise<string> {
  const leading = (await Promise.all(FIRST_SIX.map((word) => cliOperationsOf(word)))).flat();
  return lines(
    "handoff-steward keeps one handoff document for many agents: they propose, " +
      "a judge weighs, a person rules on the rest.",
    "",
    style.bold("Start here"),
    leading.map(({ name, summary }) => `  ${name.padEnd(13)}${summary}`),
    "",
    Object.entries(CLI_GROUPS).map(
      ([group, commands]) => `${style.bold(group.padEnd(11))}${Object.keys(commands).join("  ")}`,
    ),
    "",
    style.bold("Anywhere"),
    "  --root FOLDER        The store; by default HANDOFF_STORE, or the one in this repository",
    "  --as NAME            Your author_ref; by default HANDOFF_AUTHOR, the agent's session, " +
      "or your user name",
    "  --output text|json   Text in a terminal and JSON in a pipe, unless you say; " +
      "--json is short for it",
    "  -                    In place of a text: read it from standard input",
    "  --help, --version",
    "",
    "Exit codes: 0 done, 1 failed, 2 bad input, 3 held for a person, 4 refused by a rule.",
  );
}

export function usageOf(operation: Operation): string {
  const shown = flagsOf(operation).filter(({ positional, required }) => positional || required);
  return [
    "handoff-steward",
    operation.name,
    ...shown.map((flag) => (flag.required ? spell(flag) : `[${spell(flag)}]`)),
  ].join(" ");
}

function fitBesideFlag(choices: readonly string[]): boolean {
  return choices.length <= 4 && choices.join("|").length <= 24;
}

export function spell({ label, kind, positional, choices }: Flag): string {
  const value = choices && fitBesideFlag(choices) ? choices.join("|") : "VALUE";
  const typed = positional || kind === "switch" ? label : `${label} ${value}`;
  return `${typed}${kind === "list" ? "…" : ""}`;
}

export function explainFlag({ help, choices }: Flag): string {
  return choices && !fitBesideFlag(choices) ? `${help}: ${choices.join(", ")}` : help;
}

function commandHelp(operation: Operation, style: Style): string {
  const flags = flagsOf(operation);
  const width = Math.max(0, ...flags.map((flag) => spell(flag).length)) + 3;
  return lines(
    style.bold(usageOf(operation)),
    "",
    `${operation.summary}.`,
    operation.details,
    flags.length > 0 && "",
    flags.map((flag) => `  ${spell(flag).padEnd(width)}${explainFlag(flag)}`),
    "",
    style.bold(operation.examples.length > 1 ? "Examples" : "Example"),
    operation.examples.map((example) => `  handoff-steward ${example}`),
  );
}
