/**
 * This machine's calls to a model about a store: those under way, what they found, and what they
 * cost. Writers use it to share one call. It is no part of the log, and deleting it loses only the
 * count.
 */

import { runtime } from "#runtime";
import type { Tokens } from "../../judge/model.ts";
import { StoreFolder } from "../../store/folder.ts";
import { FILES } from "../../store/layout.ts";
import type { Head } from "../../store/log.ts";
import { findPlanted } from "../../store/planted.ts";
import { Sql } from "../../store/sql.ts";

const FILE = `${FILES.database}.calls`;
const HOUR_MS = 3_600_000;
const KEPT_MS = 7 * 24 * HOUR_MS;
const CORRUPT = [11, 26];

const SCHEMA = `PRAGMA secure_delete = ON; PRAGMA synchronous = OFF;
  CREATE TABLE IF NOT EXISTS calls (
    id INTEGER PRIMARY KEY AUTOINCREMENT, asker TEXT, version INTEGER, until INTEGER,
    request TEXT, outcome TEXT);
  CREATE TABLE IF NOT EXISTS notes (
    fingerprint TEXT, call INTEGER, PRIMARY KEY (fingerprint, call)) WITHOUT ROWID;
  CREATE TABLE IF NOT EXISTS spending (
    id INTEGER PRIMARY KEY, at INTEGER, input INTEGER, output INTEGER);
  CREATE TABLE IF NOT EXISTS sortings (question TEXT PRIMARY KEY, answer TEXT, at INTEGER);
  CREATE TABLE IF NOT EXISTS catch_up (oldest TEXT PRIMARY KEY, attempts INTEGER, until INTEGER)`;

/**
 * Notes are named by fingerprint, so that an answer about a proposal covers the entry that it
 * becomes.
 */
export interface CallRequest {
  /** The judge and its model. Another's answers do not count. */
  asker: string;
  /** The log's end, and the document's version, that the live notes were drawn from. */
  head: Head;
  version: number;
  /** The new notes, and the undecided ones that were shown beside the live ones. */
  added: string[];
  waiting: string[];
  pid: number;
  /** The call's deadline. */
  until: number;
}

export interface CallAnswer {
  model: string;
  compared: number;
  /** Whether there was room for every live note. */
  whole: boolean;
  conflicts: { fingerprints: [string, string]; why: string; sure: boolean }[];
}

export interface ModelCall extends CallRequest {
  id: number;
  /** With neither, it is under way or its process died. */
  answer?: CallAnswer;
  problem?: string;
}

export interface Usage {
  calls: number;
  calls_last_hour: number;
  input_tokens: number;
  output_tokens: number;
}

class Unusable extends Error {}

export class Calls {
  private constructor(private readonly sql: Sql) {}

  /**
   * Runs `work` in one transaction. It must not wait for the store's lock, whose holder may be
   * waiting here.
   */
  static in<Result>(
    root: string,
    work: (calls: Calls) => Result,
    patienceMs = 2000,
    mayStartAfresh = true,
  ): Result {
    const folder = new StoreFolder(root);
    const sql = new Sql(folder.databasePath(FILE));
    try {
      sql.exec(`PRAGMA busy_timeout = ${patienceMs}`);
      const planted = findPlanted(sql);
      if (planted) throw new Unusable(`${FILE} holds ${planted}`);
      sql.exec(`${SCHEMA}; BEGIN IMMEDIATE`);
      const result = work(new Calls(sql));
      sql.exec("COMMIT");
      return result;
    } catch (error) {
      const isUnusable =
        error instanceof Unusable || CORRUPT.includes((runtime.sqliteCode(error) ?? 0) & 0xff);
      if (!mayStartAfresh || !isUnusable) throw error;
      folder.remove(FILE);
      return Calls.in(root, work, patienceMs, false);
    } finally {
      sql.close();
    }
  }

  /** The calls that were shown this note while it was not yet live, or as a new one. */
  about(asker: string, fingerprint: string): ModelCall[] {
    return this.where(
      "asker = ? AND id IN (SELECT call FROM notes WHERE fingerprint = ?)",
      asker,
      fingerprint,
    );
  }

  since(asker: string, version: number): ModelCall[] {
    return this.where("asker = ? AND version >= ?", asker, version);
  }

  unfinished(now: number): ModelCall[] {
    return this.where("outcome IS NULL AND until > ?", now);
  }

