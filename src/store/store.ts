/**
 * A write's path starts here: `write` queues it, `drain` takes a group of writes, and `commit`
 * takes the lock, has transaction.ts decide each, and syncs. Then the projections follow.
 */
import type { Environment } from "../system/environment.ts";
import { explain } from "../system/errors.ts";
import { type Access, Database } from "./database.ts";
import type { Asking, Features, LocalStore } from "./features.ts";
import { StoreFolder } from "./folder.ts";
import { keepForeignBytes } from "./foreign.ts";
import { FILES } from "./layout.ts";
import { headOf } from "./log.ts";
import { type Place, placeOf } from "./place.ts";
import { Projections } from "./projections.ts";
import type { Urgency } from "./replica/follower.ts";
import type { Replica } from "./replica/replica.ts";
import type { Sql } from "./sql.ts";
import type { Decide } from "./transaction.ts";
import { decideGroup, type QueuedWrite, type TellWriter } from "./transaction.ts";
import type { Views } from "./views.ts";
import type { Patience } from "./waiting.ts";

/** Writes that wait at the same moment share one synced commit, up to this many. */
export const GROUP_LIMIT = 128;

/** One goal's log and views. Every change goes through `write`. */
export class Store implements LocalStore {
  /** A replica uses its home's clock, if it has one, so that a lease ends together everywhere. */
  readonly env: Environment;
  readonly views: Views;
  readonly folder: StoreFolder;
  readonly database: Database;
  readonly projections: Projections;
  /** Whom git may ask for a password. */
  mayAsk: Asking = "nobody";
  private readonly waiting: QueuedWrite[] = [];
  private readonly warnings = new Set<string>();
  /** The last job that waits for the lock. Jobs share one connection, so they take turns. */
  private line: Promise<unknown> = Promise.resolve();
  private shared: Replica | undefined;

  constructor(
    readonly root: string,
    private readonly machine: Environment,
    readonly features: Features,
    /** No wait for a shared log lasts beyond this moment. */
    private readonly deadline?: number,
    patience: Patience = { reads: true, writes: true },
  ) {
    this.env = {
      ...machine,
      now: () => new Date(machine.now().getTime() + (this.shared?.skewMs ?? 0)),
    };
    this.views = features.views;
    this.folder = new StoreFolder(root);
    this.database = new Database(root, this.views, patience);
    this.projections = new Projections(
      this.folder,
      machine,
      features.renderings,
      features.derivedFiles,
      (message) => this.warn(message),
    );
  }

  /** The user's own credentials, which must never enter the log. */
  ownKeys(): readonly string[] {
    return this.features.ownKeys(this.machine);
  }

  /** Whether the log is kept elsewhere. `share` and `restore` may change that at any time. */
  get isReplica(): boolean {
    return this.folder.has(FILES.replica);
  }

  /** Where the log is kept, unless that is here. */
  get home(): Place["home"] | undefined {
    return placeOf(this.folder)?.home;
  }

  /** The link to the shared log. A local store never loads it. */
  async replica(): Promise<Replica> {
    const { Replica } = await import("./replica/replica.ts");
    this.shared ??= new Replica(this, this.machine.now, this.deadline);
    return this.shared;
  }

  /** Takes in other machines' writes. It never throws, but returns why reads may be behind. */
  async catchUp(
    progress?: (message: string) => void,
    urgency?: Urgency,
  ): Promise<string | undefined> {
    return this.isReplica ? (await this.replica()).follower.catchUp(progress, urgency) : undefined;
  }

  /** Why reads may be behind, as of the last catching up. */
  get behind(): string | undefined {
    return this.shared && this.isReplica ? this.shared.follower.behind : undefined;
  }

  /**
   * Keeps a replica caught up until the store is closed, and calls `onNews` when its log has grown.
   * Calling it again is harmless.
   */
  async follow(onNews?: () => void): Promise<void> {
    if (this.isReplica) await (await this.replica()).follower.start(onNews);
  }

  read<Result>(read: (sql: Sql) => Result, access?: Access): Result {
    return this.database.read(read, access);
  }

  /**
   * Resolves once the events are synced and the projections follow. If `decide` throws, none of its
   * events is kept.
   */
  write<Result>(author: string, decide: Decide<Result>): Promise<Result> {
    return this.enqueue(author, decide, false);
  }

