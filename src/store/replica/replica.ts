/** A store whose log is kept in PostgreSQL: catching up with that log, and appending to it. */

import { explain, failure } from "../../system/errors.ts";
import type { Access } from "../database.ts";
import type { LocalStore } from "../features.ts";
import { identityOf } from "../identity.ts";
import type { Sql } from "../sql.ts";
import { absorb } from "./absorb.ts";
import type { Progress } from "./connection.ts";
import { type Connection, Link, PATIENCE_MS } from "./connection.ts";
import { download } from "./download.ts";
import { Follower } from "./follower.ts";
import { PendingWrite } from "./pending-write.ts";
import { obstacleOf, type SyncState, syncStateOf } from "./sync-state.ts";
import { commit, hasLanded, lock, type Sent } from "./table.ts";

/** A replica that caught up longer ago does so again before it makes other writers wait. */
const RECENT_MS = 1000;

export class Replica {
  readonly link: Link;
  readonly follower: Follower;
  /** How far the database's clock is ahead of this machine's. */
  skewMs = 0;
  private caughtUpAt = 0;

  constructor(
    private readonly store: LocalStore,
    private readonly clock: () => Date,
    deadline?: number,
  ) {
    this.link = new Link(store.env, deadline);
    this.follower = new Follower(store, this);
  }

  /** Takes in what other machines wrote. */
  async catchUp(patienceMs: number, progress?: Progress, access?: Access): Promise<void> {
    await this.link.use(patienceMs, (connection) =>
      this.pull(connection, patienceMs, access, progress),
    );
  }

  /**
   * Runs `decide` on the latest state and appends its events to the database, then to the replica.
   * It is run again only if the lock was lost and somebody else wrote meanwhile.
   */
  async commit<Result>(decide: (sql: Sql) => Result): Promise<Result> {
    if (Date.now() - this.caughtUpAt > RECENT_MS) await this.catchUp(PATIENCE_MS.contact);
    const pull = (connection: Connection): Promise<SyncState> =>
      this.pull(connection, PATIENCE_MS.contact);
    const { batch, result } = await new PendingWrite(this.store, this.link, pull, decide).run();
    try {
      if (batch.rows.length > 0) await absorb(this.store, batch);
    } catch (error) {
      this.store.warn(
        "The write is saved in the database, " +
          `but not yet in this replica: ${explain(error).message}`,
      );
    }
    return result;
  }

  /** Whether an append whose acknowledgement was lost is in the log. */
  hasLanded(sent: Sent): Promise<boolean> {
    const { goal_id } = this.store.read(identityOf);
    return this.link.use(PATIENCE_MS.contact, async (connection) => {
      await lock(connection, goal_id);
      const [landed] = await Promise.all([
        hasLanded(connection, goal_id, sent),
        commit(connection),
      ]);
      return landed;
    });
  }

  /** Catches up over a connection that the caller has open. */
  async pull(
    connection: Connection,
    patienceMs: number,
    access?: Access,
    progress?: Progress,
  ): Promise<SyncState> {
    const syncState = await syncStateOf(this.store, connection, patienceMs, access);
    const { goal_id, head, end, clock } = syncState;
    this.skewMs = clock - this.clock().getTime();
    const obstacle = obstacleOf(syncState);
    if (obstacle) throw obstacle;
    if (end > head.seq) {
      for await (const batch of download(this.store.views, connection, goal_id, head, end)) {
        await absorb(this.store, batch, access);
        const reached = batch.base.seq + batch.rows.length;
        if (reached >= end) break;
        progress?.(`Catching up: ${reached} of ${end} events`);
        if (Date.now() > this.link.deadline) {
          throw failure(
            "database_ahead",
            `The database has ${end - reached} more events.`,
            "Catch up with: handoff-steward status",
          );
        }
      }
    }
    this.caughtUpAt = Date.now();
    this.follower.reached();
    return syncState;
  }
}
