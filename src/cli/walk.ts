/** Bare `resolve` in a terminal: each open escalation in turn, settled by a letter and Enter. */

import { createInterface } from "node:readline";
import { resolve as resolveOperation, rulingText } from "../gate/commands/resolve.ts";
import { openEscalationIds } from "../gate/fold/escalations.ts";
import { gateFor } from "../gate/open.ts";
import type { RulingChoice } from "../gate/rulings/case-choices.ts";
import { resolveShown } from "../gate/rulings/case-fingerprint.ts";
import { caseText, resultsText } from "../gate/rulings/case-text.ts";
import { showCase } from "../gate/rulings/case-view.ts";
import type { Ruling } from "../gate/rulings/ruling.ts";
import type { Context } from "../operations/context.ts";
import { flagsOf } from "../operations/flags.ts";
import { badInput, EXIT, type ExitCode, StewardError } from "../system/errors.ts";
import { label, parse, text } from "../text/fields.ts";
import { STDOUT, styleFor, write } from "../text/output.ts";
import type { Style } from "../text/style.ts";
import { count, oneLine, visible } from "../text/text.ts";
import { readInput } from "./arguments.ts";

type Answer = Omit<Ruling, "id" | "by" | "via">;
type Option = Pick<RulingChoice, "key" | "does">;

interface Walk {
  context: Context;
  by: string;
  style: Style;
  /** The line that is typed, or nothing after Ctrl-C or Ctrl-D. */
  ask(prompt: string, draft?: string): Promise<string | undefined>;
}

const AMEND: Option = { key: "e", does: "Amend" };
const SKIP: Option = { key: "s", does: "Skip" };
const QUIT: Option = { key: "q", does: "Quit" };

function say(line: string): void {
  write(STDOUT, `${line}\n`);
}

export async function walkEscalations(
  context: Context,
  args: readonly string[],
): Promise<ExitCode> {
  const hint =
    "To rule without the walk, name the escalation: handoff-steward resolve E-1 --reject --by NAME";
  const { by: named, ...answer } = readInput(args, flagsOf(resolveOperation), 1, hint);
  if (Object.keys(answer).length > 0)
    throw badInput("bad_usage", "A ruling needs the id of its escalation.", hint);
  const by = parse(label(""), named ?? context.author, hint, () => "--by");
  const open = (): string[] => context.store().read(openEscalationIds);
  const met = new Set<string>();
  // Read anew each time, so that one which is held meanwhile gets its turn too.
  const next = (): string | undefined => open().find((id) => !met.has(id));

  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const typed = terminal[Symbol.asyncIterator]();
  let closed = false;
  terminal.on("close", () => {
    closed = true;
  });
  const ask: Walk["ask"] = async (prompt, draft) => {
    if (closed) return undefined;
    terminal.setPrompt(prompt);
    terminal.prompt();
    if (draft) terminal.write(draft);
    return (await typed.next()).value?.trim();
  };
  try {
    const walk = { context, by, ask, style: styleFor(STDOUT, context.env) };
    for (let id = next(); id && (await settle(walk, id)) === "next"; id = next()) met.add(id);
  } finally {
    terminal.close();
  }
  const left = open().length;
  say(
    left > 0
      ? `\n${count(left, "escalation still waits", "escalations still wait")}.`
      : "Nothing waits for a person.",
  );
  return EXIT.done;
}

function sayResults({ style }: Walk, choices: RulingChoice[]): void {
  say(`\n${resultsText(choices, ({ does }) => style.bold(style.line(does)), style)}`);
}

async function choose<Chosen extends Option>(
  { ask, by, style }: Walk,
  options: Chosen[],
): Promise<Chosen | undefined> {
  const menu = options.map(({ key, does }) => `${style.bold(`[${key}]`)} ${style.line(does)}`);
  say(`\n${menu.join("   ")}`);
  for (;;) {
    const typed = (await ask(`Ruling as ${by} > `))?.toLowerCase();
    const chosen = options.find(({ key }) => key === typed);
    if (chosen || typed === undefined) return chosen;
    say(`Type one of ${options.map(({ key }) => key).join(", ")}, then Enter.`);
  }
}

async function askAmendment(
  walk: Walk,
  amendments: RulingChoice[],
  proposed = "",
): Promise<Answer | undefined> {
  sayResults(walk, amendments);
  if (proposed.includes("\n"))
    say("\nOne line can be typed here. To edit several, use the page or `resolve --amend`.");
  // The proposed words are there to edit, unless the line editor would obey something in them.
  const words = await walk.ask(
    "New words (none to go back): ",
    oneLine(proposed) === proposed ? proposed : undefined,
  );
  if (!words) return undefined;
  const amend = { text: parse(text(""), words, "", () => "The text") };
  const chosen = amendments.length > 1 ? await choose(walk, amendments) : amendments[0];
  return chosen && { amend, ...chosen.answer };
}

/** Asks until the escalation is closed or passed over. A refreshed brief is shown again. */
async function settle(walk: Walk, id: string): Promise<"next" | "quit"> {
  const { context, by, style } = walk;
  for (;;) {
    const { brief, view } = context.store().read((sql) => showCase(context.store(), sql, id));
    if (brief.ruling) return "next";
    say(`\n${caseText(brief, view, style)}`);
    sayResults(walk, view.choices);
    const chosen = await choose(walk, [
      ...view.choices,
      ...(view.amendments.length > 0 ? [AMEND] : []),
      SKIP,
      QUIT,
    ]);
    if (!chosen || chosen === QUIT) return "quit";
    if (chosen === SKIP) return "next";
    try {
      const answer =
        view.choices.find((choice) => choice === chosen)?.answer ??
        (await askAmendment(walk, view.amendments, view.draft));
      if (!answer) continue;
      const ruling = { id, by, via: context.via, ...answer };
      const ruled = await resolveShown(await gateFor(context), ruling, view.revision);
      say(rulingText(ruled, style));
    } catch (error) {
      if (!(error instanceof StewardError) || error.exit === EXIT.failed) throw error;
      say(style.bad(visible(error.message)));
    }
  }
}
