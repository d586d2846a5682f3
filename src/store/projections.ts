/** The files beside the log, which follow it. Each feature says what its own hold. */
import type { Environment } from "../system/environment.ts";
import type { Pieces } from "../system/files.ts";
import { seal } from "./checksum.ts";
import { isKept } from "./direct-edits.ts";
import type { StoreFolder } from "./folder.ts";
import { identityOf } from "./identity.ts";
import { FILES } from "./layout.ts";
import { type EventRow, headOf, isRedactedSince } from "./log.ts";
import { EDIT_BYTES, type ForeignFile, type Found, OnDisk } from "./on-disk.ts";
import { markTakenIn, setAside, swapIn, sweepReplaced } from "./replaced.ts";
import { updateSpare } from "./spare.ts";
import type { Sql } from "./sql.ts";

/** A file that carries its own checksum, so that a direct edit of it is noticed and kept. */
export interface Rendering {
  file: string;
  /** How the file begins, apart from its checksum, when it is up to date. Cheap to work out. */
  opening(sql: Sql): string;
  rest(sql: Sql): Pieces;
  /** A file whose opening also stands for things that this one shows, and its own cannot. */
  follows?: string;
}

/** Files that a feature writes from its views, and simply overwrites. */
export interface DerivedFiles {
  /** Called holding the lock. The files show the events up to `since`; without it, write all. */
  update(sql: Sql, root: string, since?: number): void;
  /** Whether a replica must update them in the very transaction that takes in such an event. */
  isUrgent?(type: string): boolean;
}

export class Projections {
  private readonly disk: OnDisk;
  /** Why the direct edits with these hashes cannot go into the log. */
  private readonly refused = new Map<string, string>();
  /** The hashes of the direct edits that are fully dealt with, and so may be overwritten. */
  readonly absorbed = new Set<string>();
  /** An edit that was just kept had a redacted text, so no copy of its file may linger. */
  metRedacted = false;
  /** The files show the events up to here. Set by the first write of this process. */
  projectedTo: number | undefined;
  /** Only a process that writes again gains by keeping the rows in memory. */
  private hasUpdated = false;

  constructor(
    private readonly folder: StoreFolder,
    private readonly env: Environment,
    private readonly renderings: readonly Rendering[],
    private readonly derived: readonly DerivedFiles[],
    private readonly warn: (message: string) => void,
  ) {
    this.disk = new OnDisk(
      folder,
      renderings.map(({ file }) => file),
    );
  }

  /** The direct edits of the projections. */
  foreign(): ForeignFile[] {
    return this.disk.survey().flatMap(({ foreign }) => foreign ?? []);
  }

  /** The projections that are missing, edited or out of date. */
  behind(sql: Sql, found: readonly Found[] = this.disk.survey()): string[] {
    return this.renderings
      .filter(
        ({ file, opening }) =>
          !found.find(({ name }) => name === file)?.opening?.startsWith(opening(sql)) ||
          found.some((one) => one.file === file && one.foreign),
      )
      .map(({ file }) => file);
  }

  /** Has the next update set this edit aside, in a file of its own. */
  refuse({ sha256 }: ForeignFile, why: string): void {
    this.refused.set(sha256, why);
  }

  /** Whether an edit needs no keeping, since it is in the log or is to be set aside. */
  isDealtWith(sql: Sql, foreign: ForeignFile): boolean {
    const { sha256 } = foreign;
    if (this.isTooLarge(sql, foreign)) this.refuse(foreign, "it adds more than 1 MiB");
    return this.refused.has(sha256) || this.absorbed.has(sha256) || isKept(sql, sha256);
  }

  /**
   * Brings everything up to date, holding the lock. Returns false if there is an edit that has yet
   * to be kept.
   */
  update(sql: Sql, everything: boolean): boolean {
    updateSpare(sql, this.folder.root, this.env);
    const found = this.disk.survey();
    if (found.some(({ foreign }) => foreign && !this.isDealtWith(sql, foreign))) return false;
    const since = this.projectedTo ?? headOf(sql).seq;
    const afresh = everything || isRedactedSince(sql, since);
    const left = found.filter((one) => !this.putAway(one));
    const behind = this.behind(sql, left);
    // A follower goes first, so that after a crash in between both are still known to be behind.
    const inOrder = this.renderings.toSorted(
      (one, other) => Number(!one.follows) - Number(!other.follows),
    );
    for (const { file, opening, rest, follows = file } of inOrder) {
      if (!afresh && !behind.includes(file) && !behind.includes(follows)) continue;
      const old = left.find(({ name }) => name === file);
      const body = this.hasUpdated ? rest(sql) : sql.uncached(() => rest(sql));
      swapIn(this.folder, file, seal(opening(sql), body), old?.signature, !!old?.foreign);
    }
    this.hasUpdated = true;
    this.absorbed.clear();
    this.refused.clear();
    this.updateArchiveMark(sql);
    for (const files of this.derived)
      files.update(sql, this.folder.root, afresh ? undefined : since);
    this.projectedTo = headOf(sql).seq;
    const hasChanged = sweepReplaced(this.folder, this.disk.files, afresh || this.metRedacted);
    this.metRedacted = false;
    return !hasChanged;
  }

  /** Updates the files that cannot wait for `update`: all, or those that these events concern. */
  updateUrgent(sql: Sql, events?: readonly EventRow[]): void {
    for (const { update, isUrgent } of this.derived) {
      if (isUrgent && (events?.some(({ type }) => isUrgent(type)) ?? true))
        update(sql, this.folder.root);
    }
  }

  private isTooLarge(sql: Sql, { file, bytes }: ForeignFile): boolean {
    if (bytes.length <= EDIT_BYTES) return bytes.length === 0;
    const rendered = this.renderings.find((one) => one.file === file)?.rest(sql) ?? [];
    const size = rendered.reduce((sum, piece) => sum + Buffer.byteLength(piece), 0);
    return bytes.length > EDIT_BYTES + 2 * size;
  }

  /** Renames a refused edit, or a replaced file that has been read. Returns whether it did. */
  private putAway({ file, name, signature, foreign }: Found): boolean {
    const why = foreign && this.refused.get(foreign.sha256);
    if (why) {
      this.warn(
        `A direct edit of ${file} was not taken in, because ${why}. It is now in ` +
          `${setAside(this.folder, name, file)}. Add what you need from it, then delete it.`,
      );
    } else if (name !== file) markTakenIn(this.folder, name, file, signature);
    return why !== undefined || name !== file;
  }

  /** Lets a search for stores pass over an archived one without opening it. */
  private updateArchiveMark(sql: Sql): void {
    const { folder } = this;
    const archived = identityOf(sql).archived === 1;
    if (archived === folder.has(FILES.archived)) return;
    if (archived) folder.write(FILES.archived, "", { locked: true });
    else folder.remove(FILES.archived);
  }
}
