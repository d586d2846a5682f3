/**
 * The log on the branch at one commit. Only the segments that changed since a checked commit are
 * read, and the replica's own rows stand in for the rest. So a look costs the same however long the
 * history is, and yet an edit anywhere in it is seen.
 */

import type { LocalStore } from "../../features.ts";
import { chainHash, type EventRow, fromLine, isRedactedSince, rowsAfter } from "../../log.ts";
import { DamagedRow } from "../../sql.ts";
import { rewritesIn } from "../download.ts";
import type { Cache } from "./cache.ts";
import type { Checked } from "./contact.ts";
import { changesBetween, readBlobs } from "./objects.ts";
import { firstSeqIn, SEAL, SEGMENT_EVENTS, segmentAt, segmentOf } from "./segments.ts";

/** A segment's lines. One that is no event, or not the event that belongs there, is a gap. */
type Lines = (EventRow | undefined)[];

/** Room for a merge conflict in a segment, and no more: the file is a stranger's. */
const MOST_LINES = 20 * SEGMENT_EVENTS;

export class BranchSnapshot {
  /** The place of its last line, whatever that holds. */
  readonly end: number;
  private readonly own = new Map<number, Lines>();

  constructor(
    private readonly store: LocalStore,
    /** Nothing if the remote lacks the branch. */
    readonly commit: string | undefined,
    /** How far the replica's rows stand in. */
    private readonly checkedTo = 0,
    private readonly changed = new Map<number, Lines>(),
    /** The events of the changed files, on whichever line they stand. */
    private readonly found: readonly EventRow[] = [],
    /** What the branch says if it was closed. */
    readonly seal?: string,
  ) {
    let last = segmentOf(checkedTo);
    while (changed.get(last)?.length === 0) last--;
    for (const [segment, lines] of changed) if (lines.length > 0) last = Math.max(last, segment);
    const length = changed.get(last)?.length;
    const unchangedEnd = Math.min(checkedTo, firstSeqIn(last + 1) - 1);
    this.end = length === undefined ? unchangedEnd : firstSeqIn(last) + length - 1;
  }

  static async at(
    store: LocalStore,
    cache: Cache,
    commit: string | undefined,
    checked?: Checked,
  ): Promise<BranchSnapshot> {
    if (!commit) return new BranchSnapshot(store, commit);
    if (commit === checked?.commit) return new BranchSnapshot(store, commit, checked.seq);
    const changes = changesBetween(cache, checked?.commit, commit);
    // The checked commit may have been purged.
    const files = await (checked ? changes.catch(() => undefined) : changes);
    if (!files) return BranchSnapshot.at(store, cache, commit);
    const changed = new Map<number, Lines>();
    const wanted: [segment: number, id: string][] = [];
    for (const [path, id] of files) {
      const segment = segmentAt(path);
      if (segment !== undefined) changed.set(segment, []);
      if (segment !== undefined && id) wanted.push([segment, id]);
    }
    const blobs = await readBlobs(
      cache,
      wanted.map(([, id]) => id),
    );
    const found = wanted.flatMap(([segment], index) => {
      const rows = rowsIn(`${blobs[index]}`);
      changed.set(segment, inPlace(rows, segment));
      return rows.filter((row) => row !== undefined).filter(({ seq }) => Number.isInteger(seq));
    });
    const noteId = files.get(SEAL);
    const [note] = await readBlobs(cache, noteId ? [noteId] : []);
    return new BranchSnapshot(store, commit, checked?.seq, changed, found, note?.toString());
  }

  /**
   * For mending: each event is put where its number says. A line that was added or lost shifts all
   * those after it, which are no less sound for that.
   */
  reordered(): BranchSnapshot {
    const changed = new Map<number, Lines>([...this.changed.keys()].map((key) => [key, []]));
    for (const row of this.found) {
      const segment = segmentOf(row.seq);
      const lines = changed.get(segment);
      if (lines) lines[row.seq - firstSeqIn(segment)] ??= row;
    }
    return new BranchSnapshot(this.store, this.commit, this.checkedTo, changed, [], this.seal);
  }

  get isSealed(): boolean {
    return this.seal !== undefined;
  }

