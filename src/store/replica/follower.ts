/** Keeping a replica fresh for readers: once before a command, or while a process runs. */

import { explain } from "../../system/errors.ts";
import type { Access } from "../database.ts";
import type { LocalStore } from "../features.ts";
import { identityOf } from "../identity.ts";
import { headOf } from "../log.ts";
import type { Link, Progress } from "./connection.ts";
import { type Connection, PATIENCE_MS } from "./connection.ts";
import { isUnreachable } from "./faults.ts";
import { CHANNEL } from "./table.ts";

/** The backstop: notifications do not pass a pooler, and are lost while a connection is down. */
const POLL_MS = 750;

/** While the database is away or refuses, only one poll in this many is made. */
const POLLS_SPARED = 4;

/** As long as a read waits for a local writer before it answers from the projections. */
const LOCAL_PATIENCE = { patienceMs: 1000 };

/**
 * After a wait in vain, readers are answered at once for this long, while one attempt goes on
 * behind them.
 */
const SILENCE_MS = 10_000;

/** What a follower needs of its replica. */
interface Upstream {
  readonly link: Link;
  catchUp(patienceMs: number, progress?: Progress, access?: Access): Promise<void>;
}

export class Follower {
  /** Why reads may be behind, as of the last attempt. */
  behind: string | undefined;
  private running: Promise<unknown> = Promise.resolve();
  private queued: Promise<string | undefined> | undefined;
  private silentUntil = 0;
  private ticks = 0;
  private seen: number | undefined;
  private timer: ReturnType<typeof setInterval> | undefined;
  private listener: Connection | undefined;
  private readonly audience = new Set<() => void>();

  constructor(
    private readonly store: LocalStore,
    private readonly replica: Upstream,
  ) {}

  /** An attempt under way may have missed the latest write, so callers share the one after it. */
  catchUp(progress?: Progress): Promise<string | undefined> {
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
    this.silentUntil = 0;
  }

  /** It keeps no process alive by itself. */
  start(onNews?: () => void): void {
    if (onNews) this.audience.add(onNews);
    if (this.timer) return;
    this.timer = setInterval(() => this.poll(), POLL_MS).unref();
    void this.poll();
  }

  async stop(): Promise<void> {
    clearInterval(this.timer);
    this.timer = undefined;
    this.audience.clear();
    this.listener?.close();
    await this.running;
  }

  private async poll(): Promise<void> {
    if (this.behind && ++this.ticks % POLLS_SPARED !== 0) return;
    // A listener whose connection died in silence would pass for a quiet one, so any failure
    // replaces it.
    const { store } = this;
    if (!store.isReplica || (await this.catchUp()) || !store.isReplica)
      return this.listener?.close();
    if (!this.timer || (this.listener && !this.listener.closed)) return;
    try {
      const { goal_id } = this.store.read(identityOf, LOCAL_PATIENCE);
      this.listener = this.replica.link.open(PATIENCE_MS.read);
      this.listener.onNotify = (goal) =>
        void (goal === goal_id && store.isReplica && this.catchUp());
      await this.listener.query(PATIENCE_MS.read, `LISTEN ${CHANNEL}`);
    } catch {
      this.listener?.close();
    }
  }

  private async attempt(progress?: Progress): Promise<string | undefined> {
    const { store } = this;
    const started = Date.now();
    const end = (): number => store.read(headOf, LOCAL_PATIENCE).seq;
    try {
      const before = end();
      await this.replica.catchUp(PATIENCE_MS.read, progress, LOCAL_PATIENCE);
      const after = end();
      if (after !== before) await this.project();
      if (after !== (this.seen ?? before)) for (const tell of this.audience) tell();
      this.seen = after;
    } catch (error) {
      const { message, hint } = explain(error);
      const notice = "This comes from the replica on this machine, and may be behind.";
      this.behind = `${notice} ${message} ${hint}`;
      const waited = isUnreachable(error) && Date.now() - started >= PATIENCE_MS.read;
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
