import * as z from "zod/mini";
import { findEntries } from "../../document/find.ts";
import { SECTIONS, type Section, sectionOf } from "../../document/sections.ts";
import { defineOperation } from "../../operations/operation.ts";
import * as field from "../../text/fields.ts";
import { lines } from "../../text/style.ts";

export interface SearchHit {
  id: string;
  text: string;
  section: Section;
  author_ref: string;
}

export const search = defineOperation({
  name: "search",
  summary: "Find live entries, nearest first",
  details:
    "It matches stems, identifiers, other names of a technology, and Chinese, " +
    "Japanese and Korean words.\n" +
    "An id, a reference or an evidence path finds its entry.",
  examples: ['search "state storage"', "search 缓存 --section decisions"],
  input: z.object({
    text: field.text("The words to look for"),
    section: z.optional(field.oneOf(SECTIONS, "Only this section")),
    limit: z.optional(field.whole("At most this many; 20 by default", 1, 1000)),
  }),
  positionals: ["text"],
  access: "read",
  run({ text, section, limit = 20 }, context): { results: SearchHit[] } {
    const entries = context.store().read((sql) => findEntries(sql, text, limit, section));
    return {
      results: entries.map(({ id, text, author_ref }) => ({
        id,
        text,
        section: sectionOf(id) as Section,
        author_ref,
      })),
    };
  },
  text: ({ results }, style) =>
    lines(results.map(({ id, text }) => `${style.bold(id)}  ${style.line(text)}`)) ||
    "Nothing found.",
});

export const operations = [search];
