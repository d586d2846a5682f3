/**
 * One write on its way to the branch. A remote has no lock, so the push names the commit that the
 * write was decided on, and a write that loses is decided again on the new head.
 */

import { explain, failure, type StewardError } from "../../../system/errors.ts";
import { type Head, hashAt, headOf } from "../../log.ts";
import { type Decided, PATIENCE_MS, RECENT_MS, type WriteSteps } from "../home.ts";
import { type GitSite, noteContact } from "./branch.ts";
import { commitFor } from "./commits.ts";
import { type Checked, isWithin } from "./contact.ts";
import { remoteFault } from "./faults.ts";
import { makeCommit } from "./objects.ts";
import { Pace } from "./push-pace.ts";
import type { GitOutcome } from "./run.ts";

/** A push that fails while the branch stands still may have met a lock or a broken connection. */
const MOST_REPEATS = 3;
const PASSING = /lock|failed to update ref|stale info|incorrect old value|bad object/;

/** What was sent, on top of which commit. */
interface Pushed<Result> extends Decided<Result> {
  commit: string;
  parent: string;
}

export class PendingPush<Result> {
  private readonly giveUpAt: number;
  /** It was sent without an answer, so it may be on the branch, or be about to. */
  private inDoubt: Pushed<Result> | undefined;

  constructor(
    private readonly site: GitSite,
    private readonly steps: WriteSteps<Result>,
    /** Fetches, and catches the replica up. */
    private readonly catchUp: (patienceMs: number) => Promise<unknown>,
  ) {
    this.giveUpAt = Math.min(Date.now() + PATIENCE_MS.work, site.cache.deadline);
  }

  async run(): Promise<Result> {
    try {
      return await this.takeTurns();
    } catch (error) {
      throw this.inDoubt ? unconfirmed(this.inDoubt, error) : error;
    }
  }

  private async takeTurns(): Promise<Result> {
    const { cache, contact } = this.site;
    const pace = new Pace(cache.folder, this.giveUpAt);
    if ((await pace.standBack()) || !isWithin(RECENT_MS, contact.read().at))
      await this.catchUp(PATIENCE_MS.contact);
    for (let losses = 0, repeats = 0; ; ) {
      const started = Date.now();
      const pushed = this.inDoubt ?? (await this.decide());
      if (pushed.commit === undefined) return pushed.result;
      const sentAt = Date.now();
      const outcome = await cache.push(pushed.commit, pushed.parent);
      if (outcome.ok) {
        pace.won(pushed, sentAt);
        await this.landed(pushed);
        return pushed.result;
      }
      const fault = remoteFault(cache.place, outcome);
      if (!isRejection(outcome) && fault.code === "remote_unreachable") this.inDoubt = pushed;
      if (!outcome.timedOut) await pace.backOff(losses, Date.now() - started);
      await this.catchUp(outcome.timedOut ? PATIENCE_MS.read : PATIENCE_MS.contact);
      if (this.inDoubt && this.has(endOf(pushed))) return pushed.result;
      if (contact.read().checked?.commit === pushed.parent) {
        const mayPass = this.inDoubt || PASSING.test(`${outcome.output}${outcome.said}`);
        if (!mayPass || outcome.timedOut || ++repeats > MOST_REPEATS) throw fault;
      } else {
        // The branch has moved on without it, so it can never land.
        this.inDoubt = undefined;
        losses++;
        pace.lost();
      }
      if (Date.now() > this.giveUpAt) throw tooBusy(this.site);
    }
  }

  /** A decision without events needs no commit. */
  private async decide(): Promise<Pushed<Result> | { commit?: undefined; result: Result }> {
    const { store, cache, contact } = this.site;
    for (let failures = 0; Date.now() < this.giveUpAt; await this.catchUp(PATIENCE_MS.contact)) {
      const { checked } = contact.read();
      if (checked?.hash !== store.read(headOf).hash) continue;
      const decided = await this.steps.decide();
      if (decided.batch.rows.length === 0) return { result: decided.result };
      // Another process on this machine may have caught up meanwhile.
      if (decided.batch.base.hash !== checked.hash) continue;
      try {
        const commit = await makeCommit(cache, commitFor(store, decided.batch, checked.commit));
        return { ...decided, commit, parent: checked.commit };
      } catch (error) {
        if (failures++ > 0) throw error;
        cache.discard();
      }
    }
    throw tooBusy(this.site);
  }

  private async landed(pushed: Pushed<Result>): Promise<void> {
    this.inDoubt = undefined;
    await this.steps.keep(pushed.batch);
    const checked: Checked = { commit: pushed.commit, ...endOf(pushed) };
    try {
      if (this.has(checked)) await noteContact(this.site, checked);
    } catch {
      // The write is safe, and the next contact makes the note.
    }
  }

  private has({ seq, hash }: Head): boolean {
    return this.site.store.read((sql) => hashAt(sql, seq)) === hash;
  }
}

function endOf({ batch }: Decided<unknown>): Head {
  const { seq, hash } = batch.rows.at(-1) ?? batch.base;
  return { seq, hash };
}

/** The remote answered, and said no. */
function isRejection({ output }: GitOutcome): boolean {
  return /^!\t.*\[(remote )?rejected\]/m.test(`${output}`);
}

/** An append is known by its first event's hash, which outlasts a rewritten history. */
function unconfirmed({ batch }: Decided<unknown>, error: unknown): StewardError {
  const { message, hint } = explain(error);
  return failure(
    "remote_unconfirmed",
    `The write was sent, but whether it was saved is unknown. ${message}`,
    hint,
    { append_id: batch.rows[0]?.hash, seq: batch.base.seq + 1 },
  );
}

function tooBusy({ wording }: GitSite): StewardError {
  return failure(
    "remote_busy",
    `Other machines kept moving the ${wording.name}, so this write found no turn.`,
    "Try again. If this is common, the team has outgrown git: share through PostgreSQL.",
  );
}
