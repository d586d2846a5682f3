/** The brief's part about this machine's writes that waited for a git remote. */

import { escapeInline } from "../document/markdown.ts";
import { outcomeText, untoldReceipts } from "../store/receipts.ts";
import { isQueued, type KeptWrite, keptInOrder } from "../store/replica/queue.ts";
import { QUOTES_REDACTED, type Unsent } from "../store/replica/unsent.ts";
import type { Store } from "../store/store.ts";
import type { BriefPart } from "../text/brief-part.ts";
import { isRecord, parseBatch } from "../text/json.ts";
import { oneLine } from "../text/text.ts";
import { name } from "./entry-items.ts";

const WORDS = 1000;

/** The fields that say what a write is about, in reading order. */
const SUBJECT = ["section", "target", "id", "ids", "old", "with", "to", "replaces"];

type Shorten = (text: string, most: number) => string;
const escaped: Shorten = (text, most) =>
  escapeInline(oneLine(text.slice(0, WORDS).toWellFormed(), most));

function gist(operation: string, given: Record<string, unknown>, safe: Shorten): string {
  const { content } = given;
  const fields = { ...given, ...(isRecord(content) ? content : { text: content ?? given.text }) };
  const verb = operation === "submit" ? (given.operation ?? "append") : operation;
  const subject = [verb, ...SUBJECT.flatMap((key) => (fields as typeof given)[key] ?? [])];
  const { text, title, result } = fields as typeof given;
  const words = text ?? title ?? result;
  return safe(subject.join(" "), 80) + (typeof words === "string" ? `: ${safe(words, WORDS)}` : "");
}

/** A line for each thing that a kept write would do. */
export function gists({ operation, input, files: [file] }: Unsent, safe: Shorten): string[] {
  if (operation !== "submit" || !file) return [gist(operation, input, safe)];
  try {
    const proposals = parseBatch(file[1], file[0]).map(({ value }) => value);
    return proposals.filter(isRecord).map((proposal) => gist(operation, proposal, safe));
  } catch {
    // A redaction may have left it unreadable, which sending it reports.
    return [operation];
  }
}

function keptLines({ id, own }: KeptWrite): string[] {
  if (!own) return [`${id}: nothing shows that this user kept it, so it is not sent by itself`];
  if (own.failed === QUOTES_REDACTED) return [`${id}: it may hold a redacted text, so it stays`];
  const next = own.failed
    ? `cannot be sent: ${own.failed}`
    : isQueued(own)
      ? "goes at the next contact"
      : "waits for `handoff-steward sync`";
  return gists(own, escaped).map((words) => `${id} (${next}) by ${name(own.author)}, ${words}`);
}

export function keptParts(store: Store, reader: string): BriefPart[] {
  const kept = keptInOrder(store).flatMap(keptLines);
  // What went live is among the entries, so only its author needs a line about it.
  const sent = untoldReceipts(store)
    .filter(({ author, outcome }) => author === reader || outcome.held[0] || outcome.rejected[0])
    .map(({ id, author, outcome }) => `${id} by ${name(author)}: ${outcomeText(outcome)}`);
  const part = (title: string, lines: string[], more: string): BriefPart => ({
    title,
    lines,
    total: lines.length,
    more: `handoff-steward ${more}`,
  });
  return [
    part("Kept on this machine, not yet live", kept, "resend"),
    part("What became of kept writes", sent, "history"),
  ];
}
