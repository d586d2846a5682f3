/** The connection to `steward.db`, and its two locks. */

import { busy, damaged, newerFormat, storeFault } from "./faults.ts";
import { StoreFolder } from "./folder.ts";
import { formatOf } from "./format.ts";
import { FILES, FORMAT } from "./layout.ts";
import { BEFORE_FIRST, type EventRow } from "./log.ts";
import { findPlanted } from "./planted.ts";
import { withScratch } from "./scratch.ts";
import { Sql } from "./sql.ts";
import type { Upkeep, Views } from "./views.ts";
import { foldedOf, refuseNewerViews } from "./views.ts";
import { LockWait, PATIENCE_MS, type Patience, poll, settlesWithin } from "./waiting.ts";

/** How long SQLite may block the thread before we look whether the other process is stuck. */
const SLICE_MS = 20;

/** How long a commit waits for the reads that are under way, keeping new ones out. */
const COMMIT_WAIT_MS = 500;

/** EXTRA also syncs the folder once the journal is deleted, which is the moment of the commit. */
export const DURABLE =
  "PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON";

/** A group of writes keeps its pages in memory until it commits. */
export const ROOMY = "PRAGMA cache_size = -32000";

export interface Access {
  /** Gives up after this long, even if the other process is at work. */
  patienceMs?: number;
  /** For checking and mending: lets a store through whose views cannot be trusted. */
  logOnly?: boolean;
}

export class Database {
  private open: { sql: Sql; inode: number; durable: boolean } | undefined;
  private turnstile: Sql | undefined;
  /** The end of the line of this process's callers of `locked`, who share one connection. */
  private line: Promise<unknown> = Promise.resolve();
  private readonly toRead: LockWait;
  private readonly toWrite: LockWait;

  constructor(
    private readonly root: string,
    private readonly views: Views,
    private readonly patience: Patience,
  ) {
    this.toRead = new LockWait(new StoreFolder(root));
    this.toWrite = new LockWait(new StoreFolder(root));
  }

  /** Runs `read` on one consistent state of the store. */
  read<Result>(
    read: (sql: Sql) => Result,
    { patienceMs = PATIENCE_MS, logOnly = false }: Access = {},
  ): Result {
    const deadline = Date.now() + patienceMs;
    for (;;) {
      try {
        return this.readOnce(read, Math.min(patienceMs, SLICE_MS), logOnly);
      } catch (error) {
        if (!this.toRead.goesOn(error, deadline, this.patience.reads))
          throw storeFault(error, this.root);
      }
    }
  }

  /** Lets a server's write wait for a stuck process without blocking the reads beside it. */
  async untilReadable(): Promise<void> {
    const deadline = Date.now() + PATIENCE_MS;
    const goesOn = (error: unknown): boolean =>
      this.toRead.goesOn(error, deadline, this.patience.writes);
    // The write itself meets any fault again, and reports it.
    await poll(goesOn, 8, () => this.readOnce(() => {}, 0, true)).catch(() => {});
  }

  private readOnce<Result>(read: (sql: Sql) => Result, waitMs: number, logOnly: boolean): Result {
    const sql = this.connect();
    sql.exec(`PRAGMA busy_timeout = ${waitMs}; BEGIN`);
    try {
      for (let due = this.check(sql, logOnly); due; due = this.check(sql, logOnly)) {
        if (due.changesFile) {
          sql.exec("ROLLBACK; BEGIN IMMEDIATE");
          // Another process, perhaps of a later release, may have had the lock meanwhile.
          this.check(sql, logOnly)?.run();
        } else due.run();
        sql.exec("COMMIT; BEGIN");
      }
      this.toRead.end();
      return read(sql);
    } finally {
      sql.rollBack();
    }
  }

  /**
   * Runs `work` holding the write lock, which is SQLite's own and so dies with its process.
   * Whatever `work` does not commit is rolled back, and if a reader keeps it from committing, it is
   * run again.
   */
  locked<Result>(work: (sql: Sql) => Result, access: Access = {}): Promise<Result> {
    const { line } = this;
    const { patienceMs = PATIENCE_MS } = access;
    const deadline = Date.now() + patienceMs;
    const turn = access.patienceMs ? settlesWithin(line, patienceMs) : line.then(() => true);
    const result = turn.then((isOurs) => {
      if (!isOurs) throw busy(this.root);
      return this.takeLock(work, deadline, access.logOnly ?? false);
    });
    this.line = result.catch(() => {}).then(() => line);
    return result;
  }

