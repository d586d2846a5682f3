/** Deciding the writes that share one commit. */
import { StewardError } from "../system/errors.ts";
import { storeFault } from "./faults.ts";
import type { Sql } from "./sql.ts";
import type { Store } from "./store.ts";
import { createTransaction, type Decide } from "./transaction.ts";

export interface Write {
  author: string;
  decide: Decide<unknown>;
  /** Decides, but keeps nothing. */
  rehearsal: boolean;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

/** Tells a writer its result, once the commit is safe. */
export type Answer = () => void;

export function decideGroup(sql: Sql, group: readonly Write[], store: Store): Answer[] {
  const [now, ownKeys] = [store.env.now(), store.ownKeys()];
  return group.map(({ author, decide, rehearsal, resolve, reject }) => {
    sql.exec("SAVEPOINT write");
    try {
      const result = decide(createTransaction(sql, author, now, ownKeys, rehearsal));
      sql.exec(rehearsal ? "ROLLBACK TO write; RELEASE write" : "RELEASE write");
      return () => resolve(result);
    } catch (error) {
      // A fault of the database ends the whole group. Anything else concerns one writer.
      if (!(error instanceof StewardError) && storeFault(error, store.root) !== error) throw error;
      sql.exec("ROLLBACK TO write; RELEASE write");
      return () => reject(error);
    }
  });
}
