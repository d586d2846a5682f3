import type { Environment } from "../environment.ts";
import { explain, StewardError } from "../errors.ts";
import { type Access, Database } from "./database.ts";
import { storeFault } from "./faults.ts";
import { headOf } from "./log.ts";
import { Projections } from "./projections.ts";
import type { Sql } from "./sql.ts";
import { createTransaction, type Decide } from "./transaction.ts";

/** Writes that wait at the same moment share one synced commit, up to this many. */
export const GROUP_LIMIT = 128;

interface Write {
  author: string;
  decide: Decide<unknown>;
  /** Decides, but keeps nothing. */
  rehearsal: boolean;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

/** One goal's log and views. Every change goes through `write`. */
export class Store {
  readonly database: Database;
  readonly projections: Projections;
  private readonly waiting: Write[] = [];
  private readonly warnings = new Set<string>();
  /** The end of the line of jobs that need the lock. This process has one connection, so they take turns. */
  private line: Promise<unknown> = Promise.resolve();

  constructor(
    readonly root: string,
    readonly env: Environment,
    /** The user's own credentials, which must never enter the log. */
    readonly ownKeys: () => readonly string[] = () => [],
  ) {
    this.database = new Database(root);
    this.projections = new Projections(root, env);
  }

  read<Result>(read: (sql: Sql) => Result, access?: Access): Result {
    return this.database.read(read, access);
  }

  /** Resolves once the events are synced and the projections follow. If `decide` throws, none of its events is kept. */
  write<Result>(author: string, decide: Decide<Result>): Promise<Result> {
    return this.enqueue(author, decide, false);
  }

  /** Says what `write` would return, and keeps nothing. */
  rehearse<Result>(author: string, decide: Decide<Result>): Promise<Result> {
    return this.enqueue(author, decide, true);
  }

  /** Keeps any foreign bytes in the log, then writes whichever projections are missing or out of date. */
  project(everything = false): Promise<void> {
    return this.inTurn(() => this.updateProjections(everything));
  }

  /** Runs a job that needs the lock for more than appending, such as a repair, when this process's writes allow. */
  inTurn<Result>(job: () => Promise<Result>): Promise<Result> {
    const result = this.line.then(job);
    this.line = result.catch(() => {});
    return result;
  }

  warn(message: string): void {
    this.warnings.add(message);
  }

  /** What went wrong without undoing a write, such as a projection that could not be saved. Each is told once. */
  takeWarnings(): string[] {
    const warnings = [...this.warnings];
    this.warnings.clear();
    return warnings;
  }

  async close(): Promise<void> {
    await this.inTurn(async () => this.database.close());
  }

  private enqueue<Result>(author: string, decide: Decide<Result>, rehearsal: boolean): Promise<Result> {
    return new Promise((resolve, reject) => {
      if (this.waiting.push({ author, decide, rehearsal, resolve, reject }) === 1) this.inTurn(() => this.drain());
    });
  }

  private async drain(): Promise<void> {
    // Lets the requests that have already arrived join the group.
    await new Promise((resolve) => setImmediate(resolve));
    const group = this.waiting.splice(0, GROUP_LIMIT);
    if (this.waiting.length > 0) this.inTurn(() => this.drain());
    try {
      const answers = await this.commit(group);
      if (group.some((write) => !write.rehearsal)) await this.projectOrWarn();
      for (const answer of answers) answer();
    } catch (error) {
      for (const write of group) write.reject(error);
    }
  }

  /** The one place where events are committed. Returns what tells each writer its result. */
  private commit(group: readonly Write[]): Promise<(() => void)[]> {
    return this.database.locked((sql) => {
      this.projections.briefedTo ??= headOf(sql).seq;
      const [now, ownKeys] = [this.env.now(), this.ownKeys()];
      const answers = group.map(({ author, decide, rehearsal, resolve, reject }) => {
        sql.exec("SAVEPOINT write");
        try {
          const result = decide(createTransaction(sql, author, now, ownKeys));
          sql.exec(rehearsal ? "ROLLBACK TO write; RELEASE write" : "RELEASE write");
          return () => resolve(result);
        } catch (error) {
          // A fault of the database ends the whole group. Anything else concerns one writer.
          if (!(error instanceof StewardError) && storeFault(error, this.root) !== error) throw error;
          sql.exec("ROLLBACK TO write; RELEASE write");
          return () => reject(error);
        }
      });
      sql.exec("COMMIT");
      return answers;
    });
  }

  /** The write is safe by now, so a failure here must not look like a failed write. */
  private async projectOrWarn(): Promise<void> {
    try {
      await this.updateProjections(false);
    } catch (error) {
      this.warn(`The write is saved, but the files beside the log are behind: ${explain(error).message}`);
    }
  }

  private async updateProjections(everything: boolean): Promise<void> {
    for (let attempt = 0; attempt < 3; attempt++) {
      if (await this.database.locked((sql) => this.projections.update(sql, everything))) return;
      const { keepForeignBytes } = await import("./foreign.ts");
      const decide: Decide<void> = (tx) => keepForeignBytes(tx, this);
      const keep: Write = { author: "external", decide, rehearsal: false, resolve: () => {}, reject: rethrow };
      for (const answer of await this.commit([keep])) answer();
    }
    this.warn(`Something keeps writing into ${this.root}. Its edits are kept in the log.`);
  }
}

function rethrow(error: unknown): never {
  throw error;
}
