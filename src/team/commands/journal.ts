import * as z from "zod/mini";
import { defineOperation } from "../../operations/operation.ts";
import * as field from "../../text/fields.ts";
import { lines, type Style } from "../../text/style.ts";
import {
  addToJournal,
  type JournalEntry,
  listJournal,
  requireJournalEntry,
} from "../messages/journal.ts";
import { createOnce } from "../requests.ts";
import { workplaceOf } from "../workplace.ts";
import { write } from "./context.ts";
import * as shared from "./fields.ts";
import { moreText } from "./text.ts";

export interface Journal {
  entries: JournalEntry[];
  /** What to pass as `after` for the next page, if there is one. */
  next: string | null;
}

function entryText(
  { id, at, author_ref, kind, task, title, text }: JournalEntry,
  style: Style,
): string {
  const about =
    task &&
    `${task}${kind === "note" ? "" : ` ${kind.replace("_", " ")}`}: ${style.line(title ?? "", 80)}`;
  const heading = [
    style.bold(id),
    style.dim(`${at.slice(0, 19)}Z`),
    style.line(author_ref, 200),
    about,
  ];
  return lines(heading.filter(Boolean).join("  "), text !== "" && `    | ${style.quote(text)}`);
}

export const journalAdd = defineOperation({
  name: "journal add",
  summary: "Put something on the team's timeline",
  details:
    "The journal is for everybody and alerts nobody. A task that closes writes its own entry.",
  examples: ['journal add "Moved the fixtures, because CI could not reach them" --task T-4'],
  input: z.object({
    text: field.text("What happened, and why"),
    task: z.optional(field.id("The task that it is about")),
    request_id: shared.request_id,
  }),
  positionals: ["text"],
  access: "write",
  run: (input, context): Promise<JournalEntry> =>
    write(context, (tx) => {
      const post = {
        kind: "note",
        text: input.text,
        task_id: input.task,
        ...workplaceOf(context),
      } as const;
      const id = createOnce(tx, input, (requested) => addToJournal(tx, { ...post, ...requested }));
      return requireJournalEntry(tx.sql, id);
    }),
  text: ({ id }) => `Added ${id}.`,
});

export const journalList = defineOperation({
  name: "journal list",
  summary: "Read or search the team's timeline, newest first",
  examples: ["journal list", 'journal list --search "fixtures" --author codex'],
  input: z.object({
    search: z.optional(field.text("Only the entries with all of these words")),
    task: z.optional(field.id("Only the entries about this task")),
    author: z.optional(field.label("Only the entries of the authors that this address reaches")),
    after: shared.after,
    limit: shared.limit(20),
  }),
  access: "read",
  run({ limit = 20, ...filter }, context): Journal {
    const found = context.store().read((sql) => listJournal(sql, { ...filter, limit: limit + 1 }));
    return {
      entries: found.slice(0, limit),
      next: found.length > limit ? (found[limit - 1]?.id ?? null) : null,
    };
  },
  text: ({ entries, next }, style) =>
    lines(
      entries.map((entry) => entryText(entry, style)),
      moreText(next, style),
    ) || "No entries.",
});

export const operations = [journalAdd, journalList];
