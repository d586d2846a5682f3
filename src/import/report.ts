/** What an import's parts and tasks come to: the counts, what found no place, and the undo. */
import { SECTIONS, type Section } from "../document/sections.ts";
import type { SourcePart } from "./part.ts";
import type { ImportResult } from "./result.ts";
import type { ImportedPart } from "./run.ts";
import { matchTitle } from "./titles.ts";

const GUIDING: Section[] = ["next_actions", "decisions", "blockers", "current_state"];

type Imported = Pick<ImportResult, "parts" | "tasks">;

export function addedBySection({ parts, tasks }: Imported): ImportResult["sections"] {
  const names = [
    ...parts.flatMap(({ section, outcome }) => (outcome === "added" ? section : [])),
    ...tasks.flatMap(({ outcome }) => (outcome === "added" ? "tasks" : [])),
  ];
  const amounts = [...SECTIONS, "tasks"].map((name) => [
    name,
    names.filter((one) => one === name).length,
  ]);
  return Object.fromEntries(amounts);
}

/** A real note comes from a store, stands under a title that we know, or is the file's title. */
function lacksSection({ section, id, under = [], content }: SourcePart): boolean {
  if (section !== "notes" || id || content.text === under[0]) return false;
  return !under.some((title) => matchTitle(title));
}

export function unplacedParts(
  read: readonly SourcePart[],
  imported: readonly ImportedPart[],
): ImportResult["unplaced"] {
  return imported.flatMap(({ file, line, text, entry, section, outcome }, index) => {
    const part = read[index];
    const isUnplaced = outcome === "added" && section === "notes" && part && lacksSection(part);
    return isUnplaced ? { file, line, text, entry } : [];
  });
}

export function emptyBriefWarning({ parts, tasks }: Imported): string[] {
  const guides = parts.some(
    ({ section, outcome }) =>
      GUIDING.includes(section) && outcome !== "superseded" && outcome !== "rejected",
  );
  if (guides || tasks.length > 0) return [];
  return [
    "This import gives the brief no next action, decision, blocker, state or task. " +
      'Headings such as "Next steps", "Decisions", "Blockers" and "Current state" place a part.',
  ];
}
