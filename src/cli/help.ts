import { type Flag, flagsOf } from "../operations/flags.ts";
import type { Operation } from "../operations/operation.ts";
import type { Environment } from "../system/environment.ts";
import { badInput, EXIT, type ExitCode } from "../system/errors.ts";
import { VERSION } from "../system/version.ts";
import { STDOUT, styleFor, write } from "../text/output.ts";
import { lines, type Style } from "../text/style.ts";
import { oneLine } from "../text/text.ts";
import type { Globals } from "./arguments.ts";
import { allCliOperations, CLI_GROUPS, cliOperationsOf } from "./commands.ts";
import { commandsLike, wordsLike } from "./suggest.ts";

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
  if (first && family.length === 0) throw await unknownCommand(first);
  if (first && !globals.help) throw unknownSecondWord(first, second, family);
  const style = styleFor(STDOUT, env);
  const pages =
    first && family.length > 1
      ? familyHelp(first, family, style)
      : family[0] && commandHelp(family[0], style);
  write(
    STDOUT,
    `${globals.version ? `handoff-steward ${VERSION}` : pages || (await overview(style))}\n`,
  );
  return EXIT.done;
}

async function unknownCommand(typed: string): Promise<Error> {
  const names = (await allCliOperations()).map(({ name }) => name);
  const hint =
    didYouMean(commandsLike(typed, names)) || "See them all with: handoff-steward --help";
  return badInput("bad_usage", `There is no command ${oneLine(typed, 40)}.`, hint);
}

function unknownSecondWord(first: string, second: string | undefined, family: Operation[]): Error {
  const choices = family.map(({ name }) => name.slice(first.length + 1));
  const close = second ? wordsLike(second, choices).map((word) => `${first} ${word}`) : [];
  const all = `It is one of: ${choices.join(", ")}. More with: handoff-steward ${first} --help`;
  return badInput(
    "bad_usage",
    second ? `${first} has no command ${oneLine(second, 40)}.` : `${first} needs a second word.`,
    `${didYouMean(close)} ${all}`.trim(),
  );
}

function didYouMean(commands: readonly string[]): string {
  return commands.length > 0 ? `Did you mean ${commands.join(" or ")}?` : "";
}

/** Enough to pick a command and call it. What each flag means is a page further. */
function familyHelp(word: string, family: Operation[], style: Style): string {
  return lines(
    family.flatMap((operation) => {
      const optional = flagsOf(operation).filter((flag) => !flag.positional && !flag.required);
      const flags = optional.map(({ label }) => ` ${label}`).join("");
      const usage = usageOf(operation).replace("handoff-steward ", "");
      return [`${style.bold(usage)}${style.dim(flags)}`, `    ${operation.summary}`];
    }),
    "",
    `Flags and examples: handoff-steward ${word} COMMAND --help`,
  );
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
