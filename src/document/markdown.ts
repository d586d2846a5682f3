/**
 * The document as Markdown. Only we start a line: every line of somebody's text follows an id or a
 * `>`, and what would still render as a heading, an id or HTML is escaped.
 */

import { oneLine, visible } from "../text/text.ts";
import type { DocumentMeta, HandoffDocument } from "./document.ts";
import { type Entry, LIST_FIELDS, TEXT_FIELDS } from "./entry.ts";
import { isTextSection, SECTIONS, type Section, titleOf } from "./sections.ts";

const ESCAPED_OR_CODE = /\\.|(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)/.source;
const ACTIVE_INLINE = /`|<(?=[A-Za-z/!?])|!(?=\[)|[*_](?=[*_][A-Z]-\d)/.source;
const INLINE = new RegExp(`(${ESCAPED_OR_CODE.replace("\\1", "\\2")})|${ACTIVE_INLINE}`, "g");
const FENCE = /^ {0,3}`{3,}[\w+#.-]*$/;
const HEADING = /^([\s>*+\-\d.)]*)(#{1,6}(?:\s|$))|^([\s>]*)([=-]+\s*$)/;

/** Somebody's words for use within a line. Code spans stay as they are. */
export function escapeInline(line: string): string {
  // INLINE looks behind, which makes it slow, and most lines hold nothing that it could escape.
  if (!/[`<!*]|_[*_]/.test(line)) return visible(line);
  return visible(line).replace(INLINE, (found, kept) => (kept ? found : `\\${found}`));
}

/** Somebody's words as a block quotation. */
export function blockQuote(text: string, indent = ""): string {
  const escapeLine = (line: string): string =>
    FENCE.test(line) ? line : escapeInline(line).replace(HEADING, "$1$3\\$2$4");
  return text
    .split("\n")
    .map((line) => `${indent}> ${escapeLine(line)}`.trimEnd())
    .join("\n");
}

/** A name, such as an author's, as a code span. */
export function codeSpan(name: string): string {
  return `\`${oneLine(name).replaceAll("`", "'")}\``;
}

export function renderEntry(entry: Entry): string {
  if (isTextSection(entry.id)) return blockQuote(entry.text);
  const [first = "", ...rest] = entry.text.split("\n");
  const detail = (name: string, value: string): string =>
    `  - ${name}: ${escapeInline(oneLine(value))}`;
  return [
    `- **${entry.id}** ${escapeInline(first)} — ${codeSpan(entry.author_ref)}`,
    ...(rest.length > 0 ? [blockQuote(rest.join("\n"), "  ")] : []),
    ...TEXT_FIELDS.flatMap((field) =>
      field !== "text" && entry[field] ? [detail(field, entry[field])] : [],
    ),
    ...LIST_FIELDS.flatMap((field) => (entry[field] ?? []).map((item) => detail(field, item))),
    ...[...lineage(entry), ...challengeNotes(entry)].map((note) => `  - _${note}_`),
  ].join("\n");
}

export function challengeNotes(
  { challenges = [], challenged_by = [] }: Entry,
  name = codeSpan,
): string[] {
  const quoted = challenges.map(({ id, kind, from, author_ref, text }) => {
    const words = text && `: ${escapeInline(text)}`;
    return `challenged by ${id}, ${kind} ${from} by ${name(author_ref)}${words}`;
  });
  const rest = challenged_by.slice(challenges.length);
  return rest.length > 0 ? [...quoted, `challenged by ${rest.join(", ")} too`] : quoted;
}

function lineage({
  ruled_by,
  supersedes,
  status,
  superseded_by,
  retired_at,
  retired_by,
}: Entry): string[] {
  const fate = superseded_by
    ? `${status === "done" ? "done as" : "superseded by"} ${superseded_by}`
    : status;
  return [
    ruled_by && `ruled by ${codeSpan(ruled_by)}`,
    supersedes?.length && `replaces ${supersedes.join(", ")}`,
    retired_by && `no longer live: ${fate}, ${retired_at}, ${codeSpan(retired_by)}`,
  ].filter((note) => typeof note === "string");
}

function sectionPieces<Body>(section: Section, body: readonly Body[]): (string | Body)[] {
  return [`## ${titleOf(section)}\n\n`, ...(body.some(Boolean) ? body : ["_None._"]), "\n"];
}

export function renderSection(section: Section, body: string): string {
  return sectionPieces(section, [body]).join("");
}

/**
 * `bodyOf` gives a section's rendered entries, so that the store can supply rows that it keeps
 * rendered.
 */
export function pagePieces<Body>(
  meta: DocumentMeta,
  bodyOf: (section: Section) => readonly Body[],
): (string | Body)[] {
  const byline =
    `Version ${meta.version}, last changed ${meta.updated_at} by ` +
    `${codeSpan(meta.updated_by)}.`;
  const sections = SECTIONS.flatMap((section) => [
    "\n",
    ...sectionPieces(section, bodyOf(section)),
  ]);
  return [`# Handoff: ${meta.goal_id}\n\n${byline}\n`, ...sections];
}

export function renderBody(part: string | readonly Entry[]): string {
  return typeof part === "string" ? part && blockQuote(part) : part.map(renderEntry).join("\n");
}

export function renderDocument(document: HandoffDocument): string {
  return pagePieces(document.meta, (section) => [renderBody(document[section])]).join("");
}
