/** What the features hand to a store, which knows none of them, and what they see of it. */
import type { Environment } from "../system/environment.ts";
import type { Access, Database } from "./database.ts";
import type { StoreFolder } from "./folder.ts";
import type { ForeignFile } from "./on-disk.ts";
import type { DerivedFiles, Projections, Rendering } from "./projections.ts";
import type { Sql } from "./sql.ts";
import type { Transaction } from "./transaction.ts";
import type { Views } from "./views.ts";

/** catalog/features.ts has the product's. */
export interface Features {
  readonly views: Views;
  readonly renderings: readonly Rendering[];
  readonly derivedFiles: readonly DerivedFiles[];
  /** The rendering that people may edit by hand. Edits of the others wait in the log. */
  readonly editable: { file: string; load(): Promise<ApplyEdit> };
  loadScreen(): Promise<ScreenEdit>;
  /** Loaded when a replica takes in a redaction that another machine made. */
  loadSweep(): Promise<PlanSweep>;
  /** The user's own credentials, which must never enter the log. */
  ownKeys(env: Environment): readonly string[];
  /** How long a reader of a git replica is content with the last contact. */
  fetchSeconds(sql: Sql): number;
}

/** Who may be asked for a password: nobody, the user's askpass program, or also their terminal. */
export type Asking = "nobody" | "askpass" | "terminal";

/** Appends the events that an edit stands for. Returns false, and warns, if it is not valid. */
export type ApplyEdit = (tx: Transaction, edit: ForeignFile, store: LocalStore) => boolean;

/** An edit's bytes less what was redacted since its file was written, if that can be told apart. */
export type ScreenEdit = (sql: Sql, file: string, bytes: Buffer) => Buffer | undefined;

/**
 * Called while the log still has the texts with these ids. What it returns is called once they are
 * gone, to clear away their copies, and gives the paths of those that it may not touch.
 */
export type PlanSweep = (
  sql: Sql,
  ids: readonly string[],
  store: LocalStore,
) => (store: LocalStore) => Promise<string[]>;

/** The part of a `Store` that is on this machine: all but its link to a shared log. */
export interface LocalStore {
  readonly root: string;
  readonly env: Environment;
  readonly features: Features;
  readonly views: Views;
  readonly folder: StoreFolder;
  readonly database: Database;
  readonly projections: Projections;
  readonly isReplica: boolean;
  readonly mayAsk: Asking;
  ownKeys(): readonly string[];
  read<Result>(read: (sql: Sql) => Result, access?: Access): Result;
  project(): Promise<void>;
  warn(message: string): void;
}