  /** Says what `write` would return, and keeps nothing. */
  rehearse<Result>(author: string, decide: Decide<Result>): Promise<Result> {
    return this.enqueue(author, decide, true);
  }

  /** Keeps any direct edit in the log, then writes the projections that are out of date. */
  project(everything = false): Promise<void> {
    return this.inTurn(() => this.updateProjections(everything));
  }

  /**
   * Runs a job that needs the lock for more than appending, such as a repair, when this process's
   * writes allow.
   */
  inTurn<Result>(job: () => Promise<Result>): Promise<Result> {
    const result = this.line.then(job);
    this.line = result.catch(() => {});
    return result;
  }

  warn(message: string): void {
    this.warnings.add(message);
  }

  /** What failed without undoing a write, such as saving a projection. Each is told once. */
  takeWarnings(): string[] {
    const warnings = [...this.warnings];
    this.warnings.clear();
    return warnings;
  }

  async close(): Promise<void> {
    await this.shared?.follower.stop();
    await this.inTurn(async () => {
      this.shared?.close();
      this.database.close();
    });
  }

  private enqueue<Result>(
    author: string,
    decide: Decide<Result>,
    rehearsal: boolean,
  ): Promise<Result> {
    return new Promise((resolve, reject) => {
      if (this.waiting.push({ author, decide, rehearsal, resolve, reject }) === 1)
        this.inTurn(() => this.drain());
    });
  }

  private async drain(): Promise<void> {
    // Lets the requests that have already arrived join the group.
    await new Promise((resolve) => setImmediate(resolve));
    const group = this.waiting.splice(0, GROUP_LIMIT);
    if (this.waiting.length > 0) this.inTurn(() => this.drain());
    try {
      const tellers = await this.commit(group);
      if (group.some((write) => !write.rehearsal)) await this.projectOrWarn();
      for (const tell of tellers) tell();
    } catch (error) {
      for (const write of group) write.reject(error);
    }
  }

  /** The one place where events are committed. Returns what tells each writer its result. */
  private async commit(group: readonly QueuedWrite[]): Promise<TellWriter[]> {
    const decide = (sql: Sql): TellWriter[] => {
      this.projections.projectedTo ??= headOf(sql).seq;
      const shared = { sql, views: this.views, now: this.env.now(), ownKeys: this.ownKeys() };
      return decideGroup(group, shared, this.root);
    };
    const isShared = (): boolean => this.isReplica && group.some((write) => !write.rehearsal);
    const commitHere = (sql: Sql): TellWriter[] | undefined => {
      // `share` may have had the lock just before.
      if (isShared()) return undefined;
      const before = headOf(sql).seq;
      const tellers = decide(sql);
      // Even a commit of what was all rolled back would change the file's header.
      if (headOf(sql).seq > before) sql.exec("COMMIT");
      return tellers;
    };
    try {
      const tellers = isShared() ? undefined : await this.database.locked(commitHere);
      return tellers ?? (await (await this.replica()).commit(decide));
    } catch (error) {
      // An edit that did not reach the log must not be overwritten.
      this.projections.absorbed.clear();
      throw error;
    }
  }

  /** The write is safe by now, so a failure here must not look like a failed write. */
  private async projectOrWarn(): Promise<void> {
    try {
      await this.updateProjections(false);
    } catch (error) {
      this.warn(
        `The write is saved, but the files beside the log are behind: ${explain(error).message}`,
      );
    }
  }

  private async updateProjections(everything: boolean): Promise<void> {
    for (let attempt = 0; attempt < 3; attempt++) {
      if (await this.database.locked((sql) => this.projections.update(sql, everything))) return;
      const applyEdit = await this.features.editable.load();
      const screenEdit = await this.features.loadScreen();
      const decide: Decide<void> = (tx) => keepForeignBytes(tx, this, applyEdit, screenEdit);
      const keep: QueuedWrite = {
        author: "external",
        decide,
        rehearsal: false,
        resolve: () => {},
        reject: rethrow,
      };
      for (const tell of await this.commit([keep])) tell();
    }
    this.warn(`Something keeps writing into ${this.root}. Its edits are kept in the log.`);
  }
}

function rethrow(error: unknown): never {
  throw error;
}
