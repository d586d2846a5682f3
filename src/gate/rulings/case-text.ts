/** An escalation as text, for a terminal or a client's form. */
import { LIST_FIELDS, TEXT_FIELDS } from "../../document/entry.ts";
import { lines, type Style } from "../../text/style.ts";
import type { RulingChoice } from "./case-choices.ts";
import type { Gauge } from "./case-gauges.ts";
import { type ChoiceResult, changesNothing } from "./case-result.ts";
import type { Side } from "./case-sides.ts";
import type { CaseView } from "./case-view.ts";
import type { EscalationBrief } from "./escalation-brief.ts";
import { reasonLabel } from "./reason-label.ts";

const BAR = 20;

function sideLines(side: Side, paint: (text: string) => string, style: Style): string {
  const text = side.pieces
    .map(({ text, marked }) => (marked ? paint(style.quote(text)) : style.quote(text)))
    .join("");
  const details = ([...TEXT_FIELDS.slice(1), "summary", ...LIST_FIELDS] as const).flatMap((name) =>
    [side[name] ?? []].flat().map((value) => style.dim(`    ${name}: ${style.line(value, 400)}`)),
  );
  const author = style.dim(`by ${style.line(side.author_ref)}`);
  return lines(
    "",
    `  ${style.bold(`${side.role}: ${side.id}`)}  ${author}`,
    text !== "" && `    | ${text}`,
    details,
    side.since && style.bad(`    ${side.since}`),
  );
}

function gaugeLine({ label, share, note = "" }: Gauge, style: Style): string {
  const bar = "█".repeat(Math.round(share * BAR)).padEnd(BAR, "░");
  const percent = `${Math.round(share * 100)}%`.padStart(4);
  return `  ${label.padEnd(24)} ${bar} ${percent}  ${style.dim(style.line(note))}`;
}

/** The case's sides have every entry in full, so a result repeats only this many, in a line. */
const MOST_LISTED = 3;

/** What each choice would do. `label` names one, and `cut` shortens a long text. */
export function resultsText(
  choices: readonly RulingChoice[],
  label: (choice: RulingChoice) => string,
  style: Style,
  cut = (text: string): string => text,
): string {
  const quoted = (heading: string, text: string): string =>
    `${heading}: ${text.includes("\n") ? "\n    | " : ""}${style.quote(cut(text))}`;
  const listed = (verb: string, entries: ChoiceResult["keeps"]): string[] => [
    ...entries
      .slice(0, MOST_LISTED)
      .map(({ id, text }) => `${verb} ${id}: ${style.line(text, 120)}`),
    ...(entries.length > MOST_LISTED ? [`${verb} ${entries.length - MOST_LISTED} more`] : []),
  ];
  const effects = (result: ChoiceResult): string[] =>
    changesNothing(result)
      ? ["The document stays as it is."]
      : [
          ...result.gains.map(({ section, text }) => quoted(`Adds to ${section}`, text)),
          ...result.changes.flatMap(({ id, text, lost_lines }) => [
            quoted(`${id} becomes`, text),
            ...(lost_lines.length > 0 ? [quoted("No longer says", lost_lines.join("\n"))] : []),
          ]),
          ...listed("Drops", result.loses),
          ...listed("Keeps", result.keeps),
        ];
  return choices
    .flatMap((choice) => [
      `  ${label(choice)}`,
      ...effects(choice.result).map((one) => `    ${one}`),
    ])
    .join("\n");
}

/** Each side with its differing words in colour, then the judge's answers as bars. */
export function caseText(brief: EscalationBrief, view: CaseView, style: Style): string {
  const { detail, standing, challenger, left, gauges } = view;
  const title = `${style.warn(style.bold(brief.id))}  ${style.bold(reasonLabel(brief.reason))}`;
  return lines(
    `${title}  ${style.line(brief.message, 800)}`,
    detail && `  ${style.line(detail, 800)}`,
    standing.map((side) => sideLines(side, (text) => style.bold(style.good(text)), style)),
    challenger && sideLines(challenger, (text) => style.bold(style.warn(text)), style),
    left && ["", `  ${left}`],
    gauges.length > 0 && ["", ...gauges.map((gauge) => gaugeLine(gauge, style))],
  );
}
