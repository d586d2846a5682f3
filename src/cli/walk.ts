/** Bare `resolve` in a terminal: each open escalation in turn, settled by one key. */
import { createInterface } from "node:readline";
import { label, parse, text } from "../document/fields.ts";
import { count } from "../document/text.ts";
import { EXIT, type ExitCode, StewardError } from "../errors.ts";
import { resolve } from "../gate/resolve.ts";
import type { Ruling } from "../gate/ruling.ts";
import type { Context } from "../operations/context.ts";
import { briefText } from "../operations/escalations.ts";
import { resolve as resolveOperation, rulingText } from "../operations/resolve.ts";
import { briefOf, type EscalationBrief } from "../store/briefs.ts";
import { findEscalation, openEscalationIds } from "../store/views/escalations.ts";
import { readInput } from "./arguments.ts";
import { flagsOf } from "./flags.ts";
import { STDOUT, styleFor, write } from "./output.ts";

type Answer = Omit<Ruling, "id" | "by" | "via">;
type Ask = (prompt: string) => Promise<string | undefined>;

interface Choice {
  key: string;
  does: string;
  answer: Answer | "amend";
}

function choicesFor({ kind, conflicts, commands, proposal }: EscalationBrief): Choice[] {
  const ids = conflicts.map(({ id }) => id);
  if (kind === "dispute") {
    const drops = ids.map(
      (id, index): Choice => ({ key: String(index + 1), does: `drop ${id}`, answer: { supersede: [id] } }),
    );
    return [...drops, { key: "b", does: "let both stand", answer: { coexist: true } }];
  }
  const [keep = "", accept = ""] = commands.map(({ does }) => does.charAt(0).toLowerCase() + does.slice(1));
  const choices: Choice[] = [
    { key: "k", does: keep, answer: { reject: true } },
    { key: "a", does: accept, answer: { accept: true, supersede: ids } },
  ];
  if (ids.length > 0) choices.push({ key: "b", does: "let both stand", answer: { accept: true, coexist: true } });
  if (proposal?.text) choices.push({ key: "e", does: "accept it in other words", answer: "amend" });
  return choices;
}

async function askAmendment(ask: Ask, { conflicts }: EscalationBrief): Promise<Answer | undefined> {
  const words = await ask("New words: ");
  if (!words) return undefined;
  const amend = { text: parse(text(""), words, "", () => "The text") };
  const supersede = conflicts.map(({ id }) => id);
  if (supersede.length === 0) return { amend };
  const side = await ask(`[a] in place of ${supersede.join(", ")}   [b] beside it > `);
  return side === "a" ? { amend, supersede } : side === "b" ? { amend, coexist: true } : undefined;
}

export async function walkEscalations(context: Context, args: readonly string[]): Promise<ExitCode> {
  const hint = "To rule without the walk, name the escalation: handoff-steward resolve E-1 --reject --by NAME";
  const { by: named } = readInput(
    args,
    flagsOf(resolveOperation).filter(({ field }) => field === "by"),
    1,
    hint,
  );
  const by = parse(label(""), named ?? context.author, hint, () => "--by");
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const typed = terminal[Symbol.asyncIterator]();
  const ask: Ask = async (prompt) => {
    terminal.setPrompt(prompt);
    terminal.prompt();
    return (await typed.next()).value?.trim();
  };
  try {
    for (const id of context.store().read(openEscalationIds))
      if ((await settle(context, id, by, ask)) === "quit") break;
  } finally {
    terminal.close();
  }
  const left = context.store().read(openEscalationIds).length;
  write(
    STDOUT,
    left > 0
      ? `\n${count(left, "escalation still waits", "escalations still wait")}.\n`
      : "Nothing waits for a person.\n",
  );
  return EXIT.done;
}

/** Asks until the escalation is closed or passed over. A refreshed brief is shown again. */
async function settle(context: Context, id: string, by: string, ask: Ask): Promise<"next" | "quit"> {
  const style = styleFor(STDOUT, context.env);
  for (;;) {
    const brief = context.store().read((sql) => {
      const record = findEscalation(sql, id);
      return record && !record.closing ? briefOf(sql, record) : undefined;
    });
    if (!brief) return "next";
    const choices = choicesFor(brief);
    const menu = [...choices, { key: "s", does: "skip" }, { key: "q", does: "quit" }];
    write(
      STDOUT,
      `\n${briefText(brief, style)}\n\n${menu.map(({ key, does }) => `${style.bold(`[${key}]`)} ${does}`).join("   ")}\n`,
    );
    const key = (await ask(`Ruling as ${by} > `))?.toLowerCase() ?? "q";
    if (key === "q" || key === "s") return key === "q" ? "quit" : "next";
    try {
      const chosen = choices.find((choice) => choice.key === key)?.answer;
      const answer = chosen === "amend" ? await askAmendment(ask, brief) : chosen;
      if (answer)
        write(
          STDOUT,
          `${rulingText(await resolve(await context.gate(), { id, by, via: context.via, ...answer }), style)}\n`,
        );
    } catch (error) {
      if (!(error instanceof StewardError) || error.exit === EXIT.failed) throw error;
      write(STDOUT, `${style.bad(error.message)}\n`);
    }
  }
}
