import { runtime } from "#runtime";
import { messageOf } from "../system/errors.ts";
import type { SqliteConnection, SqliteStatement, SqlValue } from "../system/platform/platform.ts";

const SCAN_PAGES = 64;

/** Something stored is missing, or is not as it was written. */
export class DamagedRow extends Error {}

/** Parses JSON that comes out of the database. */
export function parseStored<Value>(text: string): Value {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new DamagedRow(`a row is not valid JSON (${messageOf(error)})`);
  }
}

/** A connection that prepares each statement once. */
export class Sql {
  private readonly connection: SqliteConnection;
  private readonly statements = new Map<string, SqliteStatement>();

  constructor(readonly path: string) {
    this.connection = runtime.openSqlite(path);
  }

  exec(script: string): void {
    this.connection.exec(script);
  }

  run(query: string, ...values: SqlValue[]): void {
    this.prepared(query).run(...values);
  }

  all<Row>(query: string, ...values: SqlValue[]): Row[] {
    return this.prepared(query).all(...values) as Row[];
  }

  /** One row at a time. Read to the end: a query that is left half read keeps its lock. */
  each<Row>(query: string, ...values: SqlValue[]): Iterable<Row> {
    return this.prepared(query).iterate(...values) as Iterable<Row>;
  }

  get<Row>(query: string, ...values: SqlValue[]): Row | undefined {
    return (this.prepared(query).get(...values) ?? undefined) as Row | undefined;
  }

  /** The first column of every row. */
  column<Value extends SqlValue>(query: string, ...values: SqlValue[]): Value[] {
    return this.all<Record<string, Value>>(query, ...values).map(
      (row) => Object.values(row)[0] as Value,
    );
  }

  /** The first column of the first row. */
  value<Value extends SqlValue>(query: string, ...values: SqlValue[]): Value | undefined {
    return Object.values(this.get<Record<string, Value>>(query, ...values) ?? {})[0] ?? undefined;
  }

  /** The first column of every row, parsed as JSON. */
  json<Value>(query: string, ...values: SqlValue[]): Value[] {
    return this.column<string>(query, ...values).map((text) => parseStored<Value>(text));
  }

  /** For one pass over many rows: fresh memory costs more than reading a page again. */
  uncached<Result>(scan: () => Result): Result {
    const size = this.value<number>("PRAGMA cache_size");
    this.exec(`PRAGMA cache_size = ${SCAN_PAGES}`);
    try {
      return scan();
    } finally {
      this.exec(`PRAGMA cache_size = ${size}`);
    }
  }

  /** Drops the transaction, if SQLite has not done so after a full disk or an I/O error. */
  rollBack(): void {
    try {
      this.exec("ROLLBACK");
    } catch {
      // No transaction was open.
    }
  }

  close(): void {
    this.statements.clear();
    this.connection.close();
  }

  private prepared(query: string): SqliteStatement {
    const statement = this.statements.get(query) ?? this.connection.prepare(query);
    this.statements.set(query, statement);
    return statement;
  }
}
