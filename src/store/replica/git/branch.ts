/** One visit to the branch: fetching it, and reading it as a shared log. */
import { failure } from "../../../system/errors.ts";
import type { LocalStore } from "../../features.ts";
import { GOAL_ID } from "../../identity.ts";
import { type EventRow, hashAt, isRedactedSince } from "../../log.ts";
import { altered, rewritesIn } from "../download.ts";
import { PAGE, type Probe, type SharedLog, type Wording } from "../home.ts";
import type { Cache } from "./cache.ts";
import type { Checked, Contact } from "./contact.ts";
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
    if (snapshot.isSealed && !this.acceptsSeal) throw this.moved();
    const isAhead = seq > 0 && snapshot.row(seq)?.hash === ownHash(seq);
    this.damage = snapshot.firstBreak() ?? (isAhead ? snapshot.firstEdit(seq) : undefined);
    if (this.damage && !this.isMending) throw altered(this.wording, this.damage);
    const end = this.damage ? snapshot.lastGenuine() : snapshot.end;
    if (this.damage && end === 0 && !checked) throw this.noLog();
    this.end = end;
    // Past damage, the first event that is taken in shows whether the two logs are one.
    const common = this.damage && end > seq ? ownHash(seq) : snapshot.row(Math.min(seq, end))?.hash;
    return { end, first_hash: snapshot.row(1)?.hash ?? null, common_hash: common ?? null };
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

  private moved(): Error {
    const goal = GOAL_ID.test(this.goalId) ? this.goalId : "GOAL_ID";
    return failure(
      "remote_moved",
      `The log has moved from the ${this.wording.name} to PostgreSQL.`,
      "Put the database's address in HANDOFF_DATABASE_URL, or in the file database-url in " +
        `~/.config/handoff-steward, and run: handoff-steward join ${goal}`,
    );
  }

  private noLog(): Error {
    const { name, goElsewhere } = this.wording;
    return failure(
      "remote_other_store",
      `The ${name} holds something else than a store's log, and is left as it is.`,
      `${goElsewhere}.`,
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
