/** The watch loop. It polls: on Deno a file watcher on the folder would drop SQLite's lock. */
import { setTimeout as sleep } from "node:timers/promises";
import { listEscalations } from "../gate/fold/escalations.ts";
import { unreviewedIds } from "../gate/fold/unreviewed.ts";
import { gateOf, insisting } from "../gate/gate.ts";
import { heldByOutage, retryHeld } from "../gate/retry.ts";
import { reviewEntries } from "../gate/review.ts";
import type { EscalationBrief } from "../gate/rulings/escalation-brief.ts";
import { briefOf } from "../gate/rulings/escalation-brief.ts";
import type { Context } from "../operations/context.ts";
import { sendInPass } from "../operations/send-kept.ts";
import { identityOf } from "../store/identity.ts";
import { isStore } from "../store/layout.ts";
import { isArchived } from "../store/locate.ts";
import { listSpares } from "../store/spare.ts";
import type { Store } from "../store/store.ts";
import type { Environment } from "../system/environment.ts";
import { explain, messageOf } from "../system/errors.ts";
import { inShell } from "../system/program.ts";
import { runProgram } from "../system/run.ts";
import { numberOf } from "../text/ids.ts";
import { backOffMs, type Heartbeat, lastPass, recordPass, WATCHDOG } from "./heartbeat.ts";
import { type Reconciled, reconcile } from "./reconcile.ts";

export const DEFAULT_INTERVAL_SECONDS = 5;

/**
 * Every store that this user has written to and not archived. Each has a spare copy, which says
 * where it is.
 */
export function knownRoots(env: Environment): string[] {
  return [...new Set(listSpares(env).map(({ root }) => root))].filter(
    (root) => isStore(root) && !isArchived(root),
  );
}

/**
 * Reports each pass in which something happened, until the signal aborts. Without an interval it
 * makes one round.
 */
export async function* watch(
  stores: () => Store[],
  options: WatchOptions,
): AsyncGenerator<Pass | FailedPass> {
  const { intervalSeconds, signal } = options;
  const watchers = new WeakMap<Store, Watcher>();
  let pause = new AbortController();
  // Another machine's write ends the pause between rounds.
  const wake = (): void => pause.abort();
  while (!signal.aborted) {
    pause = new AbortController();
    for (const store of stores()) {
      const watcher = watchers.get(store) ?? new Watcher(store, options);
      watchers.set(store, watcher);
      if (intervalSeconds !== undefined) await store.follow(wake);
      const report = await watcher.pass();
      if (report) yield report;
    }
    if (intervalSeconds === undefined) return;
    signal.addEventListener("abort", wake);
    if (!signal.aborted)
      await sleep(intervalSeconds * 1000, undefined, { signal: pause.signal }).catch(() => {});
    signal.removeEventListener("abort", wake);
  }
}

/** Keeps one store reconciled until the signal aborts. It outlives errors. */
export async function keepWatch(store: Store, options: WatchOptions): Promise<void> {
  for await (const _ of watch(() => [store], {
    intervalSeconds: DEFAULT_INTERVAL_SECONDS,
    ...options,
  }));
}

/** The wait before reading an edited file, since an editor may empty it before it fills it. */
const SAVING_MS = 150;

export interface WatchOptions {
  /** None for a single pass. */
  intervalSeconds?: number;
  /** A shell command to run for each new escalation. */
  notify?: string;
  signal: AbortSignal;
  /** In whose surroundings a git replica's queued writes are sent. */
  context?: Context;
}

export interface Pass extends Reconciled {
  at: string;
  /** The escalations that `--notify` was told of. */
  notified: string[];
  /** The disputes that the judge's review of unreviewed entries opened. */
  disputes: string[];
}

export interface FailedPass extends Pick<Pass, "at" | "root"> {
  error: { code: string; message: string; hint: string };
}

class Watcher {
  private readonly heartbeat: Heartbeat;
  private lastFault: string | undefined;
  private wasBehind = false;

  constructor(
    private readonly store: Store,
    private readonly options: WatchOptions,
  ) {
    this.heartbeat = lastPass(store.env, store.root) ?? { at: "", backOff: {} };
  }

