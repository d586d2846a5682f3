import * as z from "zod/mini";
import { type Content, LIST_FIELDS, TEXT_FIELDS } from "../../document/entry.ts";
import { defineOperation } from "../../operations/operation.ts";
import * as field from "../../text/fields.ts";
import { numberOf } from "../../text/ids.ts";
import { lines, type Style } from "../../text/style.ts";
import { listEscalations, requireEscalation } from "../fold/escalations.ts";
import { showCase } from "../rulings/case-view.ts";
import type { EscalationBrief } from "../rulings/escalation-brief.ts";
import { reasonLabel } from "../rulings/reason-label.ts";

const VERBS: Record<string, string> = { append: "add to", done: "finish" };

export interface ListedCase extends EscalationBrief {
  /** For `resolve` and `reopen`, which then act only on the case as it was listed. */
  revision: string;
}

export interface Escalations {
  escalations: ListedCase[];
  /** What to pass as `after` for the next page, if there is one. */
  next: string | null;
}

function side(
  label: string,
  entry: Partial<Content> & { author_ref: string },
  style: Style,
): string[] {
  const details = [...TEXT_FIELDS.slice(1), ...LIST_FIELDS].flatMap((name) =>
    [entry[name] ?? []].flat().map((value) => `${name}: ${value}`),
  );
  return [
    `  ${label}  ${style.dim(`by ${style.line(entry.author_ref)}`)}`,
    ...(entry.text ? [`    ${style.quote(entry.text)}`] : []),
    ...details.map((detail) => style.dim(`    ${style.line(detail, 400)}`)),
  ];
}

/** Both sides and the judge's view, without the commands. */
export function briefText(brief: EscalationBrief, style: Style): string {
  const { proposal, target, conflicts, removes = [], ruling, answers } = brief;
  const { replaces = [], successor } = brief;
  const verb = successor ? "replace" : (VERBS[proposal?.operation ?? ""] ?? proposal?.operation);
  const action = `${proposal?.id} would ${verb}`;
  return lines(
    `${style.warn(style.bold(brief.id))}  ${style.bold(reasonLabel(brief.reason))}  ` +
      `${style.line(`${brief.message} ${brief.detail ?? ""}`, 800)}`,
    proposal &&
      side(style.bold(`${action} ${proposal.target ?? proposal.section}`), proposal, style),
    target &&
      side(
        style.bold(`${target.id} ${target.status === "active" ? "reads" : `was ${target.status}`}`),
        target,
        style,
      ),
    successor && side(style.bold(`${successor.id} would take its place`), successor, style),
    replaces.flatMap((entry) => side(style.bold(`${entry.id} would be replaced`), entry, style)),
    conflicts.flatMap((entry) => {
      const why = [entry.why, `${Math.round(entry.probability * 100)}%`].filter(Boolean).join(", ");
      const state = entry.status === "active" ? "is live" : `was ${entry.status}`;
      return side(`${style.bold(`${entry.id} ${state}`)} (${style.line(why)})`, entry, style);
    }),
    removes.flatMap((entry) => side(style.bold(`${entry.id} would go`), entry, style)),
    answers?.merge_risk &&
      style.dim(
        `  Merge risk ${answers.merge_risk.score.toFixed(2)} of 2, ` +
          `by ${style.line(answers.model ?? "the judge")}`,
      ),
    ruling &&
      `  Closed: ${ruling.outcome}` +
        `${ruling.by ? `, by ${style.line(ruling.by)} (${ruling.via})` : ""}, ${ruling.at}`,
    brief.rolled_back_in !== undefined &&
      `  Undone in version ${brief.rolled_back_in}. ` +
        `To rule again: handoff-steward reopen ${brief.id} --by NAME`,
  );
}

export const escalations = defineOperation({
  name: "escalations",
  summary: "List what waits for a person, with both sides",
  examples: ["escalations", "escalations E-1", "escalations --all --limit 20 --after E-40"],
  input: z.object({
    id: z.optional(field.id("Only this one, open or closed")),
    all: field.flag("Include the closed ones"),
    after: z.optional(field.id("Start after this one")),
    limit: z.optional(field.whole("At most this many", 1)),
  }),
  positionals: ["id"],
  access: "read",
  run({ id, all, after, limit }, context): Escalations {
    const store = context.store();
    return store.read((sql) => {
      const start = after ? numberOf(requireEscalation(sql, after).escalation.id) : 0;
      const found = id
        ? [requireEscalation(sql, id)]
        : listEscalations(sql, { all, after: start, limit: limit && limit + 1 });
      const page = found.slice(0, limit).map(({ escalation }) => {
        const { brief, view } = showCase(store, sql, escalation.id);
        return { ...brief, revision: view.revision };
      });
      return {
        escalations: page,
        next: found.length > page.length ? (page.at(-1)?.id ?? null) : null,
      };
    });
  },
  text({ escalations: briefs, next }, style) {
    const commands = (brief: EscalationBrief): string[] =>
      brief.commands.map(({ does, run }) => `  ${style.dim(`${style.line(does)}:`)} ${run}`);
    const blocks = briefs.map((brief) =>
      lines(
        briefText(brief, style),
        commands(brief),
        `  ${style.dim("Revision:")} ${brief.revision}`,
      ),
    );
    return (
      [...blocks, ...(next ? [`More follow: --after ${next}`] : [])].join("\n\n") ||
      "Nothing waits for a person."
    );
  },
});

export const operations = [escalations];
