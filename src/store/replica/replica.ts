/** A store whose log is kept elsewhere: catching up with that log, and appending to it. */

import { explain, failure } from "../../system/errors.ts";
import { noteArrival } from "../arrivals.ts";
import type { Access } from "../database.ts";
import type { LocalStore } from "../features.ts";
import { identityOf } from "../identity.ts";
import { allRows, headOf } from "../log.ts";
import { type Place, placeOf } from "../place.ts";
import type { Sql } from "../sql.ts";
import { absorb, batchOf } from "./absorb.ts";
import { download } from "./download.ts";
import { Follower } from "./follower.ts";
import type { Batch, Decided, Home, Progress, Sent, SharedLog } from "./home.ts";
import { obstacleOf, type SyncState, syncStateOf } from "./sync-state.ts";

export class Replica {
  readonly follower: Follower;
  /** How far the home's clock is ahead of this machine's. */
  skewMs = 0;
  private readonly homes = new Map<string, Home>();

  constructor(
    private readonly store: LocalStore,
    private readonly clock: () => Date,
    /** No wait lasts beyond this moment. */
    private readonly deadline = Number.POSITIVE_INFINITY,
  ) {
    this.follower = new Follower(store, this);
  }

  /** Looked up each time, since `share` may move the log while a server runs. */
  async home(place: Place = placeOf(this.store.folder) ?? { home: "postgres" }): Promise<Home> {
    const { store, deadline, homes } = this;
    const key = JSON.stringify(place);
    if (!homes.has(key)) {
      const opened =
        place.home === "git"
          ? new (await import("./git/home.ts")).GitHome(store, place, deadline)
          : new (await import("./postgres/home.ts")).PostgresHome(store, deadline);
      if (!homes.has(key)) homes.set(key, opened);
    }
    return homes.get(key) as Home;
  }

  /** Takes in what other machines wrote. */
  async catchUp(patienceMs: number, progress?: Progress, access?: Access): Promise<void> {
    const { goal_id } = this.store.read(identityOf, access);
    const home = await this.home();
    await home.visit(goal_id, patienceMs, (log) => this.pull(log, access, progress));
  }

  /**
   * Runs `decide` on the latest state and appends its events to the shared log, then to the
   * replica. It is run again only if somebody else wrote meanwhile.
   */
  async commit<Result>(decide: (sql: Sql) => Result): Promise<Result> {
    return (await this.home()).write({
      pull: (log) => this.pull(log),
      decide: () => this.rehearse(decide),
      keep: (batch) => this.keep(batch),
    });
  }

  /** Whether an append whose acknowledgement was lost is in the log. */
  async hasLanded(sent: Sent): Promise<boolean> {
    return (await this.home()).hasLanded(sent);
  }

  /** Catches up during a visit that the caller has begun. */
  async pull(log: SharedLog, access?: Access, progress?: Progress): Promise<SyncState> {
    const syncState = await syncStateOf(this.store, log, access);
    const { head, end, clock } = syncState;
    this.skewMs = clock === undefined ? 0 : clock - this.clock().getTime();
    const obstacle = obstacleOf(syncState);
    if (obstacle) throw obstacle;
    if (end > head.seq) {
      for await (const batch of download(this.store.views, log, head, end)) {
        await absorb(this.store, batch, log.wording, access);
        const reached = batch.base.seq + batch.rows.length;
        if (reached >= end) break;
        progress?.(`Catching up: ${reached} of ${end} events`);
        if (Date.now() > this.deadline) {
          throw failure(
            `${log.wording.code}_ahead`,
            `The ${log.wording.name} has ${end - reached} more events.`,
            "Catch up with: handoff-steward status",
          );
        }
      }
    }
    this.noteArrival(access);
    this.follower.reached();
    return syncState;
  }

  close(): void {
    for (const home of this.homes.values()) home.close();
  }

  /** A git remote has no clock, so a lease is timed from when its events got here. */
  private noteArrival(access?: Access): void {
    if (placeOf(this.store.folder)?.home !== "git") return;
    this.store.read((sql) => noteArrival(sql, this.clock()), access);
  }

  /** Decides, then rolls back: a replica keeps nothing that its home lacks. */
  private rehearse<Result>(decide: (sql: Sql) => Result): Promise<Decided<Result>> {
    return this.store.database.locked((sql) => {
      const base = headOf(sql);
      const result = decide(sql);
      return { batch: batchOf(sql, base, [...allRows(sql, base.seq)]), result };
    });
  }

  private async keep(batch: Batch): Promise<void> {
    const { wording } = await this.home();
    try {
      if (batch.rows.length > 0) await absorb(this.store, batch, wording);
      this.noteArrival();
    } catch (error) {
      this.store.warn(
        `The write is saved in the ${wording.name}, ` +
          `but not yet in this replica: ${explain(error).message}`,
      );
    }
  }
}
