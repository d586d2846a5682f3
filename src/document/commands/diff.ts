import * as z from "zod/mini";
import { defineOperation } from "../../operations/operation.ts";
import * as field from "../../text/fields.ts";
import { lines } from "../../text/style.ts";
import { differenceBetween } from "../between.ts";
import type { Difference, Entry } from "../entry.ts";
import { renderEntry } from "../markdown.ts";
import { currentVersion, findVersion } from "../queries.ts";

export interface Diff extends Difference {
  from: number;
  to: number;
}

function listed(entry: Entry): string {
  return /^[A-Z]/.test(entry.id)
    ? renderEntry(entry)
    : `- **${entry.id}**\n${renderEntry(entry).replace(/^/gm, "  ")}`;
}

export const diff = defineOperation({
  name: "diff",
  summary: "Print what changed between two versions",
  examples: ["diff 3", "diff 3 7"],
  input: z.object({
    from: field.version("The earlier version, by number or doc_hash"),
    to: z.optional(field.version("The later one; by default the present")),
  }),
  positionals: ["from", "to"],
  access: "read",
  document: true,
  run: (input, context): Diff =>
    context.store().read((sql) => {
      const [from, to] = [
        findVersion(sql, input.from),
        input.to ? findVersion(sql, input.to) : currentVersion(sql),
      ];
      return { from, to, ...differenceBetween(sql, from, to) };
    }),
  text({ from, to, added, changed, removed }) {
    const part = (title: string, items: string[]): string[] =>
      items.length > 0 ? ["", `## ${title}`, "", ...items] : [];
    return lines(
      `# Version ${from} to ${to}`,
      added.length + changed.length + removed.length === 0 && "\nNo difference.",
      part("Added", added.map(listed)),
      part(
        "Changed, before",
        changed.map(({ before }) => listed(before)),
      ),
      part(
        "Changed, after",
        changed.map(({ after }) => listed(after)),
      ),
      part("No longer live", removed.map(listed)),
    );
  },
});

export const operations = [diff];
