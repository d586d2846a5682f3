/**
 * How far this browser has followed each store. It is shared by all tabs, and only dismissing moves
 * it: looking, reloading and closing do not.
 */
import type { UnseenCount, VisitMark } from "../../history/unseen.ts";
import { read } from "./api.ts";
import type { Overview } from "./view.ts";

export const VISIT_KEY = "visit ";

function save({ store_id }: Overview, mark: VisitMark): VisitMark {
  localStorage.setItem(VISIT_KEY + store_id, JSON.stringify(mark));
  return mark;
}

/** A first visit has no news. */
export function visitMark(overview: Overview): VisitMark {
  const saved = localStorage.getItem(VISIT_KEY + overview.store_id);
  return saved ? JSON.parse(saved) : save(overview, { after: overview.seq, dismissed: [] });
}

export async function countNews(overview: Overview): Promise<UnseenCount> {
  const mark = visitMark(overview);
  if (mark.after === overview.seq)
    return { total: 0, floor: mark.after, version: overview.version };
  const counted = await read("news", { ...mark, limit: 0 });
  // A log that was restored from a backup is shorter than the mark, which would hide what follows.
  if (counted.floor < mark.after) save(overview, { after: counted.floor, dismissed: [] });
  return counted;
}

export function dismiss(overview: Overview, floor: number, seqs: readonly number[]): void {
  const mark = visitMark(overview);
  const after = Math.max(mark.after, floor);
  const dismissed = [...new Set([...mark.dismissed, ...seqs])].filter((seq) => seq > after);
  save(overview, { after, dismissed });
}
