import * as z from "zod/mini";
import { SECTIONS } from "../../document/sections.ts";
import { defineOperation } from "../../operations/operation.ts";
import { TEAM_SECTIONS } from "../../team/search.ts";
import * as field from "../../text/fields.ts";
import { lines, type Style } from "../../text/style.ts";
import { type SearchHit, searchStore } from "../search.ts";

const EVERYWHERE = [...SECTIONS, ...TEAM_SECTIONS];

export const search = defineOperation({
  name: "search",
  summary: "Find entries, tasks, journal lines and messages, the best first",
  details:
    "It reads every field, and matches stems, identifiers, other names of a technology, and " +
    "Chinese, Japanese and Korean words.\n" +
    "An id, a reference or an evidence path finds its entry.",
  examples: ['search "state storage"', "search 缓存 --section decisions", "search uploads --all"],
  input: z.object({
    text: field.text("The words to look for"),
    section: z.optional(field.oneOf(EVERYWHERE, "Only this section")),
    all: field.flag("Also entries that were replaced or removed"),
    limit: z.optional(field.whole("At most this many; 20 by default", 1, 1000)),
  }),
  positionals: ["text"],
  access: "read",
  run({ text, section, all, limit = 20 }, context): { results: SearchHit[] } {
    const sections = section ? [section] : EVERYWHERE;
    const query = { text, sections, all, limit, now: context.env.now() };
    return { results: context.store().read((sql) => searchStore(sql, query)) };
  },
  text: ({ results }, style) =>
    lines(results.map((hit) => hitText(hit, style))) || "Nothing found.",
});

function hitText({ id, text, status, superseded_by, match }: SearchHit, style: Style): string {
  const fate = superseded_by ? `${status}, now ${superseded_by}` : status;
  return lines(
    `${style.bold(id)}  ${fate ? `(${fate}) ` : ""}${style.line(text)}`,
    match && style.dim(`     ${style.line(match)}`),
  );
}

export const operations = [search];
