import * as z from "zod/mini";
import { defineOperation } from "../../operations/operation.ts";
import * as field from "../../text/fields.ts";
import { lines, type Style } from "../../text/style.ts";
import { count } from "../../text/text.ts";
import { countUnread, type Message, messagesFor, readInbox, subjectOf } from "../messages/inbox.ts";
import { write } from "./context.ts";
import * as shared from "./fields.ts";
import { moreText } from "./text.ts";

export interface Inbox {
  messages: Message[];
  /** How many are still unread. */
  unread: number;
}

function messageText(message: Message, style: Style): string {
  const { id, from, at, text } = message;
  const heading = [
    style.bold(id),
    style.dim(`${at.slice(0, 19)}Z`),
    `${style.line(from, 200)} ${subjectOf(message)}`,
  ];
  return lines(heading.join("  ").trimEnd(), text !== "" && `    | ${style.quote(text)}`);
}

export const inboxRead = defineOperation({
  name: "inbox read",
  summary: "Read your unread messages, oldest first, and mark them read",
  examples: ["inbox read"],
  input: z.object({ limit: shared.limit(20) }),
  access: "write",
  run: ({ limit = 20 }, context): Promise<Inbox> =>
    write(context, (tx) => ({
      messages: readInbox(tx, limit),
      unread: countUnread(tx.sql, tx.author),
    })),
  text: ({ messages, unread }, style) =>
    lines(
      messages.map((message) => messageText(message, style)),
      unread > 0 && `${count(unread, "more is", "more are")} unread: handoff-steward inbox read`,
    ) || "No unread messages.",
});

export const inboxList = defineOperation({
  name: "inbox list",
  summary: "Look at your messages without marking them",
  examples: ["inbox list", "inbox list --all"],
  input: z.object({
    all: field.flag("Include those that were read"),
    after: shared.after,
    limit: shared.limit(20),
  }),
  access: "read",
  run: ({ limit = 20, ...page }, context): Inbox & { next: string | null } =>
    context.store().read((sql) => {
      const found = messagesFor(sql, context.author, { ...page, limit: limit + 1 });
      const next = found.length > limit ? (found[limit - 1]?.id ?? null) : null;
      return { messages: found.slice(0, limit), unread: countUnread(sql, context.author), next };
    }),
  text: ({ messages, next }, style) =>
    lines(
      messages.map((message) => messageText(message, style)),
      moreText(next, style),
    ) || "No messages.",
});
