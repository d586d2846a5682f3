/**
 * Starting the review of unreviewed entries in a process of its own, for a hook or a server that
 * must not wait.
 */
import { unreviewedIds } from "../gate/fold/unreviewed.ts";
import { Calls } from "../gate/model/calls-table.ts";
import { readiness } from "../judge/consent.ts";
import { findJudge } from "../judge/kinds.ts";
import { startDetached } from "../operations/detached.ts";
import { settingsOf } from "../settings/fold.ts";
import { identityOf } from "../store/identity.ts";
import type { Store } from "../store/store.ts";
import { backOffMs } from "./heartbeat.ts";

/** Never throws, so that it cannot fail the caller's own job. The next hook or call tries again. */
export async function catchUpInBackground(store: Store): Promise<void> {
  const { env, root } = store;
  try {
    const due = store.read(
      (sql) => {
        const [oldest] = unreviewedIds(sql);
        return oldest
          ? { oldest, kind: findJudge(settingsOf(sql).judge), ...identityOf(sql) }
          : undefined;
      },
      { patienceMs: 0 },
    );
    if (!due?.kind || !readiness(env, due.store_id, due.kind).ready) return;
    if (!Calls.in(root, (calls) => calls.claimCatchUp(due.oldest, Date.now(), backOffMs), 0))
      return;
    await startDetached(env, root, ["recheck", "--unreviewed"]);
  } catch {
    // The store is busy, read-only or damaged, which whatever uses it next reports.
  }
}
