/** One write on its way into the database, through lost locks and lost acknowledgements. */

import { explain, failure } from "../../../system/errors.ts";
import { type Decided, PATIENCE_MS, type Sent } from "../home.ts";
import type { Connection, Link } from "./connection.ts";
import { isUnreachable, unreachable } from "./faults.ts";
import { append, commit, HOLD_MS, hasLanded, lock } from "./table.ts";

/** How long a writer whose connection broke keeps trying to learn what became of its append. */
const RECOVERY_MS = 10_000;
const PAUSE_MS = 200;

/** How often a write may get the lock and lose it again. */
const MOST_TURNS = 5;

type Draft<Result> = Decided<Result> & Sent;

export class PendingWrite<Result> {
  private draft: Draft<Result> | undefined;
  /** The draft that was sent and not acknowledged. */
  private inDoubt: Draft<Result> | undefined;
  private lastError: unknown;
  private turns = 0;
  private holdMs = HOLD_MS;

  constructor(
    private readonly goalId: string,
    private readonly link: Link,
    /** Catches up, and says where the database's log ends. */
    private readonly pull: (connection: Connection) => Promise<{ end: number }>,
    private readonly decide: () => Promise<Decided<Result>>,
  ) {}

  /** Resolves once the database has the events for good. */
  async run(): Promise<Draft<Result>> {
    const { link } = this;
    for (let giveUpAt = 0; ; ) {
      const { turns } = this;
      try {
        return await link.use(PATIENCE_MS.contact, (connection) => this.takeTurn(connection));
      } catch (error) {
        const hadLock = this.turns > turns;
        if (hadLock) [giveUpAt, this.lastError] = [Date.now() + RECOVERY_MS, error];
        const worthAnother = this.inDoubt ? Date.now() < giveUpAt : hadLock && isUnreachable(error);
        if (!worthAnother || this.turns >= MOST_TURNS || Date.now() > link.deadline)
          throw this.explained(error);
        if (!hadLock) await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
      }
    }
  }

  private async takeTurn(connection: Connection): Promise<Draft<Result>> {
    await lock(connection, this.goalId, this.holdMs);
    this.turns++;
    if (this.inDoubt) {
      if (await hasLanded(connection, this.goalId, this.inDoubt))
        return release(connection, this.inDoubt);
      this.inDoubt = undefined;
      // The append was refused rather than lost, and would be again.
      if (this.lastError && !isUnreachable(this.lastError)) throw this.lastError;
    }
    const { end } = await this.pull(connection);
    // A decision that outlasted its lock is still good if nobody has written since.
    const draft = this.draft?.batch.base.seq === end ? this.draft : await this.decideAfresh();
    this.draft = draft;
    if (draft.batch.rows.length === 0) return release(connection, draft);
    this.inDoubt = draft;
    const [appended] = await Promise.all([
      append(connection, this.goalId, draft.append_id, draft.batch),
      commit(connection),
    ]);
    if (!appended) throw unreachable("the connection broke");
    return draft;
  }

  private async decideAfresh(): Promise<Draft<Result>> {
    const started = Date.now();
    const { batch, result } = await this.decide();
    // Redacting a long log can outlast the lock, and must not lose it to other writers every time.
    const isRedaction = batch.rewritten.length > 0;
    if (isRedaction) this.holdMs = Math.min(HOLD_MS + 2 * (Date.now() - started), 5 * HOLD_MS);
    return { append_id: crypto.randomUUID(), seq: batch.base.seq + 1, batch, result };
  }

  private explained(error: unknown): unknown {
    if (!this.inDoubt) return error;
    const { append_id, seq } = this.inDoubt;
    return failure(
      "database_unconfirmed",
      `The write was sent, but whether it was saved is unknown. ${explain(error).message}`,
      "Check the connection with: handoff-steward doctor",
      { append_id, seq },
    );
  }
}

/** With nothing to commit, a failure to let go of the lock changes nothing. */
async function release<Result>(connection: Connection, result: Result): Promise<Result> {
  await commit(connection).catch(() => connection.close());
  return result;
}
