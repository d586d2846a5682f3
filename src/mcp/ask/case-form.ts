/** An escalation as a client's form, and a filled form as a ruling. */
import type { ElicitRequestFormParams } from "@modelcontextprotocol/server";
import type { RulingChoice } from "../../gate/rulings/case-choices.ts";
import type { Side } from "../../gate/rulings/case-sides.ts";
import { caseText, resultsText } from "../../gate/rulings/case-text.ts";
import type { CaseView } from "../../gate/rulings/case-view.ts";
import type { EscalationBrief } from "../../gate/rulings/escalation-brief.ts";
import type { Ruling } from "../../gate/rulings/ruling.ts";
import { badInput } from "../../system/errors.ts";
import * as field from "../../text/fields.ts";
import { createStyle, lines } from "../../text/style.ts";
import { count, oneLine, truncate } from "../../text/text.ts";
import { unmarked } from "../../text/word-marks.ts";

/** A form has to fit a window. It says what it leaves out. */
const MOST_SIDES = 6;
const MOST_CHARACTERS = 1500;
const MOST_ITEMS = 5;
/** Of the proposed words, which stand above. */
const MOST_REPEATED = 100;

const AGAIN = "Nothing was ruled. Tell the user, and call list_escalations with ask again.";

interface Option extends Pick<RulingChoice, "answer"> {
  amends: boolean;
}

function rewordLabel({ does }: RulingChoice): string {
  return `Reword: ${does}`;
}

/** By their labels, since a plain list of texts is the one kind that every revision shows. */
function optionsOf({ choices, amendments }: CaseView): Map<string, Option> {
  return new Map([
    ...choices.map(({ does, answer }): [string, Option] => [
      oneLine(does, 200),
      { answer, amends: false },
    ]),
    ...amendments.map((choice): [string, Option] => [
      rewordLabel(choice),
      { answer: choice.answer, amends: true },
    ]),
  ]);
}

function shortened(side: Side): Side {
  return {
    ...side,
    pieces: unmarked(truncate(side.text ?? "", MOST_CHARACTERS)),
    evidence: side.evidence?.slice(0, MOST_ITEMS),
    refs: side.refs?.slice(0, MOST_ITEMS),
  };
}

function messageOf(brief: EscalationBrief, view: CaseView, root: string): string {
  const style = createStyle(false);
  const standing = view.standing.slice(0, MOST_SIDES).map(shortened);
  const challenger = view.challenger && shortened(view.challenger);
  const shown = caseText(brief, { ...view, standing, challenger, gauges: [] }, style);
  const isWhole = shown === caseText(brief, { ...view, gauges: [] }, style);
  const hidden = view.standing.length - standing.length;
  const cut =
    hidden > 0 ? `${count(hidden, "more entry is", "more entries are")} not` : "Not all is";
  const short = (text: string): string =>
    truncate(text, text === challenger?.text ? MOST_REPEATED : MOST_CHARACTERS);
  // The amendments differ from one another as the rulings do, so the first speaks for all.
  const reworded = resultsText(view.amendments.slice(0, 1), rewordLabel, style, short);
  const isMerged = view.amendments.length > 0 && view.draft !== brief.proposal?.text;
  return lines(
    shown,
    "",
    resultsText(view.choices, ({ does }) => oneLine(does, 200), style, short),
    reworded !== "" && reworded,
    isMerged && `  To reword, start from:\n    | ${style.quote(short(view.draft))}`,
    "",
    !isWhole && `${cut} shown. Read the whole case with: handoff-steward escalations ${brief.id}`,
    `Your ruling goes into ${oneLine(root)}. Decline to leave ${brief.id} open.`,
  );
}

/** No ruling is chosen beforehand, so a client that accepts forms unread rules on nothing. */
export function formOf(
  brief: EscalationBrief,
  view: CaseView,
  root: string,
  person: string,
): ElicitRequestFormParams {
  const words = { type: "string", title: "New words", description: "Only for Reword" } as const;
  return {
    message: messageOf(brief, view, root),
    requestedSchema: {
      type: "object",
      properties: {
        ruling: { type: "string", title: "Ruling", enum: [...optionsOf(view).keys()] },
        ...(view.amendments.length > 0 && { words }),
        by: { type: "string", title: "Your name", default: person },
      },
      required: ["ruling"],
    },
  };
}

export function rulingIn(
  content: Record<string, unknown>,
  view: CaseView,
  person: string,
): Omit<Ruling, "id" | "via"> {
  const typed = (name: string): unknown =>
    typeof content[name] === "string" ? content[name].trim() || undefined : content[name];
  const option = optionsOf(view).get(String(content.ruling));
  if (!option) throw badInput("bad_ruling", "The form names none of its rulings.", AGAIN);
  const by = field.parse(field.label(""), typed("by") ?? person, AGAIN, () => "The name");
  if (!typed("words")) {
    if (!option.amends) return { ...option.answer, by };
    throw badInput("bad_ruling", "The user chose Reword, but gave no new words.", AGAIN);
  }
  const text = field.parse(field.text(""), typed("words"), AGAIN, () => "The new words");
  if (option.amends) return { ...option.answer, amend: { text }, by };
  const message = `The user gave new words, but chose "${content.ruling}", which takes none.`;
  throw badInput("bad_ruling", `${message} The words: ${oneLine(text)}`, AGAIN);
}
