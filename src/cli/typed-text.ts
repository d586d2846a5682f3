/** Texts that a command line cannot carry as they are: `-`, and bytes that are not UTF-8. */
import { isUtf8 } from "node:buffer";
import { existsSync, readFileSync } from "node:fs";
import { isatty } from "node:tty";
import type { Flag } from "../operations/flags.ts";
import { readInput } from "../operations/input-file.ts";
import type { Environment } from "../system/environment.ts";
import { badInput, StewardError } from "../system/errors.ts";
import { LIMITS, oneLine } from "../text/text.ts";

type Given = Record<string, unknown>;

const PIPE_IT =
  "Pipe the text in as UTF-8, or give it in quotes. " +
  `It may have ${LIMITS.textCharacters} characters.`;

/** Puts standard input in the place of the one free text that is given as `-`. */
export async function withPipedText(
  given: Given,
  flags: readonly Flag[],
  env: Environment,
): Promise<Given> {
  const dashes = flags.flatMap((flag) =>
    [given[flag.field]].flat().flatMap((value) => (value === "-" ? flag : [])),
  );
  const [{ field, label }, ...others] = dashes as [Flag, ...Flag[]];
  if (others.length > 0) {
    throw badInput(
      "bad_usage",
      `Standard input can be read once, but - stands for ${label} and ${others[0]?.label}.`,
      "Give all but one of them in quotes.",
    );
  }
  const text = await pipedText(label, env);
  const fill = (value: unknown): unknown => (value === "-" ? text : value);
  const typed = given[field];
  return { ...given, [field]: Array.isArray(typed) ? typed.map(fill) : text };
}

async function pipedText(label: string, env: Environment): Promise<string> {
  const reads = `${label} is -, which reads standard input`;
  if (isatty(0)) throw badInput("bad_usage", `${reads}, but that is a terminal.`, PIPE_IT);
  const text = await readInput(env, "-", LIMITS.proposalBytes).catch((error: unknown) => {
    // Its own hints are about files, and name flags that these commands lack.
    throw error instanceof StewardError ? badInput(error.code, error.message, PIPE_IT) : error;
  });
  if (!text.trim()) throw badInput("bad_input", `${reads}, but that is empty.`, PIPE_IT);
  return text;
}

const RAW_ARGUMENTS = "/proc/self/cmdline";

/**
 * The runtime has put U+FFFD in the place of any bytes that are not UTF-8. Only Linux still has the
 * bytes, which tell that from a U+FFFD that was meant.
 */
export function refuseMisencoded(word: string): void {
  if (existsSync(RAW_ARGUMENTS) && isUtf8(readFileSync(RAW_ARGUMENTS))) return;
  throw badInput(
    "bad_encoding",
    `The argument "${oneLine(word, 60)}" is not UTF-8 text.`,
    "Convert it, as with `iconv -f gbk -t utf-8`, and give it again or pipe it to -.",
  );
}