  private async takeLock<Result>(
    work: (sql: Sql) => Result,
    deadline: number,
    logOnly: boolean,
  ): Promise<Result> {
    const goesOn = (error: unknown): boolean =>
      this.toWrite.goesOn(error, deadline, this.patience.writes);
    let wasHeldUp = false;
    try {
      this.connect();
      // A writer that comes straight back would starve the rest. To take the lock it must first
      // pass the turnstile, which whoever waits for the lock is holding.
      this.turnstile ??= new Sql(new StoreFolder(this.root).databasePath(FILES.turnstile));
      const { turnstile } = this;
      await poll(goesOn, 8, () => turnstile.exec("PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE"));
      try {
        // Nothing is awaited between taking the lock and letting it go, so no read of ours lands
        // inside the transaction.
        return await poll(goesOn, 1, () => {
          // A paused reader holds up a commit, and a commit that waits holds up every reader. So
          // after one such wait, the work begins only when nobody reads.
          const sql = this.begin(wasHeldUp ? "EXCLUSIVE" : "IMMEDIATE");
          try {
            turnstile.rollBack();
            sql.exec(`PRAGMA busy_timeout = ${COMMIT_WAIT_MS}`);
            wasHeldUp = true;
            this.check(sql, logOnly)?.run();
            const result = work(sql);
            this.toWrite.end();
            return result;
          } finally {
            sql.rollBack();
          }
        });
      } finally {
        turnstile.rollBack();
      }
    } catch (error) {
      throw storeFault(error, this.root);
    }
  }

  /** Rewrites the file, so that no deleted byte stays in it. */
  vacuum(): void {
    this.explained(() => {
      const sql = this.connect();
      sql.exec(`PRAGMA busy_timeout = ${PATIENCE_MS}`);
      try {
        sql.uncached(() =>
          withScratch((scratch) => sql.exec(`PRAGMA temp_store = ${scratch}; VACUUM`)),
        );
      } finally {
        sql.exec("PRAGMA temp_store = MEMORY");
      }
    });
  }

  close(): void {
    this.open?.sql.close();
    this.turnstile?.close();
    this.open = undefined;
    this.turnstile = undefined;
  }

  private begin(mode: "IMMEDIATE" | "EXCLUSIVE"): Sql {
    const sql = this.connect();
    sql.exec("PRAGMA busy_timeout = 0");
    if (this.open && !this.open.durable) {
      sql.exec(`${DURABLE}; ${ROOMY}`);
      this.open.durable = true;
    }
    sql.exec(`BEGIN ${mode}`);
    return sql;
  }

  /** A long-lived process follows a store that was deleted and restored under it. */
  private connect(): Sql {
    const folder = new StoreFolder(this.root);
    const path = folder.databasePath(FILES.database);
    const file = folder.stat(FILES.database);
    if (!file?.size) throw damaged(this.root, `${FILES.database} is ${file ? "empty" : "missing"}`);
    if (this.open?.inode !== file.ino) {
      this.open?.sql.close();
      this.open = { sql: new Sql(path), inode: file.ino, durable: false };
      // Savepoints and TEMP tables need no folder that can be written.
      this.open.sql.exec("PRAGMA temp_store = MEMORY");
    }
    return this.open.sql;
  }

  /** Refuses a store that is too new or damaged. Returns what its views need, if anything. */
  private check(sql: Sql, logOnly: boolean): Upkeep | undefined {
    const [source, format] = [`The store at ${this.root}`, formatOf(sql)];
    if (format > FORMAT) throw newerFormat(source, format);
    if (format < 1) throw damaged(this.root, `${FILES.database} is not a handoff-steward log`);
    const planted = findPlanted(sql, logOnly ? "events" : undefined);
    if (planted) throw damaged(this.root, `${FILES.database} holds ${planted}`);
    if (logOnly) return undefined;
    const folded = foldedOf(sql);
    if (folded) refuseNewerViews(folded, this.root);
    const last = sql.get<Pick<EventRow, "seq" | "type" | "hash">>(
      "SELECT seq, type, hash FROM events ORDER BY seq DESC LIMIT 1",
    );
    if (last) this.views.refuseUnknownType(last, source);
    const head = last ?? BEFORE_FIRST;
    if (folded?.hash !== head.hash) {
      throw damaged(
        this.root,
        `its log ends at event ${head.seq}, which is not where its views end`,
      );
    }
    return this.views.upkeep(sql, format, folded);
  }

  private explained<Result>(work: () => Result): Result {
    try {
      return work();
    } catch (error) {
      throw storeFault(error, this.root);
    }
  }
}
