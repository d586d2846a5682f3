import { type Entry, sameContent } from "./entry.ts";

export interface Difference {
  added: Entry[];
  changed: { id: string; before: Entry; after: Entry }[];
  removed: Entry[];
}

/** Compares two sets of live entries by id and content. */
export function difference(from: readonly Entry[], to: readonly Entry[]): Difference {
  const earlier = new Map(from.map((entry) => [entry.id, entry]));
  const later = new Set(to.map((entry) => entry.id));
  return {
    added: to.filter((entry) => !earlier.has(entry.id)),
    changed: to.flatMap((after) => {
      const before = earlier.get(after.id);
      return before && !sameContent(before, after) ? [{ id: after.id, before, after }] : [];
    }),
    removed: from.filter((entry) => !later.has(entry.id)),
  };
}
