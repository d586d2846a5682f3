/** Reading the words of a command line. */

import type { Flag } from "../operations/flags.ts";
import { badInput } from "../system/errors.ts";
import { parseId } from "../text/ids.ts";
import { oneLine } from "../text/text.ts";

export interface Globals {
  root?: string;
  as?: string;
  output?: string;
  json?: boolean;
  help?: boolean;
  version?: boolean;
}

const GLOBALS = {
  root: { type: "string" },
  as: { type: "string" },
  output: { type: "string" },
  json: { type: "boolean" },
  help: { type: "boolean", short: "h" },
  version: { type: "boolean", short: "V" },
} as const;

/** A note may well begin with a dash. Only what has the shape of a flag is taken for one. */
const FLAG_SHAPE = /^(?:--|-([a-zA-Z])|--([a-zA-Z][\w-]*)(?:=(.*))?)$/s;

type Options = Record<string, { type: "string" | "boolean"; short?: string }>;
type Token = { name?: string; value?: string; typed: string };

/** `parseArgs` would take such a note for flags, and loading it would slow every start. */
function tokensOf(args: readonly string[], options: Options): Token[] {
  const tokens: Token[] = [];
  const rest = args.toReversed();
  for (let word = rest.pop(); word !== undefined && word !== "--"; word = rest.pop()) {
    const [, letter, long, inline] = FLAG_SHAPE.exec(word) ?? [];
    const name = letter
      ? (Object.keys(options).find((known) => options[known]?.short === letter) ?? letter)
      : long;
    const takesValue = name && options[name]?.type === "string";
    const takesNext = takesValue && !FLAG_SHAPE.test(rest.at(-1) ?? "");
    tokens.push({
      name,
      value: inline ?? (takesNext ? rest.pop() : undefined),
      typed: long ? `--${long}` : word,
    });
  }
  return [...tokens, ...rest.reverse().map((typed) => ({ typed }))];
}

/** The global flags, and the words that may name a command. They can stand anywhere. */
export function readGlobals(args: readonly string[]): { globals: Globals; words: string[] } {
  const tokens = tokensOf(args, GLOBALS);
  const given = tokens.filter(({ name }) => name && Object.hasOwn(GLOBALS, name));
  const globals = Object.fromEntries(
    given.map(({ name, value }) => [
      name,
      GLOBALS[name as keyof Globals].type === "string" ? value : true,
    ]),
  );
  return { globals, words: tokens.flatMap(({ name, typed }) => (name ? [] : typed)) };
}

/** Each flag by all that it answers to: its field in either spelling, and its synonyms. */
function byName(flags: readonly Flag[], synonyms: Record<string, string>): Map<string, Flag> {
  const names = new Map<string, Flag>();
  const own = flags.map(({ field }): [string, string] => [field, field]);
  for (const [name, meant] of [...Object.entries(synonyms), ...own]) {
    const flag = flags.find(({ field }) => field === meant);
    if (!flag || (flag.positional && Object.hasOwn(GLOBALS, name))) continue;
    names.set(name, flag).set(name.replaceAll("_", "-"), flag);
  }
  return names;
}

/** The flag whose list of ids a spare word goes on with, as in `--replaces D-1 D-2`. */
function listContinuedBy(word: Token, tokens: Token[], named: Map<string, Flag>): Flag | undefined {
  if (!parseId(word.typed)) return undefined;
  const { name = "", value = "" } =
    tokens.slice(0, tokens.indexOf(word)).findLast((token) => token.name) ?? {};
  const flag = named.get(name);
  return flag?.kind === "list" && parseId(value) ? flag : undefined;
}

/** The input that the words give a command whose name takes `depth` of them. */
export function readInput(
  args: readonly string[],
  flags: readonly Flag[],
  depth: number,
  hint: string,
  synonyms: Record<string, string> = {},
): Record<string, unknown> {
  const named = byName(flags, synonyms);
  const options: Options = { ...GLOBALS };
  for (const [name, { kind }] of named)
    options[name] = { type: kind === "switch" ? "boolean" : "string" };
  const usage = (message: string): Error => badInput("bad_usage", message, hint);
  const unplaced = (message: string): Error => {
    const labels = flags.flatMap(({ label, positional }) => (positional ? [] : label)).join(" ");
    return badInput("bad_usage", message, labels ? `Its flags are ${labels}. ${hint}` : hint);
  };
  const input: Record<string, unknown> = {};
  const give = ({ field, kind, label }: Flag, value: unknown): void => {
    if (kind === "value" && field in input) throw usage(`${label} is given twice.`);
    input[field] ??= kind === "list" ? [] : value;
    if (kind === "list") (input[field] as unknown[]).push(value);
  };

  const tokens = tokensOf(args, options);
  for (const { name, value, typed } of tokens) {
    if (!name) continue;
    if (!Object.hasOwn(options, name)) throw unplaced(`There is no flag ${oneLine(typed, 60)}.`);
    const takesValue = options[name]?.type === "string";
    if (takesValue !== (value !== undefined))
      throw usage(`${typed} ${takesValue ? "needs a" : "takes no"} value.`);
    if (value === "" && Object.hasOwn(GLOBALS, name)) throw usage(`${typed} is empty.`);
    const flag = named.get(name);
    if (flag) give(flag, value ?? true);
  }
  const places = flags.filter(
    ({ positional, field, kind }) => positional && (kind === "list" || !(field in input)),
  );
  for (const [index, token] of tokens
    .filter(({ name }) => !name)
    .slice(depth)
    .entries()) {
    const { typed } = token;
    const flag =
      places[index] ??
      (places.at(-1)?.kind === "list" ? places.at(-1) : listContinuedBy(token, tokens, named));
    if (!flag)
      throw unplaced(
        `"${oneLine(typed, 60)}" is one word too many. Put a text of several words in quotes.`,
      );
    give(flag, typed);
  }
  return input;
}