  row(seq: number): EventRow | undefined {
    if (seq < 1 || seq > this.end) return undefined;
    const segment = segmentOf(seq);
    const lines =
      this.changed.get(segment) ?? (seq <= this.checkedTo ? this.ownLines(segment) : []);
    return lines[seq - firstSeqIn(segment)];
  }

  /** A later format may be chained differently, so what names one is believed unchecked. */
  refuseNewer(source: string): void {
    for (const row of this.changedRows()) {
      if (row.type !== "store_created" && row.type !== "format_raised") continue;
      try {
        this.store.views.refuseNewer(row, source);
      } catch (error) {
        if (!(error instanceof DamagedRow)) throw error;
      }
    }
  }

  /** The first event that is missing, or does not follow from the one before. */
  firstBreak(): number | undefined {
    const touched = [...this.changed.keys()].map(firstSeqIn).sort((one, other) => one - other);
    for (const first of touched.filter((seq) => seq <= this.checkedTo)) {
      // The event after a segment's last must follow too, and no line may stand in its place.
      for (let seq = first; seq <= Math.min(first + SEGMENT_EVENTS, this.end); seq++)
        if (!this.follows(seq)) return seq;
    }
    for (let seq = this.checkedTo + 1; seq <= this.end; seq++) if (!this.follows(seq)) return seq;
    const overfull = [...this.changed].find(([, lines]) => lines.length > SEGMENT_EVENTS);
    return overfull && firstSeqIn(overfull[0] + 1);
  }

  /** The first of the replica's events, up to `seq`, whose words differ here for no redaction. */
  firstEdit(seq: number): number | undefined {
    const rows = this.changedRows();
    const edited = rows.filter((row) => {
      const segment = segmentOf(row.seq);
      const own = row.seq <= seq && this.ownLines(segment)[row.seq - firstSeqIn(segment)];
      return own && own.payload !== row.payload;
    });
    // Another process may have taken in a redaction that came after this commit.
    if (edited.length === 0 || this.store.read((sql) => isRedactedSince(sql, this.end))) return;
    const redactions = rewritesIn(rows.filter((row) => row.seq > seq));
    const excused = new Set(redactions.map((rewrite) => rewrite.seq));
    return edited.find((row) => !excused.has(row.seq))?.seq;
  }

  /**
   * The last event that a replica wrote, as far as its hash shows. One after a gap cannot be
   * checked, and counts if it lies beyond `seq`, where overwriting it might lose it.
   */
  lastGenuine(seq: number): number {
    const mayBeGenuine = (row: EventRow): boolean =>
      this.follows(row.seq) || (row.seq > seq && !this.row(row.seq - 1));
    const genuine = this.changedRows().findLast(mayBeGenuine)?.seq ?? 0;
    let standIn = Math.min(this.checkedTo, this.end);
    while (standIn > genuine && !this.follows(standIn)) standIn--;
    return Math.max(genuine, standIn);
  }

  follows(seq: number): boolean {
    const row = this.row(seq);
    const before = seq === 1 ? "" : this.row(seq - 1)?.hash;
    return row !== undefined && before !== undefined && row.hash === chainHash(before, row);
  }

  private changedRows(): EventRow[] {
    const segments = [...this.changed].sort(([one], [other]) => one - other);
    return segments.flatMap(([, lines]) => lines.filter((row) => row !== undefined));
  }

  private ownLines(segment: number): Lines {
    const lines =
      this.own.get(segment) ??
      this.store.read((sql) => rowsAfter(sql, firstSeqIn(segment) - 1, SEGMENT_EVENTS));
    this.own.set(segment, lines);
    return lines;
  }
}

/** Line ends, blank lines and a byte order mark, which an editor may change, alter no event. */
function rowsIn(text: string): Lines {
  const lines = text.split(/[\r\n]+/).flatMap((line) => line.trim() || []);
  return lines.slice(0, MOST_LINES).map(fromLine);
}

function inPlace(rows: Lines, segment: number): Lines {
  return rows
    .slice(0, SEGMENT_EVENTS + 1)
    .map((row, index) => (row?.seq === firstSeqIn(segment) + index ? row : undefined));
}
