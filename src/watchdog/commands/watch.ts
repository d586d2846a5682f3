import * as z from "zod/mini";
import { defineOperation } from "../../operations/operation.ts";
import type { Store } from "../../store/store.ts";
import { failure } from "../../system/errors.ts";
import * as field from "../../text/fields.ts";
import { lines, type Style } from "../../text/style.ts";
import { visible } from "../../text/text.ts";
import { type Reconciled, reconcile as reconcileStore } from "../reconcile.ts";
import type { FailedPass, Pass } from "../watch.ts";
import { DEFAULT_INTERVAL_SECONDS, knownRoots, watch as watchStores } from "../watch.ts";

function reconciledText(
  { external_write, results, restored, warnings }: Reconciled,
  style: Style,
): string {
  return lines(
    restored.length > 0 &&
      (external_write ? "Found a direct edit. " : "") +
        `Restored ${restored.join(", ")} from the log.`,
    results.map(({ action, message }) =>
      (action === "escalate" ? style.warn : style.good)(visible(message)),
    ),
    warnings.map((warning) => style.warn(`Warning: ${visible(warning)}`)),
  );
}

export const reconcile = defineOperation({
  name: "reconcile",
  summary: "Undo direct edits of handoff.md and canonical.json, and send them through the gate",
  details:
    "It also finishes the proposals of processes that died. " +
    "Every write does the first part by itself.",
  examples: ["reconcile"],
  input: z.object({}),
  access: "write",
  run: (_, context): Promise<Reconciled> => reconcileStore(context.store(), context.caller.judge),
  text: (result, style) => reconciledText(result, style) || "Nothing to reconcile.",
});

export const watchFields = {
  interval: z.optional(
    field.decimal(`Seconds between passes; ${DEFAULT_INTERVAL_SECONDS} by default`, 0.05, 86_400),
  ),
  notify: z.optional(
    field.text("A shell command to run for each new escalation, with its brief on standard input"),
  ),
};

export const watch = defineOperation({
  name: "watch",
  summary: "Keep reconciling, and put to the judge what an outage held or let through",
  details:
    "It prints a line only when something happened, outlives errors, " +
    "and stops on SIGINT or SIGTERM.",
  examples: [
    "watch --interval 5",
    "watch --all --once",
    `watch --notify 'notify-send "$HANDOFF_ESCALATION"'`,
  ],
  input: z.object({
    ...watchFields,
    once: field.flag("Make one pass, as for cron"),
    all: field.flag("Watch every store that you have written to"),
  }),
  access: "write",
  skipsCatchUp: true,
  doors: ["cli"],
  async *run(
    { interval = DEFAULT_INTERVAL_SECONDS, notify, once, all },
    context,
  ): AsyncGenerator<Pass | FailedPass> {
    const named = all ? undefined : context.store();
    const stores = (): Store[] =>
      named ? [named] : knownRoots(context.env).map((root) => context.stores.at(root));
    const stop = new AbortController();
    for (const name of ["SIGINT", "SIGTERM"]) process.once(name, () => stop.abort());
    stop.signal.addEventListener("abort", () => context.stores.stopWaiting());
    const failed: FailedPass["error"][] = [];
    const options = {
      intervalSeconds: once ? undefined : interval,
      notify,
      signal: stop.signal,
      context,
    };
    for await (const report of watchStores(stores, options)) {
      if (once && "error" in report) failed.push(report.error);
      else yield report;
    }
    if (failed[0])
      throw failure(failed[0].code, failed.map(({ message }) => message).join(" "), failed[0].hint);
  },
  text: (report, style) =>
    lines(
      style.dim(`${report.at}  ${style.line(report.root, 4096)}`),
      "error" in report
        ? style.bad(visible(`${report.error.message} ${report.error.hint}`))
        : [
            reconciledText(report, style),
            ...report.disputes.map((id) => style.warn(`The judge found a clash: ${id}.`)),
            ...report.notified.map((id) => `Notified of ${id}.`),
          ].filter(Boolean),
    ),
});

export const operations = [reconcile, watch];
