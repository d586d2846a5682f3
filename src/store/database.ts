/** The connection to `steward.db`, and its two locks. */

import { damaged, isBusy, newerFormat, storeFault } from "./faults.ts";
import { StoreFolder } from "./folder.ts";
import { formatOf } from "./format.ts";
import { FILES, FORMAT } from "./layout.ts";
import { BEFORE_FIRST, type EventRow } from "./log.ts";
import { findPlanted } from "./planted.ts";
import { Sql } from "./sql.ts";
import type { Upkeep, Views } from "./views.ts";
import { foldedOf, refuseNewerViews } from "./views.ts";

/** Writers wait rather than fail. Only a paused process keeps a lock this long. */
const PATIENCE_MS = 120_000;

/** EXTRA also syncs the folder once the journal is deleted, which is the moment of the commit. */
export const DURABLE =
  "PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON";

/** A group of writes keeps its pages in memory until it commits. */
const ROOMY = "PRAGMA cache_size = -32000";

export interface Access {
  patienceMs?: number;
  /** For checking and mending: lets a store through whose views cannot be trusted. */
  logOnly?: boolean;
}

export class Database {
  private open: { sql: Sql; inode: number; durable: boolean } | undefined;
  private turnstile: Sql | undefined;
  /** The end of the line of this process's callers of `locked`, who share one connection. */
  private line: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly root: string,
    private readonly views: Views,
  ) {}

  /** Runs `read` on one consistent state of the store. */
  read<Result>(
    read: (sql: Sql) => Result,
    { patienceMs = PATIENCE_MS, logOnly = false }: Access = {},
  ): Result {
    return this.explained(() => {
      const sql = this.connect();
      sql.exec(`PRAGMA busy_timeout = ${patienceMs}; BEGIN`);
      try {
        for (let due = this.check(sql, logOnly); due; due = this.check(sql, logOnly)) {
          if (due.changesFile) {
            sql.exec("ROLLBACK; BEGIN IMMEDIATE");
            // Another process, perhaps of a later release, may have had the lock meanwhile.
            this.check(sql, logOnly)?.run();
          } else due.run();
          sql.exec("COMMIT; BEGIN");
        }
        return read(sql);
      } finally {
        sql.rollBack();
      }
    });
  }

  /**
   * Runs `work` holding the write lock, which is SQLite's own and so dies with its process.
   * Whatever `work` does not commit is rolled back.
   */
  locked<Result>(work: (sql: Sql) => Result, access: Access = {}): Promise<Result> {
    const result = this.line.then(() => this.takeLock(work, access));
    this.line = result.catch(() => {});
    return result;
  }

  private async takeLock<Result>(
    work: (sql: Sql) => Result,
    { patienceMs = PATIENCE_MS, logOnly = false }: Access,
  ): Promise<Result> {
    const deadline = Date.now() + patienceMs;
    try {
      this.connect();
      // A writer that comes straight back would starve the rest. To take the lock it must first
      // pass the turnstile, which whoever waits for the lock is holding.
      this.turnstile ??= new Sql(new StoreFolder(this.root).databasePath(FILES.turnstile));
      const { turnstile } = this;
      await whileBusy(deadline, 8, () =>
        turnstile.exec("PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE"),
      );
      try {
        // Nothing is awaited between taking the lock and letting it go, so no read of ours lands
        // inside the transaction.
        return await whileBusy(deadline, 1, () => {
          const sql = this.begin();
          try {
            turnstile.rollBack();
            sql.exec(`PRAGMA busy_timeout = ${patienceMs}`);
            this.check(sql, logOnly)?.run();
            return this.explained(() => work(sql));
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
    this.explained(() => this.connect().exec(`PRAGMA busy_timeout = ${PATIENCE_MS}; VACUUM`));
  }

  close(): void {
    this.open?.sql.close();
    this.turnstile?.close();
    this.open = undefined;
    this.turnstile = undefined;
  }

  private begin(): Sql {
    const sql = this.connect();
    sql.exec("PRAGMA busy_timeout = 0");
    if (this.open && !this.open.durable) {
      sql.exec(`${DURABLE}; ${ROOMY}`);
      this.open.durable = true;
    }
    sql.exec("BEGIN IMMEDIATE");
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

/** Polls instead of blocking in SQLite, so that a server keeps answering reads while it waits. */
async function whileBusy<Result>(
  deadline: number,
  pauseMs: number,
  attempt: () => Result,
): Promise<Result> {
  for (;;) {
    try {
      return attempt();
    } catch (error) {
      if (!isBusy(error) || Date.now() > deadline) throw error;
      await new Promise((resolve) => setTimeout(resolve, 1 + Math.random() * pauseMs));
    }
  }
}
