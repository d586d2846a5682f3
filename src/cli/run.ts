/** The command line: finds the operation, reads its input, and prints its result. */
import { isatty } from "node:tty";
import { runtime } from "#runtime";
import { openStores } from "../catalog/features.ts";
import { performWithNews } from "../catalog/perform.ts";
import { synonymsOf } from "../catalog/synonyms.ts";
import { Context, type OpenStores } from "../operations/context.ts";
import { flagsOf } from "../operations/flags.ts";
import { isStream, type Operation } from "../operations/operation.ts";
import { type Environment, processEnvironment } from "../system/environment.ts";
import { badInput, EXIT, type ExitCode, explain, StewardError } from "../system/errors.ts";
import { parse } from "../text/fields.ts";
import { jsonLine, Remarks, STDOUT, styleFor, write } from "../text/output.ts";
import { type Globals, readGlobals, readInput } from "./arguments.ts";
import { cliOperationsOf } from "./commands.ts";

/** What an agent runs all day, and is over before the JIT's work could pay off. */
const SHORT: string[] = [
  ...["add", "update", "replace", "remove", "done", "escalations", "resolve"],
  ...["status", "show", "brief", "news", "search", "task", "dispatch", "inbox", "journal"],
];

export async function runCommand(
  args: readonly string[],
  env: Environment = processEnvironment(),
): Promise<ExitCode> {
  const { globals, words } = readGlobals(args);
  if (!SHORT.includes(words[0] ?? "")) runtime.expectLongRun();
  const asked = globals.json ? "json" : globals.output;
  const remarks = new Remarks(env, asked ? asked === "json" : !isatty(STDOUT));
  const stores = openStores(env);
  try {
    if (asked && asked !== "json" && asked !== "text")
      throw badInput(
        "bad_usage",
        "--output is text or json.",
        "Leave it out to let the terminal decide.",
      );
    const suspect = args.find((word) => word.includes("\ufffd"));
    if (suspect) (await import("./typed-text.ts")).refuseMisencoded(suspect);
    const family = await cliOperationsOf(words[0] ?? "", words[1]);
    const operation =
      family.find(({ name }) => name === words.slice(0, 2).join(" ")) ??
      family.find(({ name }) => name === words[0]);
    if (!operation || globals.help) {
      const { help } = await import("./help.ts");
      return await help(globals, words, operation ? [operation] : family, env);
    }
    const context = contextFor(globals, env, stores, remarks);
    if (
      operation.name === "resolve" &&
      isatty(0) &&
      isatty(STDOUT) &&
      !readInput(args, flagsOf(operation), 1, hintFor(operation)).ids
    ) {
      const behind = await context.store().catchUp();
      if (behind) remarks.warning(behind);
      return await (await import("./walk.ts")).walkEscalations(context, args);
    }
    const results = await performWithNews(operation, await inputOf(operation, args, env), context);
    const json = asked ? asked === "json" : !operation.document && !isatty(STDOUT);
    return await print(operation, results, json, env, remarks);
  } catch (thrown) {
    const error = explain(thrown);
    remarks.error(error);
    return error.exit;
  } finally {
    for (const warning of stores.takeWarnings()) remarks.warning(warning);
    await stores.close();
  }
}

function contextFor(
  { root, as }: Globals,
  env: Environment,
  stores: OpenStores,
  remarks: Remarks,
): Context {
  const via = isatty(0) && isatty(STDOUT) ? "terminal" : "script";
  return new Context({
    env,
    door: "cli",
    stores,
    root,
    as,
    via,
    progress: (message) => remarks.progress(message),
  });
}

function hintFor({ examples }: Operation): string {
  return `For example: handoff-steward ${examples[0]} (more with --help)`;
}

async function inputOf(
  operation: Operation,
  args: readonly string[],
  env: Environment,
): Promise<unknown> {
  const { name } = operation;
  const flags = flagsOf(operation);
  const hint = hintFor(operation);
  const given = readInput(args, flags, name.split(" ").length, hint, synonymsOf(name));
  const piped = flags.some(
    ({ field, freeText }) => freeText && [given[field]].flat().includes("-"),
  );
  return parse(
    operation.input,
    piped ? await (await import("./typed-text.ts")).withPipedText(given, flags, env) : given,
    hint,
    ([wrong]) => flags.find(({ field }) => field === wrong)?.label ?? "The input",
  );
}

/** Of several results, the exit code is the first of these that occurred. */
const PRECEDENCE: ExitCode[] = [EXIT.failed, EXIT.held, EXIT.refused, EXIT.badInput];

async function print(
  operation: Operation,
  results: unknown,
  json: boolean,
  env: Environment,
  remarks: Remarks,
): Promise<ExitCode> {
  const style = styleFor(STDOUT, env);
  const exits = new Set<ExitCode>();
  try {
    for await (const result of isStream(results) ? results : [results]) {
      exits.add(operation.exit?.(result) ?? EXIT.done);
      remarks.clearProgress();
      // Nothing to say is said by printing nothing, as a server or a quiet watchdog does.
      const text =
        result === undefined ? "" : json ? jsonLine(result) : `${operation.text(result, style)}\n`;
      // A reader that has gone ends a listing, but never a batch of writes.
      if (!write(STDOUT, text) && operation.access === "read") break;
    }
  } catch (error) {
    // Exit 2 promises that nothing was written, which is no longer so in the middle of a batch.
    const midway = exits.size > 0 && error instanceof StewardError && error.exit === EXIT.badInput;
    if (!midway) throw error;
    const message = `${error.message} The batch stopped here.`;
    throw new StewardError(EXIT.failed, error.code, message, error.hint);
  }
  return PRECEDENCE.find((exit) => exits.has(exit)) ?? EXIT.done;
}