  start(request: CallRequest): number {
    const { asker, version, until, added, waiting } = request;
    this.sql.run("DELETE FROM calls WHERE until < ?", until - KEPT_MS);
    this.sql.run("DELETE FROM notes WHERE call < (SELECT min(id) FROM calls)");
    const insert = "INSERT INTO calls VALUES (NULL, ?, ?, ?, ?, NULL) RETURNING id";
    const [id = 0] = this.sql.column<number>(
      insert,
      asker,
      version,
      until,
      JSON.stringify(request),
    );
    const notes = JSON.stringify([...added, ...waiting]);
    this.sql.run("INSERT OR IGNORE INTO notes SELECT value, ? FROM json_each(?)", id, notes);
    return id;
  }

  finish(id: number, outcome: Pick<ModelCall, "answer" | "problem">): void {
    this.sql.run("UPDATE calls SET outcome = ? WHERE id = ?", JSON.stringify(outcome), id);
  }

  /** How a model sorted the parts of an import. `question` is a hash of what it was asked. */
  sorting(question: string, now: number): string | undefined {
    this.sql.run("DELETE FROM sortings WHERE at < ?", now - KEPT_MS);
    return this.sql.value<string>("SELECT answer FROM sortings WHERE question = ?", question);
  }

  keepSorting(question: string, answer: string, now: number): void {
    this.sql.run("INSERT OR REPLACE INTO sortings VALUES (?, ?, ?)", question, answer, now);
  }

  /**
   * Counts a request that is about to be made, and returns its id, unless the hour has had its
   * share.
   */
  spend(now: number, mostPerHour: number): number | undefined {
    const insert = `INSERT INTO spending SELECT NULL, ?, 0, 0
      WHERE (SELECT count(*) FROM spending WHERE at > ?) < ? RETURNING id`;
    return this.sql.column<number>(insert, now, now - HOUR_MS, mostPerHour)[0];
  }

  /** Notes what a request cost. Without `tokens` it reached no model, and no longer counts. */
  settle(id: number, tokens?: Tokens): void {
    if (tokens)
      this.sql.run(
        "UPDATE spending SET input = ?, output = ? WHERE id = ?",
        tokens.input,
        tokens.output,
        id,
      );
    else this.sql.run("DELETE FROM spending WHERE id = ?", id);
  }

  /**
   * Whether it is time for another try at the unreviewed entries. The pause grows while `oldest`
   * stays the same.
   */
  claimCatchUp(oldest: string, now: number, pauseAfter: (attempts: number) => number): boolean {
    type Row = { attempts: number; until: number };
    const { attempts = 0, until = 0 } =
      this.sql.get<Row>("SELECT * FROM catch_up WHERE oldest = ?", oldest) ?? {};
    if (now < until) return false;
    this.sql.run("DELETE FROM catch_up");
    this.sql.run(
      "INSERT INTO catch_up VALUES (?, ?, ?)",
      oldest,
      attempts + 1,
      now + pauseAfter(attempts),
    );
    return true;
  }

  /** For a redaction: a model's reasons quote the notes. */
  static forgetAnswers(root: string): void {
    if (new StoreFolder(root).has(FILE))
      Calls.in(root, ({ sql }) => sql.exec("DELETE FROM calls; DELETE FROM notes"));
  }

  /** It writes nothing, and gives nothing where the count cannot be read just now. */
  static usage(root: string, now: number): Usage | undefined {
    if (!new StoreFolder(root).has(FILE))
      return { calls: 0, calls_last_hour: 0, input_tokens: 0, output_tokens: 0 };
    const sql = new Sql(new StoreFolder(root).databasePath(FILE));
    try {
      sql.exec("PRAGMA busy_timeout = 500");
      if (findPlanted(sql)) return undefined;
      const query = `SELECT count(*) AS calls, total(at > ?) AS calls_last_hour,
        total(input) AS input_tokens, total(output) AS output_tokens FROM spending`;
      return sql.get<Usage>(query, now - HOUR_MS);
    } catch {
      return undefined;
    } finally {
      sql.close();
    }
  }

  private where(condition: string, ...values: (string | number)[]): ModelCall[] {
    type Row = { id: number; request: string; outcome: string | null };
    return this.sql
      .all<Row>(`SELECT id, request, outcome FROM calls WHERE ${condition} ORDER BY id`, ...values)
      .map(({ id, request, outcome }) => ({
        id,
        ...JSON.parse(request),
        ...JSON.parse(outcome ?? "{}"),
      }));
  }
}
