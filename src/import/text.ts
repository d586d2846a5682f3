/** An import's result as a person reads it. */
import { sourceName } from "../operations/input-file.ts";
import { lines, type Style } from "../text/style.ts";
import { count, visible } from "../text/text.ts";
import type { ImportResult } from "./result.ts";
import type { ImportedPart, ImportOutcome } from "./run.ts";
import { taskLines } from "./trackers/result.ts";

const OUTCOME_LABELS: Record<ImportOutcome, string> = {
  added: "added",
  superseded: "kept as history",
  duplicate: "already there",
  imported_before: "imported before",
  held: "held for a person",
  rejected: "rejected",
  not_sent: "not sent",
};

const UNPLACED_SHOWN = 10;

function unplacedLines({ unplaced }: ImportResult, style: Style): string[] {
  if (unplaced.length === 0) return [];
  const more = unplaced.length - UNPLACED_SHOWN;
  const rows = unplaced.slice(0, UNPLACED_SHOWN).map(({ file, line, text, entry }) => {
    const place = style.dim(`${style.line(file)}${line ? `:${line}` : ""}`);
    return `  ${[place, entry, style.line(text, 70)].filter(Boolean).join("  ")}`;
  });
  return [
    `No section was found for ${count(unplaced.length, "part")}, kept under notes:`,
    ...rows,
    ...(more > 0 ? [`  and ${more} more, which --json lists`] : []),
    "To move one: `handoff-steward add SECTION TEXT`, then `handoff-steward remove ID`.",
  ];
}

export function importText(result: ImportResult, style: Style): string {
  const { dry_run, files, ignored, counts, parts, tasks, sections, undo, warnings } = result;
  const row = ({
    file,
    line,
    section,
    text,
    outcome,
    entry,
    escalation,
    reason,
    conflicts = [],
  }: ImportedPart): string => {
    const place =
      files.length > 1
        ? `${style.line(file.split("/").at(-1) ?? "", 24)}:${line ?? ""}`
        : line
          ? `line ${line}`
          : "";
    const why = [OUTCOME_LABELS[outcome], escalation, reason, ...conflicts, entry]
      .filter(Boolean)
      .join(" ");
    const remark = outcome === "added" ? "" : ` ${(reason ? style.warn : style.dim)(`[${why}]`)}`;
    const where = style.dim(place.padEnd(files.length > 1 ? 28 : 9));
    return `  ${where} ${section.padEnd(14)} ${style.line(text, 80)}${remark}`;
  };
  const tally = Object.entries(counts).flatMap(([name, amount]) =>
    amount > 0 ? `${amount} ${OUTCOME_LABELS[name as ImportOutcome]}` : [],
  );
  const judged = parts.filter(({ sorted_by }) => sorted_by === "judge").length;
  const added = Object.entries(sections).flatMap(([name, amount]) =>
    amount > 0 ? `${name} ${amount}` : [],
  );
  const origin =
    files.length === 1 ? style.line(sourceName(files[0] ?? "")) : count(files.length, "file");
  const outcomes = tally.join(", ") || "nothing to add";
  const ofParts = `${count(parts.length, "part")} from ${origin}: ${outcomes}.`;
  const total = parts.length === 0 && tasks.length > 0 ? `Read ${origin}.` : ofParts;
  return lines(
    parts.filter(({ reason }) => dry_run || reason).map(row),
    dry_run ? `Dry run, nothing was written. ${total}` : total,
    added.length > 0 && style.dim(`  ${added.join(", ")}`),
    judged > 0 && style.dim(`The judge sorted ${count(judged, "part")}.`),
    taskLines(tasks, dry_run, style),
    unplacedLines(result, style),
    ignored.length > 0 && style.dim(`Not read: ${style.line(ignored.join(", "), 300)}`),
    !dry_run &&
      parts.some(({ escalation }) => escalation) &&
      "See what waits for a person with: handoff-steward escalations",
    warnings.map((warning) => style.warn(`Warning: ${visible(warning)}`)),
    undo && `To undo it all: ${visible(undo)}`,
  );
}
