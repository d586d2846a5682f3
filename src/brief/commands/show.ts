import * as z from "zod/mini";
import { withChallenges } from "../../document/challenge.ts";
import type { DocumentMeta, HandoffDocument } from "../../document/document.ts";
import type { Entry } from "../../document/entry.ts";
import { filterDocument, filterFields, isFiltering } from "../../document/filter.ts";
import {
  codeSpan,
  renderBody,
  renderDocument,
  renderEntry,
  renderSection,
} from "../../document/markdown.ts";
import { readOrStale } from "../../document/projected.ts";
import { currentVersion, documentAt, entryAt, findVersion } from "../../document/queries.ts";
import { LISTS, SECTIONS, sectionOf } from "../../document/sections.ts";
import { openChallenges } from "../../gate/challenges.ts";
import { defineOperation } from "../../operations/operation.ts";
import { badInput } from "../../system/errors.ts";
import * as field from "../../text/fields.ts";
import { matchName } from "../../text/ids.ts";
import { oneLine } from "../../text/text.ts";

/** The whole document, one section of it, or one entry. */
export type Shown = (
  | HandoffDocument
  | (Partial<HandoffDocument> & { meta: DocumentMeta })
  | Entry
) & { stale?: true };

const input = z.object({
  part: z.optional(field.id("A section, or an entry's id")),
  at: z.optional(field.version("An earlier version, by number or doc_hash")),
  all: field.flag("Include what was superseded or removed"),
  ...filterFields,
});

function pick(document: HandoffDocument, part: string | undefined): Shown {
  if (!part) return document;
  const section = matchName(part, SECTIONS);
  if (section) return { meta: document.meta, [section]: document[section] };
  return LISTS.flatMap((list) => document[list]).find(({ id }) => id === part) ?? noSuchPart(part);
}

const SHOWN_ELSEWHERE: Record<string, string> = {
  E: "escalations",
  T: "task show",
  H: "handoff show",
};

function noSuchPart(part: string): never {
  const command =
    /^[A-Z]-\d+$/.test(part) && !sectionOf(part)
      ? (SHOWN_ELSEWHERE[part.charAt(0)] ?? "history")
      : undefined;
  const hint = command
    ? `See it with: handoff-steward ${command} ${part}`
    : `Give an id, or one of ${SECTIONS.join(", ")}.`;
  throw badInput("unknown_id", `The document has no ${oneLine(part, 60)}.`, hint);
}

function whereWritten({ branch, commit }: Entry): string {
  const places = [
    branch && `on ${codeSpan(branch)}`,
    commit && `at ${codeSpan(commit.slice(0, 12))}`,
  ];
  return branch || commit ? `\n  - _written ${places.filter(Boolean).join(" ")}_` : "";
}

export const show = defineOperation({
  name: "show",
  summary: "Print the document, a section or an entry",
  examples: ["show", "show decisions --all", "show D-1", "show --at 3", "show --branch try-redis"],
  input,
  positionals: ["part"],
  access: "read",
  document: true,
  run({ part, at, all, ...filter }, context): Shown {
    if (part && isFiltering(filter) && !matchName(part, LISTS)) {
      const message = `--author and --branch go with a list, and ${oneLine(part, 60)} is none.`;
      throw badInput("bad_input", message, `Name none, or one of ${LISTS.join(", ")}.`);
    }
    const pickFrom = (document: HandoffDocument): Shown =>
      pick(filterDocument(document, filter), part);
    const store = context.store();
    const fresh: Parameters<typeof store.read<Shown>>[0] = (sql) => {
      const version = at ? findVersion(sql, at) : currentVersion(sql);
      // A challenge is about the entry as it stands, so an earlier version shows none.
      const challenges = at ? new Map() : openChallenges(sql);
      if (part && /^[A-Z]-/.test(part) && sectionOf(part))
        return withChallenges(entryAt(sql, part, version) ?? noSuchPart(part), challenges);
      const document = documentAt(sql, version, all, matchName(part ?? "", SECTIONS));
      for (const list of LISTS)
        document[list] = document[list].map((entry) => withChallenges(entry, challenges));
      return pickFrom(document);
    };
    if (at || all) return store.read(fresh);
    return readOrStale(store, fresh, ({ document }) => ({ ...pickFrom(document), stale: true }));
  },
  text(shown) {
    const note = shown.stale
      ? "\n_The log is busy, so this comes from canonical.json and may be behind._"
      : "";
    if ("id" in shown) return renderEntry(shown) + whereWritten(shown) + note;
    const [section, ...others] = SECTIONS.filter((name) => name in shown);
    const whole = !section || others.length > 0;
    const body = whole
      ? renderDocument(shown as HandoffDocument)
      : renderSection(section, renderBody(shown[section] ?? ""));
    return (body + note).trimEnd();
  },
});

export const operations = [show];
