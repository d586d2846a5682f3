/** One visit to the branch: fetching it, and reading it as a shared log. */
import { failure } from "../../../system/errors.ts";
import type { LocalStore } from "../../features.ts";
import { type EventRow, hashAt, isRedactedSince } from "../../log.ts";
import { placeOf } from "../../place.ts";
import { altered, rewritesIn } from "../download.ts";
import { PAGE, type Probe, type SharedLog, type Wording } from "../home.ts";
import type { Cache } from "./cache.ts";
import type { Checked, Contact } from "./contact.ts";
import { movedInGit, movedToDatabase } from "./moving.ts";
import { segmentOf } from "./segments.ts";
import { BranchSnapshot } from "./snapshot.ts";

/** What the parts of a git home work with. */
export interface GitSite {
  readonly store: LocalStore;
  readonly cache: Cache;
  readonly contact: Contact;
  readonly wording: Wording;
}

export class Branch implements SharedLog {
  readonly wording: Wording;
  /** As of the last probe. */
  snapshot: BranchSnapshot;
  /** The first event that was altered, if the last probe found one. */
  damage: number | undefined;
  /** For a move to PostgreSQL, which may have sealed the branch already. */
  acceptsSeal = false;
  private end = 0;

  constructor(
    private readonly site: GitSite,
    readonly goalId: string,
    private readonly patienceMs: number,
    /** For `share`, which looks past damage at the events that must not be overwritten. */
    private readonly isMending = false,
  ) {
    this.wording = site.wording;
    this.snapshot = new BranchSnapshot(site.store, undefined);
  }

  async probe(seq: number): Promise<Probe> {
    const { store, cache, contact } = this.site;
    const ownHash = (at: number): string | undefined => store.read((sql) => hashAt(sql, at));
    const last = contact.read().checked;
    const checked = seq > 0 && last && ownHash(last.seq) === last.hash ? last : undefined;
    const snapshot = await BranchSnapshot.at(
      store,
      cache,
      await cache.fetch(this.patienceMs),
      checked,
    );
    this.snapshot = snapshot;
    if (snapshot.commit && snapshot.end === 0 && !checked) throw this.noLog();
    snapshot.refuseNewer(`The shared store ${this.goalId}`);
    if (snapshot.seal !== undefined) this.refuseSealed(snapshot.seal);
    const isAhead = seq > 0 && snapshot.row(seq)?.hash === ownHash(seq);
    const faults = [snapshot.firstBreak(), isAhead ? snapshot.firstEdit(seq) : undefined];
    [this.damage] = faults.filter((at) => at !== undefined).sort((one, other) => one - other);
    if (this.damage && !this.isMending) throw altered(this.wording, this.damage);
    const log = this.damage ? snapshot.reordered() : snapshot;
    const end = this.damage ? log.lastGenuine(seq) : log.end;
    if (this.damage && end === 0 && !checked) throw this.noLog();
    [this.snapshot, this.end] = [log, end];
    // Past damage, the first event that is taken in shows whether the two logs are one.
    const isUnknown = this.damage && end > seq && !log.follows(seq);
    const common = isUnknown ? ownHash(seq) : log.row(Math.min(seq, end))?.hash;
    return { end, first_hash: log.row(1)?.hash ?? null, common_hash: common ?? null };
  }

  async pageAfter(seq: number): Promise<EventRow[]> {
    const row = (at: number): EventRow | [] => this.snapshot.row(at) ?? [];
    const length = Math.max(0, Math.min(PAGE, this.end - seq));
    const page = Array.from({ length }, (_, index) => seq + 1 + index).flatMap(row);
    const earlier = new Set(
      rewritesIn(page).flatMap((rewrite) => (rewrite.seq <= seq ? rewrite.seq : [])),
    );
    return [...[...earlier].sort((one, other) => one - other).flatMap(row), ...page];
  }

  /** The commit that was seen, if it is sound and the replica now has all that it holds. */
  checked(): Checked | undefined {
    const { commit, end: seq } = this.snapshot;
    const hash = this.snapshot.row(seq)?.hash;
    if (!commit || !hash || this.damage) return undefined;
    // A later look reads only what has changed since, and so would miss the seal.
    if (this.snapshot.isSealed) return undefined;
    const has = this.site.store.read((sql) => hashAt(sql, seq)) === hash;
    return has ? { commit, seq, hash } : undefined;
  }

  private refuseSealed(seal: string): void {
    const moved = movedInGit(seal, this.site.cache.place, this.wording);
    if (moved ? !this.mayReopen() : !this.acceptsSeal)
      throw moved ?? movedToDatabase(this.goalId, this.wording);
  }

  /** Only by moving the log back here: a replica that missed the move would split the team. */
  private mayReopen(): boolean {
    const [present, here] = [placeOf(this.site.store.folder), this.site.cache.place];
    if (!this.isMending || present?.home !== "git") return false;
    return present.remote !== here.remote || present.ref !== here.ref;
  }

  private noLog(): Error {
    const { name, goElsewhere, share } = this.wording;
    return failure(
      "remote_other_store",
      `The ${name} holds something else than a store's log, and is left as it is.`,
      `${goElsewhere}. Or, if nothing on it is needed, delete it there and run: ${share}`,
    );
  }
}

/** Notes a contact that went well. First the cache forgets any text that was redacted since. */
export async function noteContact(
  { store, cache, contact }: GitSite,
  checked: Checked,
): Promise<void> {
  const last = contact.read().checked;
  const isNew = last?.commit !== checked.commit;
  if (isNew && store.read((sql) => isRedactedSince(sql, last?.seq ?? 0)))
    await cache.purge(checked.commit);
  else if (last && segmentOf(last.seq) !== segmentOf(checked.seq)) await cache.tidy();
  contact.write({ checked, at: Date.now() });
}
