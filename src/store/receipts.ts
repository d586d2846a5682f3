/**
 * What became of the writes that were sent from `unsent/`, so that their authors learn it, and so
 * that repeating one does not double it. A receipt has ids only: nothing here needs redacting.
 */
import * as z from "zod/mini";
import type { LocalStore } from "./features.ts";
import { FILES } from "./layout.ts";

/** After this long, the same command counts as a new write. */
const LIFETIME_MS = 7 * 24 * 3_600_000;
const MOST_BYTES = 64 << 10;
export const MOST_IDS = 10;

const ids = z.array(z.string().check(z.regex(/^([A-Z]{1,2}-\d{1,9}|goal|current_state)$/)));

export const unconfirmedSchema = z.object({ append_id: z.string(), seq: z.int() });

const receiptSchema = z.object({
  attempt_id: z.string(),
  author: z.string(),
  /** The entries, tasks or messages that it made, the escalations, and the rejected proposals. */
  outcome: z.optional(
    z.object({ live: ids, held: ids, rejected: ids, erased: z.optional(z.boolean()) }),
  ),
  /** Its author has heard the outcome. */
  told: z.optional(z.boolean()),
  /** It was sent on request, and may have had no request id by which the log would know it. */
  saved: z.optional(z.boolean()),
  /** For a write that is never sent again: the append that was not acknowledged. */
  unconfirmed: z.optional(unconfirmedSchema),
});

export type SentReceipt = z.output<typeof receiptSchema>;
export type SentOutcome = NonNullable<SentReceipt["outcome"]>;

const fileOf = (id: string): string => `${FILES.receipts}/${id}.json`;

export function readReceipt({ folder }: LocalStore, id: string): SentReceipt | undefined {
  const stats = folder.stat(fileOf(id));
  if (!stats || Date.now() - stats.mtimeMs > LIFETIME_MS) return undefined;
  try {
    const text = folder.text(fileOf(id), MOST_BYTES) ?? "";
    return receiptSchema.parse(JSON.parse(text), { jitless: true });
  } catch {
    return undefined;
  }
}

export function saveReceipt(store: LocalStore, id: string, receipt: SentReceipt): void {
  store.folder.write(fileOf(id), JSON.stringify(receipt), { sync: true });
}

export function dropReceipt({ folder }: LocalStore, id: string): void {
  folder.remove(fileOf(id));
}

function receiptIds({ folder }: LocalStore): string[] {
  return folder
    .list(FILES.receipts)
    .flatMap((name) => /^([0-9a-f]{12})\.json$/.exec(name)?.[1] ?? []);
}

export function clearOldReceipts(store: LocalStore): void {
  for (const id of receiptIds(store)) if (!readReceipt(store, id)) dropReceipt(store, id);
}

export type UntoldReceipt = SentReceipt & { id: string; outcome: SentOutcome };

export function untoldReceipts(store: LocalStore): UntoldReceipt[] {
  return receiptIds(store).flatMap((id) => {
    const receipt = readReceipt(store, id);
    return receipt?.outcome && !receipt.told ? { ...receipt, id, outcome: receipt.outcome } : [];
  });
}

export function outcomeText({ live, held, rejected, erased }: SentOutcome): string {
  if (erased) return "dropped, since what it said has been redacted";
  const named = (list: string[]): string => list.slice(0, MOST_IDS).join(", ");
  const parts = [
    live[0] && `live as ${named(live)}`,
    held[0] &&
      `held as ${named(held)}, not live until a person rules (handoff-steward escalations)`,
    rejected[0] && `rejected as ${named(rejected)}, not live (handoff-steward history)`,
  ];
  return parts.filter(Boolean).join("; ") || "saved";
}

/** The outcomes of this author's writes, told once, and those of the writes that are `alsoOf`. */
export function tellOutcomes(
  store: LocalStore,
  author: string,
  alsoOf: readonly string[] = [],
): string[] {
  return untoldReceipts(store).flatMap(({ id, ...receipt }) => {
    const isAuthor = receipt.author === author;
    if (isAuthor) saveReceipt(store, id, { ...receipt, told: true });
    else if (!alsoOf.includes(id)) return [];
    const whose = isAuthor ? "Your" : "Another author's";
    const sent = receipt.outcome.erased ? "was" : "has been sent:";
    return `${whose} kept write ${id} ${sent} ${outcomeText(receipt.outcome)}.`;
  });
}
