/** The watchdog's passes over one store. */
import { setTimeout as sleep } from "node:timers/promises";
import { listEscalations } from "../gate/fold/escalations.ts";
import { unreviewedIds } from "../gate/fold/unreviewed.ts";
import { gateOf, insisting } from "../gate/gate.ts";
import { heldByOutage, retryHeld } from "../gate/retry.ts";
import { reviewEntries } from "../gate/review.ts";
import { briefOf } from "../gate/rulings/escalation-brief.ts";
import { identityOf } from "../store/identity.ts";
import type { Store } from "../store/store.ts";
import { explain, messageOf } from "../system/errors.ts";
import { numberOf } from "../text/ids.ts";
import { backOffMs, type Heartbeat, lastPass, recordPass, WATCHDOG } from "./heartbeat.ts";
import { notify } from "./notify.ts";
import { type Reconciled, reconcile } from "./reconcile.ts";

/** An editor may empty a file before it fills it. */
const SAVING_MS = 150;

export interface WatchOptions {
  /** None for a single pass. */
  intervalSeconds?: number;
  /** A shell command to run for each new escalation. */
  notify?: string;
  signal: AbortSignal;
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

export class Watcher {
  private readonly memory: Heartbeat;
  private lastFault: string | undefined;
  private wasBehind = false;

  constructor(
    private readonly store: Store,
    private readonly options: WatchOptions,
  ) {
    this.memory = lastPass(store.env, store.root) ?? { at: "", backOff: {} };
  }

  /**
   * Never throws. Returns nothing if nothing happened, or if it failed just as it did the time
   * before.
   */
  async pass(): Promise<Pass | FailedPass | undefined> {
    const { env, root } = this.store;
    try {
      const pass = await this.work();
      this.lastFault = undefined;
      recordPass(env, root, {
        ...this.memory,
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
    const behind = await store.catchUp();
    if (behind && !this.wasBehind) store.warn(behind);
    this.wasBehind = behind !== undefined;
    if (store.projections.foreign().length > 0) await sleep(SAVING_MS);
    const pass: Pass = { at: "", ...(await reconcile(store)), notified: [], disputes: [] };
    await this.withBackOff("judge", pass, () => this.retry(pass));
    const command = options.notify;
    if (command) await this.withBackOff("notify", pass, () => this.tell(command, pass));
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

  private async tell(command: string, pass: Pass): Promise<void> {
    const { store, memory } = this;
    const { store_id } = store.read(identityOf);
    const after = memory.notified?.store_id === store_id ? memory.notified.number : 0;
    for (const brief of store.read((sql) =>
      listEscalations(sql, { after }).map((record) => briefOf(sql, record)),
    )) {
      await notify(command, store, brief, this.options.signal);
      memory.notified = { store_id, number: numberOf(brief.id) };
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
    const { failures = 0, until = 0 } = this.memory.backOff[job] ?? {};
    if (now() < until) return;
    try {
      await attempt();
      this.memory.backOff[job] = undefined;
    } catch (error) {
      this.memory.backOff[job] = { failures: failures + 1, until: now() + backOffMs(failures) };
      if (failures === 0 && !this.options.signal.aborted)
        pass.warnings.push(`${messageOf(error)} It will be tried again.`);
    }
  }
}
