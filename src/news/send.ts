/** `inbox send`. It stands here, above the inbox, because it must know who is listening. */

import * as z from "zod/mini";
import { defineOperation } from "../operations/operation.ts";
import { EVERYBODY, hears, isAddressOf } from "../team/address.ts";
import { write } from "../team/commands/context.ts";
import * as shared from "../team/commands/fields.ts";
import { inboxList, inboxRead } from "../team/commands/inbox.ts";
import { type Message, requireMessage, sendMessage } from "../team/messages/inbox.ts";
import { createOnce } from "../team/requests.ts";
import { Board } from "../team/tasks/board.ts";
import * as field from "../text/fields.ts";
import type { Style } from "../text/style.ts";
import { atWork } from "./at-work.ts";
import { runningReaders } from "./cursor.ts";

const MOST_NAMED = 10;

export interface SentMessage extends Message {
  /** The first few of its recipients that are at work, and so hear it as news. */
  likely_readers: string[];
  /** How many of those there are in all. */
  likely_count: number;
}

function sentText({ id, to, likely_readers, likely_count }: SentMessage, style: Style): string {
  const sent = `Sent ${id} to ${style.line(to, 200)}.`;
  const isForAll = isAddressOf(to, EVERYBODY);
  if (likely_count === 0) {
    const nobody = isForAll ? "Nobody else" : "Nobody of that name";
    return `${sent} ${nobody} is known to be at work, so it waits in the inbox and the brief.`;
  }
  const names = likely_readers.map((reader) => style.line(reader, 200)).join(", ");
  const others = likely_count - likely_readers.length;
  const later = isForAll ? " Later sessions find it in their brief." : "";
  return `${sent} Likely to hear it soon: ${names}${others ? ` and ${others} more` : ""}.${later}`;
}

export const inboxSend = defineOperation({
  name: "inbox send",
  summary: "Send a message to one agent, to a tool's sessions, or to all",
  details:
    "A running recipient hears it as news, and it is in the brief until it is read. " +
    "An address such as codex reaches each running session of it, or else the next one. " +
    "all reaches everybody else, later sessions too.",
  examples: [
    'inbox send --to codex "The schema is frozen; rebase first"',
    'inbox send --to all "main is red: do not merge"',
  ],
  input: z.object({
    text: field.text("The message"),
    to: field.label("Its recipient, or all"),
    task: z.optional(field.id("The task that it is about")),
    request_id: shared.request_id,
  }),
  positionals: ["text"],
  access: "write",
  run(input, context): Promise<SentMessage> {
    const { to, text, task: task_id } = input;
    const running = runningReaders(context.store().root);
    const isForAll = isAddressOf(to, EVERYBODY);
    return write(context, (tx) => {
      const likely = atWork(new Board(tx.sql, tx.now), running).filter(
        (reader) => reader !== tx.author && hears(to, reader),
      );
      const isForTool = !isForAll && likely.some((reader) => !isAddressOf(to, reader));
      const post = { to, text, task_id, ...(isForTool && { sessions: likely }) };
      const id = createOnce(tx, input, (requested) =>
        sendMessage(tx, { kind: "message", ...post, ...requested }),
      );
      return {
        ...requireMessage(tx.sql, id),
        likely_readers: likely.slice(0, MOST_NAMED),
        likely_count: likely.length,
      };
    });
  },
  text: sentText,
});

export const operations = [inboxSend, inboxRead, inboxList];
