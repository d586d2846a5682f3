/** Reads a `canonical.json`, and any JSON object whose fields are named like sections. */

import { stringify } from "yaml";
import { type Content, LIST_FIELDS, plain, TEXT_FIELDS } from "../document/entry.ts";
import { isTextSection, SECTIONS, type Section } from "../document/sections.ts";
import { badInput, messageOf } from "../system/errors.ts";
import { matchName } from "../text/ids.ts";
import { isRecord, nestsDeeperThan } from "../text/json.ts";
import { LIMITS, oneLine } from "../text/text.ts";
import { saysNothing } from "./blocks.ts";
import type { Source, SourcePart } from "./part.ts";
import { stateOf } from "./status-words.ts";
import { matchTitle } from "./titles.ts";

/** What a store notes about a document or an entry. The store that takes them in keeps its own. */
const DOCUMENT_METADATA = new Set(["checksum", "stale"]);
const ENTRY_METADATA = new Set([
  "version",
  "updated_at",
  "ruled_by",
  "challenged_by",
  "challenges",
  "supersedes",
  "superseded_by",
  "retired_at",
  "retired_by",
]);

function parse({ file, text }: Source): Record<string, unknown> {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    const hint =
      "Correct it and import it again. For the log that `export` prints, use: " +
      "handoff-steward restore";
    throw badInput(
      "bad_json",
      `${file} is not valid JSON: ${oneLine(messageOf(error), 160)}.`,
      hint,
    );
  }
  if (!isRecord(value) || ("section" in value && "content" in value)) {
    const hint = "Give a canonical.json. Proposals go to: handoff-steward submit --proposal FILE";
    throw badInput("bad_input", `${file} is JSON, but not a handoff document.`, hint);
  }
  if (nestsDeeperThan(value, LIMITS.nesting)) {
    throw badInput(
      "too_large",
      `${file} nests deeper than ${LIMITS.nesting} levels.`,
      "Flatten it.",
    );
  }
  return value;
}

function asText(value: unknown): string {
  if (typeof value !== "object") return String(value ?? "").trim();
  return value === null || Object.keys(value).length === 0
    ? ""
    : stringify(value, { lineWidth: 0 }).trim();
}

export function readJson(source: Source): SourcePart[] {
  const { file } = source;
  const successors = new Map<SourcePart, unknown>();
  const parts = Object.entries(parse(source)).flatMap(([name, value]): SourcePart[] => {
    const isMetadata =
      DOCUMENT_METADATA.has(name) || (name === "meta" && isRecord(value) && "goal_id" in value);
    if (isMetadata || value === null || (!Array.isArray(value) && asText(value) === "")) return [];
    const own = matchName(name, SECTIONS);
    const match = matchTitle(name.replace(/(?<=[a-z])(?=[A-Z])/g, " "));
    const section =
      own ??
      (match?.exact && match.meaning !== "aside" && match.meaning !== "notes"
        ? match.meaning
        : undefined);
    if (!section || (!own && typeof value === "string" && saysNothing(value))) {
      return asText(value)
        ? [{ file, section: "notes", content: { text: asText({ [name]: value }) } }]
        : [];
    }
    if (isTextSection(section)) return [{ file, section, content: { text: asText(value) } }];
    return [value].flat().map((entry) => {
      const part = isRecord(entry)
        ? entryPart(file, section, entry)
        : { file, section, content: { text: asText(entry) } };
      if (part.retired && isRecord(entry)) successors.set(part, entry.superseded_by);
      return part;
    });
  });
  const byId = new Map<unknown, SourcePart>(parts.map((part) => [part.id, part]));
  for (const [part, id] of successors) part.retired = { successor: id ? byId.get(id) : undefined };
  return parts;
}

/** A field that an entry cannot hold becomes a line of its text. */
function entryPart(file: string, section: Section, entry: Record<string, unknown>): SourcePart {
  const content: Content = { text: "" };
  const part: SourcePart = { file, section, content };
  const rest: string[] = [];
  const status = plain(typeof entry.status === "string" ? entry.status : "");
  for (const [name, value] of Object.entries(entry)) {
    const [text, words] = [TEXT_FIELDS.find((field) => field === name), asText(value)];
    const list = LIST_FIELDS.find((field) => field === name);
    if (words === "" || ENTRY_METADATA.has(name) || (name === "status" && status === "active"))
      continue;
    // In anybody else's JSON, a branch or a commit is part of what the entry says.
    if ((name === "branch" || name === "commit") && entry.author_ref && entry.updated_at) continue;
    if (text) content[text] = words;
    else if (list) content[list] = [value].flat().map(asText).filter(Boolean);
    else if (name === "id" && /^[A-Z]-\d+$/.test(words)) part.id = words;
    else if (name === "author_ref" && words === oneLine(words, 200)) part.author_ref = words;
    else if (
      name === "status" &&
      (stateOf(words) === "retired" ||
        status === "removed" ||
        (status === "done" && entry.retired_at))
    )
      part.retired = {};
    else rest.push(asText({ [name]: value }));
  }
  const { text, ...details } = content;
  content.text = [text, ...rest].filter(Boolean).join("\n") || asText(details);
  if (status === "done" && !part.retired && section === "next_actions") part.section = "completed";
  return part;
}
