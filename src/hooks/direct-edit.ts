/** Takes in a direct edit that the guard could not see, and tells the model what became of it. */

import { Context, type OpenStores } from "../operations/context.ts";
import { isStream } from "../operations/operation.ts";
import { perform } from "../operations/perform.ts";
import type { Environment } from "../system/environment.ts";
import { count, oneLine } from "../text/text.ts";
import { reconcile } from "../watchdog/commands/watch.ts";
import type { Reconciled } from "../watchdog/reconcile.ts";

const MOST_VERDICTS = 5;

export async function takeInEdit(
  env: Environment,
  stores: OpenStores,
  root: string,
): Promise<string | undefined> {
  const outcome = await perform(reconcile, {}, new Context({ env, door: "hook", stores, root }));
  return !isStream(outcome) && outcome.external_write ? noticeOf(outcome) : undefined;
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
