/** The store's log, and the watchdog that looks after it. */

import { type StoreCheck, verify } from "../history/commands/verify.ts";
import type { Context } from "../operations/context.ts";
import { openFindings } from "../review/findings.ts";
import { keptNotice, keptWrites } from "../store/kept-writes.ts";
import { namedRoot } from "../store/locate.ts";
import type { Store } from "../store/store.ts";
import { explain } from "../system/errors.ts";
import { count } from "../text/text.ts";
import { lastPass } from "../watchdog/heartbeat.ts";
import { type CheckResult, failed, passed, warning } from "./check.ts";

/**
 * A watchdog is late after three of its intervals. A single pass, as from cron, counts for this
 * long.
 */
const SINGLE_PASS_SECONDS = 900;
const LEAST_PATIENCE_SECONDS = 120;

/** Having no store yet is no fault, unless one was named. */
export async function checkStore(context: Context): Promise<CheckResult> {
  let store: Store;
  try {
    store = context.store();
  } catch (thrown) {
    const { message, hint } = explain(thrown);
    return failed(message, hint, namedRoot(context.env, context.root) !== undefined);
  }
  const {
    ok,
    problems,
    hint = "",
    events = 0,
    version,
  } = (await verify.run({}, context)) as StoreCheck;
  if (!ok)
    return failed(`${store.root}: ${problems.map(({ problem }) => problem).join(" ")}`, hint);
  const whole = `${store.root} is sound: ${count(events, "event")}, up to version ${version}.`;
  const edited = store.projections.foreign().map(({ file }) => file);
  if (edited.length === 0) return passed(whole);
  return warning(
    `${whole} A direct edit of ${edited.join(", ")} is not yet taken in.`,
    "handoff-steward reconcile",
  );
}

export function checkNotes(store: Store, cwd: string): CheckResult {
  const { length } = openFindings(store, cwd);
  if (length === 0) return passed("A review finds nothing stale.", false);
  return warning(`A review has ${count(length, "finding")}.`, "handoff-steward review");
}

/** The connection and the lag of a replica. */
export async function checkDatabase(store: Store): Promise<CheckResult> {
  const {
    ok,
    detail,
    fix = "",
  } = await (await import("../store/replica/report.ts")).sharingReport(store);
  return ok ? passed(detail) : failed(detail, fix);
}

/** A check only where there are any. */
export function checkUnsent(store: Store): (() => CheckResult) | undefined {
  const ids = keptWrites(store);
  const isOnGit = store.home === "git";
  const send = isOnGit ? "sync" : "resend --all";
  const fix = `look with \`handoff-steward resend\`, and send with \`handoff-steward ${send}\`.`;
  return ids.length > 0 ? () => warning(keptNotice(ids, isOnGit), fix) : undefined;
}

export function checkWatchdog({ env, root }: Store): CheckResult {
  const pass = lastPass(env, root);
  const fix = "handoff-steward install-service";
  if (!pass)
    return warning("It has made no pass here, so a direct edit waits for the next write.", fix);
  const seconds = (env.now().getTime() - Date.parse(pass.at)) / 1000;
  const patience = pass.interval
    ? Math.max(3 * pass.interval, LEAST_PATIENCE_SECONDS)
    : SINGLE_PASS_SECONDS;
  if (!(seconds <= patience))
    return warning(`Its last pass was at ${pass.at}, and it has stopped since.`, fix);
  if (pass.backOff.notify) {
    return warning(
      `Its last pass was at ${pass.at}, but its --notify command fails.`,
      "run that command by hand.",
    );
  }
  return passed(`Its last pass was ${Math.round(seconds)} s ago.`, false);
}
