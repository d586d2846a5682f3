/** PostgreSQL as the home of a log. */

import type { LocalStore } from "../../features.ts";
import { identityOf } from "../../identity.ts";
import { BEFORE_FIRST, type Head, hashAt, rowsAfter } from "../../log.ts";
import { batchOf } from "../absorb.ts";
import type { Home, PublishSteps, Sent, SharedLog, Wording, WriteSteps } from "../home.ts";
import { PATIENCE_MS, RECENT_MS } from "../home.ts";
import { type Connection, Link } from "./connection.ts";
import { unreachable } from "./faults.ts";
import { PendingWrite } from "./pending-write.ts";
import * as table from "./table.ts";

const WORDING: Wording = {
  code: "database",
  name: "database",
  share: "handoff-steward share",
  join: (goalId) => `handoff-steward join ${goalId}`,
  whyEmpty: "it is another database, it was emptied, or `share` was interrupted",
  whyShort: "it was restored to an earlier point",
  goElsewhere: "Use another database",
  mendDamage: "Point everybody at an empty database, and fill it from a sound replica with",
  mendAbsence: "Check the server, the network and the address.",
};

export class PostgresHome implements Home {
  readonly wording = WORDING;
  private readonly link: Link;
  private listener: Connection | undefined;
  private visitedAt = 0;

  constructor(
    private readonly store: LocalStore,
    deadline: number,
  ) {
    this.link = new Link(store.env, deadline);
  }

  async visit<Result>(
    goalId: string,
    patienceMs: number,
    job: (log: SharedLog) => Promise<Result>,
  ): Promise<Result> {
    const result = await this.link.use(patienceMs, (connection) =>
      job(logOver(connection, goalId, patienceMs)),
    );
    this.visitedAt = Date.now();
    return result;
  }

  async write<Result>(steps: WriteSteps<Result>): Promise<Result> {
    const goalId = this.goalId();
    // Catching up under the lock would make other writers wait.
    if (Date.now() - this.visitedAt > RECENT_MS)
      await this.visit(goalId, PATIENCE_MS.contact, steps.pull);
    const pull = (connection: Connection): Promise<{ end: number }> =>
      steps.pull(logOver(connection, goalId));
    const { batch, result } = await new PendingWrite(goalId, this.link, pull, steps.decide).run();
    this.visitedAt = Date.now();
    await steps.keep(batch);
    return result;
  }

  publish({ compare, adopt, progress }: PublishSteps): Promise<number> {
    const goalId = this.goalId();
    return this.link.use(PATIENCE_MS.contact, async (connection) => {
      await table.ensureTable(connection);
      await table.lock(connection, goalId);
      const { end, head } = await compare(logOver(connection, goalId));
      const tell = (seq: number): void =>
        progress(`Publishing: ${seq} of ${Math.max(seq, head.seq)} events`);
      const bulk = await this.upload(connection, end, tell);
      // Marked before the commit: after an interruption writes are refused, where they would else
      // go past the database.
      await adopt();
      const last = await this.upload(connection, bulk, tell);
      await table.commit(connection);
      return last - end;
    });
  }

  hasLanded(sent: Sent): Promise<boolean> {
    const goalId = this.goalId();
    return this.link.use(PATIENCE_MS.contact, async (connection) => {
      await table.lock(connection, goalId);
      const [landed] = await Promise.all([
        table.hasLanded(connection, goalId, sent),
        table.commit(connection),
      ]);
      return landed;
    });
  }

  goals(): Promise<string[]> {
    return this.link.use(PATIENCE_MS.contact, table.sharedGoals);
  }

  /** Asking costs one round trip, so every reader does. */
  isFresh(): boolean {
    return false;
  }

  async listen(onWrite: () => void): Promise<void> {
    if (this.listener && !this.listener.closed) return;
    const goalId = this.goalId();
    this.listener = this.link.open(PATIENCE_MS.read, 0);
    this.listener.onNotify = (goal) => void (goal === goalId && onWrite());
    await this.listener.query(PATIENCE_MS.read, `LISTEN ${table.CHANNEL}`);
  }

  stopListening(): void {
    this.listener?.close();
  }

  close(): void {
    this.link.close();
  }

  private goalId(): string {
    return this.store.read(identityOf).goal_id;
  }

  /** Sends the events after `from`, and returns the number of the last. */
  private async upload(
    connection: Connection,
    from: number,
    tell: (seq: number) => void,
  ): Promise<number> {
    for (let seq = from; ; ) {
      const batch = this.store.read((sql) => {
        const base: Head = { seq, hash: hashAt(sql, seq) ?? BEFORE_FIRST.hash };
        return batchOf(sql, base, rowsAfter(sql, seq));
      });
      if (batch.rows.length === 0) return seq;
      if (!(await table.append(connection, this.goalId(), crypto.randomUUID(), batch)))
        throw unreachable("the connection broke");
      seq += batch.rows.length;
      tell(seq);
    }
  }
}

function logOver(
  connection: Connection,
  goalId: string,
  patienceMs: number = PATIENCE_MS.contact,
): SharedLog {
  return {
    goalId,
    wording: WORDING,
    probe: (seq) => table.probe(connection, goalId, seq, patienceMs),
    pageAfter: (seq) => table.pageAfter(connection, goalId, seq),
  };
}
