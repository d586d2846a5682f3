/** The files beside the log, which follow it. Each feature says what its own hold. */

import { runtime } from "#runtime";
import type { Environment } from "../system/environment.ts";
import { isSealed, seal, UNSEALED } from "./checksum.ts";
import { isKept } from "./direct-edits.ts";
import { StoreFolder } from "./folder.ts";
import { identityOf } from "./identity.ts";
import { FILES } from "./layout.ts";
import { type EventRow, headOf, isRedactedSince } from "./log.ts";
import { updateSpare } from "./spare.ts";
import type { Sql } from "./sql.ts";

/** A file that carries its own checksum, so that a direct edit of it is noticed and kept. */
export interface Rendering {
  file: string;
  /** How the file begins, apart from its checksum, when it is up to date. Cheap to work out. */
  opening(sql: Sql): string;
  rest(sql: Sql): string;
}

/** Files that a feature writes from its views, and simply overwrites. */
export interface DerivedFiles {
  /** Called holding the lock. The files show the events up to `since`; without it, write all. */
  update(sql: Sql, root: string, since?: number): void;
  /** Whether a replica must update them in the very transaction that takes in such an event. */
  isUrgent?(type: string): boolean;
}

/** A rendering that somebody edited directly. */
export interface ForeignFile {
  file: string;
  bytes: Buffer;
  sha256: string;
}

/**
 * What a projection held when it was last looked at: how a rendering of ours began, or somebody
 * else's bytes.
 */
interface LastSeen {
  signature: string;
  opening?: string;
  foreign?: ForeignFile;
}

const OPENING_BYTES = 8192;

export class Projections {
  /** A file whose `stat` has not changed is not read again. */
  private readonly lastSeen = new Map<string, LastSeen>();
  /** The hashes of the direct edits that are fully dealt with, and so may be overwritten. */
  readonly absorbed = new Set<string>();
  /** The files show the events up to here. Set by the first write of this process. */
  projectedTo: number | undefined;

  constructor(
    private readonly root: string,
    private readonly env: Environment,
    private readonly renderings: readonly Rendering[],
    private readonly derived: readonly DerivedFiles[],
  ) {}

  /** The projections that somebody edited directly. */
  foreign(): ForeignFile[] {
    return this.renderings.flatMap(({ file }) => this.look(file)?.foreign ?? []);
  }

  /** The projections that are missing, edited or out of date. */
  behind(sql: Sql): string[] {
    return this.renderings
      .filter(({ file, opening }) => !this.look(file)?.opening?.startsWith(opening(sql)))
      .map(({ file }) => file);
  }

  /**
   * Brings everything up to date, holding the lock. Returns false, and overwrites nothing, if that
   * would lose an edit.
   */
  update(sql: Sql, everything: boolean): boolean {
    updateSpare(sql, this.root, this.env);
    if (this.foreign().some(({ sha256 }) => !this.absorbed.has(sha256) && !isKept(sql, sha256)))
      return false;
    this.absorbed.clear();
    const since = this.projectedTo ?? headOf(sql).seq;
    const afresh = everything || isRedactedSince(sql, since);
    const behind = this.behind(sql);
    for (const { file, opening, rest } of this.renderings) {
      if (!afresh && !behind.includes(file)) continue;
      new StoreFolder(this.root).write(file, seal(opening(sql) + rest(sql)), { locked: true });
      this.lastSeen.delete(file);
    }
    this.updateArchiveMark(sql);
    for (const files of this.derived) files.update(sql, this.root, afresh ? undefined : since);
    this.projectedTo = headOf(sql).seq;
    return true;
  }

  /** Updates the files that cannot wait for `update`: all, or those that these events concern. */
  updateUrgent(sql: Sql, events?: readonly EventRow[]): void {
    for (const { update, isUrgent } of this.derived) {
      if (isUrgent && (events?.some(({ type }) => isUrgent(type)) ?? true)) update(sql, this.root);
    }
  }

  private look(file: string): LastSeen | undefined {
    const folder = new StoreFolder(this.root);
    const stats = folder.stat(file);
    if (!stats) return undefined;
    const signature = `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`;
    const known = this.lastSeen.get(file);
    if (known?.signature === signature) return known;
    const bytes = folder.read(file, Number.POSITIVE_INFINITY);
    if (!bytes) return undefined;
    const seen: LastSeen = isSealed(bytes)
      ? {
          signature,
          opening: bytes.toString("utf8", 0, OPENING_BYTES).replace(/sha256:\w{64}/, UNSEALED),
        }
      : { signature, foreign: { file, bytes, sha256: runtime.sha256(bytes) } };
    this.lastSeen.set(file, seen);
    return seen;
  }

  /** Lets a search for stores pass over an archived one without opening it. */
  private updateArchiveMark(sql: Sql): void {
    const folder = new StoreFolder(this.root);
    const archived = identityOf(sql).archived === 1;
    if (archived === folder.has(FILES.archived)) return;
    if (archived) folder.write(FILES.archived, "", { locked: true });
    else folder.remove(FILES.archived);
  }
}
