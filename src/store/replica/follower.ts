/** Keeping a replica fresh for readers: once before a command, or while a process runs. */

import { variable } from "../../system/environment.ts";
import { explain } from "../../system/errors.ts";
import type { Access } from "../database.ts";
import type { LocalStore } from "../features.ts";
import { headOf } from "../log.ts";
import { type Home, PATIENCE_MS, type Progress } from "./home.ts";

/** The backstop: notifications do not pass a pooler, and are lost while a connection is down. */
const POLL_MS = 750;

/** The least wait between polls while the home is away or refuses. */
const RETRY_MS = 3000;

/**
 * After this long without a write or a reader, each poll waits as long as the quiet has lasted, so
 * that a database that scales to zero can sleep.
 */
const QUIET_MS = 15_000;
const LONGEST_PAUSE_SECONDS = 3600;

/** As long as a read waits for a local writer before it answers from the projections. */
const LOCAL_PATIENCE = { patienceMs: 1000 };

/**
 * After a wait in vain, readers are answered at once for this long, while one attempt goes on
 * behind them.
 */
const SILENCE_MS = 10_000;

/** A reader may be content with a recent contact. "now" always asks, with a writer's patience. */
export type Urgency = "if due" | "now";

/** What a follower needs of its replica. */
interface Upstream {
  home(): Promise<Home>;
  catchUp(patienceMs: number, progress?: Progress, access?: Access): Promise<void>;
}

export class Follower {
  /** Why reads may be behind, as of the last attempt. */
  behind: string | undefined;
  private running: Promise<unknown> = Promise.resolve();
  private queued: Promise<string | undefined> | undefined;
  private silentUntil = 0;
  /** The last write that we know of, or the last reader. */
  private activeAt = Date.now();
  private polledAt = 0;
  private isAway = false;
  private firstPoll: Promise<unknown> = Promise.resolve();
  private seen: number | undefined;
  private timer: ReturnType<typeof setInterval> | undefined;
  /** As of the last attempt. */
  private home: Home | undefined;
  private isUrgent = false;
  private readonly audience = new Set<() => void>();

  constructor(
    private readonly store: LocalStore,
    private readonly replica: Upstream,
  ) {}

  /** For a reader, or on news. */
  catchUp(progress?: Progress, urgency: Urgency = "if due"): Promise<string | undefined> {
    this.activeAt = Date.now();
    if (urgency === "now") [this.isUrgent, this.silentUntil] = [true, 0];
    return this.refresh(progress);
  }

  /** An attempt under way may have missed the latest write, so callers share the one after it. */
  private refresh(progress?: Progress): Promise<string | undefined> {
    this.queued ??= this.running.then(() => {
      this.queued = undefined;
      return this.attempt(progress);
    });
    this.running = this.queued;
    return Date.now() < this.silentUntil ? Promise.resolve(this.behind) : this.queued;
  }

  /** The replica has caught up, for a reader or for a writer. */
  reached(): void {
    this.behind = undefined;
    this.isAway = false;
    this.silentUntil = 0;
  }

  /** Resolves after the first attempt to catch up. It keeps no process alive by itself. */
  async start(onNews?: () => void): Promise<void> {
    if (onNews) this.audience.add(onNews);
    if (!this.timer) {
      this.timer = setInterval(() => this.isDue() && this.poll(), POLL_MS).unref();
      void this.poll();
      this.firstPoll = this.running;
    }
    await this.firstPoll;
  }

  async stop(): Promise<void> {
    clearInterval(this.timer);
    this.timer = undefined;
    this.audience.clear();
    this.home?.stopListening?.();
    await this.running;
  }

  private isDue(): boolean {
    // Either way, in case the clock was set back.
    const waitedMs = Math.abs(Date.now() - this.polledAt);
    if (this.behind && waitedMs < RETRY_MS) return false;
    const quietMs = this.polledAt - this.activeAt;
    // A home that cannot tell of a write must be asked, and sets its own pace.
    if (!this.home?.listen) return true;
    if (this.isAway || quietMs < QUIET_MS || this.hasLocalNews()) return true;
    const asked = Number(variable(this.store.env, "HANDOFF_DATABASE_POLL_SECONDS"));
    return waitedMs >= Math.min(quietMs, (asked >= 0 ? asked : LONGEST_PAUSE_SECONDS) * 1000);
  }

  /** Another process on this machine wrote or caught up, so the database is awake. */
  private hasLocalNews(): boolean {
    try {
      return !this.behind && this.store.read(headOf, { patienceMs: 0 }).seq !== this.seen;
    } catch {
      return false;
    }
  }

  private async poll(): Promise<void> {
    this.polledAt = Date.now();
    // A listener whose connection died in silence would pass for a quiet one, so any failure
    // replaces it.
    const { store } = this;
    if (!store.isReplica || (await this.refresh()) || !store.isReplica)
      return this.home?.stopListening?.();
    if (!this.timer) return;
    try {
      await this.home?.listen?.(() => store.isReplica && this.catchUp());
    } catch {
      this.home?.stopListening?.();
    }
  }

  private async attempt(progress?: Progress): Promise<string | undefined> {
    const { store } = this;
    const started = Date.now();
    const end = (): number => store.read(headOf, LOCAL_PATIENCE).seq;
    const { isUrgent } = this;
    this.isUrgent = false;
    try {
      const before = end();
      this.home = await this.replica.home();
      if (isUrgent) await this.replica.catchUp(PATIENCE_MS.contact, progress);
      else if (this.home.isFresh()) this.reached();
      else await this.replica.catchUp(PATIENCE_MS.read, progress, LOCAL_PATIENCE);
      const after = end();
      if (after !== before) await this.project();
      if (after !== (this.seen ?? before)) {
        this.activeAt = Date.now();
        for (const tell of this.audience) tell();
      }
      this.seen = after;
    } catch (error) {
      const { code, message, hint } = explain(error);
      const notice = "This comes from the replica on this machine, and may be behind.";
      this.behind = `${notice} ${message} ${hint}`;
      this.isAway = code.endsWith("_unreachable");
      const waited = this.isAway && Date.now() - started >= PATIENCE_MS.read;
      this.silentUntil = waited ? Date.now() + SILENCE_MS : 0;
    }
    return this.behind;
  }

  /** The replica is up to date by now, so a failure here must not say that it is behind. */
  private async project(): Promise<void> {
    const { store } = this;
    try {
      // Only a direct edit needs the writers' line, because it must go into the log before it is
      // overwritten.
      const written = await store.database.locked(
        (sql) => store.projections.update(sql, false),
        LOCAL_PATIENCE,
      );
      if (!written) await store.project();
    } catch (error) {
      store.warn(`The files beside the log are behind: ${explain(error).message}`);
    }
  }
}
