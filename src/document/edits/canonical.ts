/** Reading an edited canonical.json. */
import * as z from "zod/mini";
import * as field from "../../text/fields.ts";
import { contentOf } from "../entry.ts";
import { detailFields } from "../parse-proposal.ts";
import { LISTS, type ListSection, TEXTS } from "../sections.ts";
import type { Edited, Written } from "./changes.ts";

const entrySchema = z.pipe(
  z.transform((value: unknown) => (typeof value === "string" ? { text: value } : value)),
  z.object({
    id: z.optional(field.spelt(field.id(""))),
    status: z.optional(z.string()),
    text: field.anyText(""),
    ...detailFields,
  }),
);

const listSchema = z.optional(z.array(entrySchema));

const fileSchema = z.strictObject({
  checksum: z.optional(z.unknown()),
  meta: z.object({ version: z.optional(field.whole("")), doc_hash: z.optional(z.string()) }),
  goal: z.optional(field.anyText("")),
  current_state: z.optional(field.anyText("")),
  ...(Object.fromEntries(LISTS.map((section) => [section, listSchema])) as Record<
    ListSection,
    typeof listSchema
  >),
});

export function readCanonical(text: string): Edited {
  const file = field.parse(
    fileSchema,
    JSON.parse(text),
    "",
    (path) => path.join(".") || "The file",
  );
  const texts = TEXTS.map(
    (section): Written => ({ section, id: section, content: { text: file[section] ?? "" } }),
  );
  const lists = LISTS.flatMap((section) =>
    (file[section] ?? [])
      .filter(({ status = "active" }) => !/^(?:superseded|removed|done)$/i.test(status))
      .map((entry): Written => ({ section, id: entry.id, content: contentOf(entry) })),
  );
  return { ...file.meta, entries: () => [...texts, ...lists] };
}