  /** Never throws. Returns nothing if nothing happened, or if the last pass failed the same way. */
  async pass(): Promise<Pass | FailedPass | undefined> {
    const { env, root } = this.store;
    try {
      const pass = await this.work();
      this.lastFault = undefined;
      recordPass(env, root, {
        ...this.heartbeat,
        at: pass.at,
        interval: this.options.intervalSeconds,
      });
      const lists = [pass.results, pass.restored, pass.notified, pass.disputes, pass.warnings];
      return pass.external_write || lists.some((list) => list.length > 0) ? pass : undefined;
    } catch (thrown) {
      const { error } = explain(thrown).toJSON();
      const repeated = error.message === this.lastFault;
      this.lastFault = error.message;
      return repeated ? undefined : { at: env.now().toISOString(), root, error };
    }
  }

  private async work(): Promise<Pass> {
    const { store, options } = this;
    // A store that is followed is up to date, and asking again would keep its database awake.
    const behind = options.intervalSeconds === undefined ? await store.catchUp() : store.behind;
    if (behind && !this.wasBehind) store.warn(behind);
    this.wasBehind = behind !== undefined;
    if (options.context) await sendInPass(store, options.context);
    if (store.projections.foreign().length > 0) await sleep(SAVING_MS);
    const pass: Pass = { at: "", ...(await reconcile(store)), notified: [], disputes: [] };
    await this.withBackOff("judge", pass, () => this.retry(pass));
    const command = options.notify;
    if (command) await this.withBackOff("notify", pass, () => this.notifyNew(command, pass));
    return { ...pass, at: store.env.now().toISOString() };
  }

  private async retry(pass: Pass): Promise<void> {
    if (this.store.read((sql) => heldByOutage(sql).length + unreviewedIds(sql).length) === 0)
      return;
    const gate = insisting(await gateOf(this.store));
    const { results, problem } = await retryHeld(gate, WATCHDOG);
    pass.results.push(...results);
    if (problem) throw new Error(problem);
    const review = await reviewEntries(gate, WATCHDOG);
    pass.disputes.push(...review.opened);
    if (review.problem) throw new Error(review.problem);
  }

  private async notifyNew(command: string, pass: Pass): Promise<void> {
    const { store, heartbeat } = this;
    const { store_id } = store.read(identityOf);
    const after = heartbeat.notified?.store_id === store_id ? heartbeat.notified.number : 0;
    for (const brief of store.read((sql) =>
      listEscalations(sql, { after }).map((record) => briefOf(sql, record)),
    )) {
      await notify(command, store, brief, this.options.signal);
      heartbeat.notified = { store_id, number: numberOf(brief.id) };
      pass.notified.push(brief.id);
    }
  }

  /** Only the first of a run of failures is reported. */
  private async withBackOff(
    job: keyof Heartbeat["backOff"],
    pass: Pass,
    attempt: () => Promise<void>,
  ): Promise<void> {
    const now = (): number => this.store.env.now().getTime();
    const { failures = 0, until = 0 } = this.heartbeat.backOff[job] ?? {};
    if (now() < until) return;
    try {
      await attempt();
      this.heartbeat.backOff[job] = undefined;
    } catch (error) {
      this.heartbeat.backOff[job] = { failures: failures + 1, until: now() + backOffMs(failures) };
      if (failures === 0 && !this.options.signal.aborted)
        pass.warnings.push(`${messageOf(error)} It will be tried again.`);
    }
  }
}

const TIME_LIMIT_SECONDS = 30;

/**
 * Runs the user's command with the brief on its standard input, so that no agent's words reach a
 * shell.
 */
export async function notify(
  command: string,
  store: Store,
  brief: EscalationBrief,
  signal: AbortSignal,
): Promise<void> {
  // What it prints goes to standard error, because standard output is the watchdog's own report.
  const { code } = await runProgram(inShell(command), {
    cwd: store.env.cwd,
    variables: { ...store.env.variables, HANDOFF_STORE: store.root, HANDOFF_ESCALATION: brief.id },
    input: `${JSON.stringify(brief)}\n`,
    ungrouped: true,
    seconds: TIME_LIMIT_SECONDS,
    signal,
  });
  if (code === null) signal.throwIfAborted();
  if (code !== 0)
    throw new Error(
      `The --notify command ${code === null ? "was cut off" : `exited ${code}`} for ${brief.id}.`,
    );
}
