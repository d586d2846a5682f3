/** After a redaction, the saved packages must say no more than the log does. */

import type { Store } from "../store/store.ts";
import { replaceFile } from "../system/files.ts";
import { retiredPath } from "./destination.ts";
import { packageAt, seal } from "./envelope.ts";
import { sameSubstance } from "./find.ts";
import { findHandoff, listHandoffs } from "./fold.ts";
import { whereNow } from "./moved.ts";

/**
 * Writes again each package whose record has changed. Returns those that are not ours to alter:
 * edited or committed.
 */
export function renewPackages(store: Store): string[] {
  const remaining: string[] = [];
  for (const { id } of store.read((sql) => listHandoffs(sql, true))) {
    const logged = store.read((sql) => findHandoff(sql, id));
    if (!logged) continue;
    const { handoff } = logged;
    const now = whereNow(logged, store.root);
    const routed = now.route?.path;
    for (const path of new Set([
      now.path,
      retiredPath(store.root, handoff.handoff_id),
      routed ?? now.path,
    ])) {
      const old = packageAt(path);
      if (old?.handoff.handoff_id !== handoff.handoff_id || sameSubstance(old.handoff, handoff))
        continue;
      if (old.intact && path !== routed)
        replaceFile(path, seal(handoff, old.patch), { sync: true });
      else remaining.push(path);
    }
  }
  return remaining;
}
