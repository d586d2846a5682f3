/** What a direct edit of a projection asks for, worked out against the version that was edited. */
import { type Content, type Entry, LIST_FIELDS, TEXT_FIELDS } from "../entry.ts";
import type { ProposalInput } from "../proposal.ts";
import { isTextSection, type Section, sectionOf } from "../sections.ts";

/** An entry as the edited file has it. */
export interface Written {
  section: Section;
  id?: string;
  content: Content;
}

/** An edited projection. A reader throws if the file cannot be read as one. */
export interface Edited {
  version?: number;
  doc_hash?: string;
  /** `base` gives the entries of the version that the file names. */
  entries(base: ReadonlyMap<string, Entry>): Written[];
}

export interface Changes {
  proposals: ProposalInput[];
  /** The ids that the file no longer has. */
  removals: string[];
}

export function changesOf(
  edited: Edited,
  baseEntries: readonly Entry[],
  base_version: number,
  isKnown: (written: Written) => boolean = () => false,
): Changes {
  const base = new Map(baseEntries.map((entry) => [entry.id, entry]));
  const unseen = new Map(base);
  const proposals = edited.entries(base).flatMap((written): ProposalInput[] => {
    const { section, id = "", content } = written;
    if (!content.text) return [];
    // An id that is made up, repeated or moved to another section names nothing: those words are
    // new.
    const before = sectionOf(id) === section ? unseen.get(id) : undefined;
    if (!before) return isKnown(written) ? [] : [{ section, content, base_version }];
    unseen.delete(id);
    const patch = patchOf(before, content);
    if (Object.keys(patch).length === 0 || isKnown(written)) return [];
    return [
      {
        section,
        operation: "update",
        content: isTextSection(id) ? patch : { id, ...patch },
        base_version,
      },
    ];
  });
  return { proposals, removals: [...unseen.keys()] };
}

function patchOf(before: Content, after: Content): Partial<Content> {
  const patch: Partial<Content> = {};
  for (const field of TEXT_FIELDS)
    if (!lookAlike(before[field], after[field])) patch[field] = after[field] ?? "";
  for (const field of LIST_FIELDS) {
    const added = after[field]?.filter(
      (item) => !before[field]?.some((known) => lookAlike(known, item)),
    );
    if (added?.length) patch[field] = added;
  }
  return patch;
}

/**
 * An editor may save accents decomposed, or spaces as no-break spaces. Nobody meant that as a
 * change.
 */
function lookAlike(one = "", other = ""): boolean {
  const seen = (text: string): string => text.normalize("NFC").replaceAll("\u00a0", " ");
  return seen(one) === seen(other);
}
