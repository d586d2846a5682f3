/** Open handoffs in the session brief: the reader's own, then those awaiting a receiver. */

import { codeSpan, escapeInline } from "../document/markdown.ts";
import type { Sql } from "../store/sql.ts";
import type { BriefPart } from "../text/brief-part.ts";
import { oneLine } from "../text/text.ts";
import { type HandoffSummary, listHandoffs } from "./fold.ts";

const MOST_LINES = 20;

export function handoffParts(sql: Sql, reader: string, now: Date): BriefPart[] {
  const open = listHandoffs(sql);
  if (open.length === 0) return [];
  const rank = ({ receiver, sender }: HandoffSummary): number =>
    receiver === reader ? 0 : sender === reader ? 1 : receiver ? 3 : 2;
  const leading = open.sort((one, other) => rank(one) - rank(other)).slice(0, MOST_LINES);
  const lines = leading.map((handoff) => lineFor(handoff, reader, now));
  return [
    { title: "Open handoffs", lines, total: open.length, more: "handoff-steward handoff list" },
  ];
}

function lineFor(handoff: HandoffSummary, reader: string, now: Date): string {
  const { id, sender, receiver, next_action, handoff_scope, reconstructed, created_at } = handoff;
  const facts = [
    handoff_scope,
    ...(reconstructed ? ["reconstructed"] : []),
    age(created_at, now),
  ].join(", ");
  const opening = `${id} from ${sender === reader ? "you" : codeSpan(sender)} (${facts})`;
  const next = next_action
    ? ` Next, in the sender's words: ${escapeInline(oneLine(next_action, 200))}`
    : "";
  if (receiver === reader)
    return `${opening} is yours: \`handoff-steward handoff show ${id}\`.${next}`;
  if (receiver) return `${opening} was accepted by ${codeSpan(receiver)}. Leave its files to them.`;
  const frozen = sender === reader ? " Do not write its files meanwhile." : "";
  return (
    `${opening} waits for a receiver: ` +
    `\`handoff-steward handoff accept ${id}\`.${frozen}${next}`
  );
}

function age(since: string, now: Date): string {
  const minutes = Math.max(0, Math.floor((now.getTime() - Date.parse(since)) / 60_000));
  if (minutes < 120) return `${minutes} min old`;
  return minutes < 48 * 60
    ? `${Math.floor(minutes / 60)} h old`
    : `${Math.floor(minutes / 1440)} days old`;
}
