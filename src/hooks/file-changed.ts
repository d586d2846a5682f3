/**
 * `hook file-changed`: takes in a direct edit that the guard could not see, and tells the model
 * what became of it.
 */

import { openStores } from "../catalog/features.ts";
import { unreviewedIds } from "../gate/fold/unreviewed.ts";
import { Context } from "../operations/context.ts";
import { isStream } from "../operations/operation.ts";
import { perform } from "../operations/perform.ts";
import { locate } from "../store/locate.ts";
import { count, oneLine } from "../text/text.ts";
import type { Reconciled } from "../watchdog/reconcile.ts";
import { type HookCall, SHARED_WAIT_MS } from "./payload.ts";

const MOST_VERDICTS = 5;

/**
 * `named` are the stores that the call is known to have written in. A shell command may have
 * written in any.
 */
export async function reconcileAfter(
  call: HookCall,
  named: readonly string[],
  root?: string,
): Promise<string | undefined> {
  const located = call.shell || !call.tool ? locate(call.env, root) : undefined;
  const stores = openStores(call.env, SHARED_WAIT_MS);
  const notices: string[] = [];
  try {
    for (const folder of new Set(located?.found === "one" ? [...named, located.root] : named)) {
      const store = stores.at(folder);
      const [behind, unreviewed] = store.read(
        (sql) => [store.projections.behind(sql), unreviewedIds(sql)] as const,
      );
      if (unreviewed.length > 0)
        await (await import("../watchdog/catch-up.ts")).catchUpInBackground(store);
      // With the files as they should be, the tool call does not wait for other people's proposals
      // to be judged.
      if (behind.length === 0) continue;
      const { reconcile } = await import("../watchdog/commands/watch.ts");
      const outcome = await perform(
        reconcile,
        {},
        new Context({ env: call.env, door: "hook", stores, root: folder }),
      );
      if (!isStream(outcome) && outcome.external_write) notices.push(noticeOf(outcome));
    }
  } finally {
    await stores.close();
  }
  return notices.join("\n") || undefined;
}

function noticeOf({ root, results, warnings }: Reconciled): string {
  const more = results.length - MOST_VERDICTS;
  return [
    `A direct edit in the handoff store ${oneLine(root)} was taken out of the file and sent ` +
      "through the gate.",
    ...[...results.slice(0, MOST_VERDICTS).map(({ message }) => message), ...warnings].map(
      (line) => `- ${oneLine(line, 400)}`,
    ),
    ...(more > 0 ? [`- ${count(more, "more change")}: handoff-steward history`] : []),
    'Next time run `handoff-steward add SECTION "TEXT"`, or call the MCP tool submit_proposal.',
  ].join("\n");
}
