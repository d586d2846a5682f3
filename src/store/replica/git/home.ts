/** A branch of the project's git remote as the home of a log. */
import { StewardError } from "../../../system/errors.ts";
import type { LocalStore } from "../../features.ts";
import { GOAL_ID, identityOf } from "../../identity.ts";
import { hashAt } from "../../log.ts";
import type { GitPlace } from "../../place.ts";
import type { Home, PublishSteps, Sent, SharedLog, Wording, WriteSteps } from "../home.ts";
import { PATIENCE_MS, RECENT_MS } from "../home.ts";
import { Branch, type GitSite, noteContact } from "./branch.ts";
import { Cache } from "./cache.ts";
import { Contact, isWithin } from "./contact.ts";
import { SILENT, unreachable, wordingFor } from "./faults.ts";
import { publishLog } from "./publish.ts";
import { PendingPush } from "./push.ts";
import { inLine } from "./push-turns.ts";

export class GitHome implements Home, GitSite {
  readonly wording: Wording;
  readonly cache: Cache;
  readonly contact: Contact;
  /** When this process last waited in vain with a writer's patience. */
  private gaveUpAt: number | undefined;

  constructor(
    readonly store: LocalStore,
    private readonly place: GitPlace,
    deadline: number,
  ) {
    this.cache = new Cache(store, place, deadline);
    this.contact = new Contact(this.cache.folder, store.root);
    this.wording = wordingFor(place);
  }

  async visit<Result>(
    goalId: string,
    patienceMs: number,
    job: (log: SharedLog) => Promise<Result>,
  ): Promise<Result> {
    const branch = new Branch(this, goalId, patienceMs);
    try {
      const result = await job(branch);
      const checked = branch.checked();
      if (checked) await noteContact(this, checked);
      return result;
    } catch (error) {
      const isSilent = error instanceof StewardError && error.message.includes(SILENT);
      const silentAt = isSilent ? Date.now() : undefined;
      if (patienceMs > PATIENCE_MS.read) this.gaveUpAt = silentAt;
      this.contact.write({ checked: this.contact.read().checked, silentAt });
      throw error;
    }
  }

  async write<Result>(steps: WriteSteps<Result>): Promise<Result> {
    // A command catches up before it writes, and must not wait twice for one silence.
    if (isWithin(RECENT_MS, this.gaveUpAt)) throw unreachable(this.place, SILENT);
    const { goal_id } = this.store.read(identityOf);
    const catchUp = (ms: number): Promise<unknown> => this.visit(goal_id, ms, steps.pull);
    return inLine(this, () => new PendingPush(this, steps, catchUp).run());
  }

  publish(steps: PublishSteps): Promise<number> {
    // A write that comes between the marking and the push would find no branch, so it waits.
    return inLine(this, () => publishLog(this, steps));
  }

  async hasLanded({ append_id, seq }: Sent): Promise<boolean> {
    const { store } = this;
    if (store.read((sql) => hashAt(sql, seq)) === append_id) return true;
    const branch = new Branch(this, store.read(identityOf).goal_id, PATIENCE_MS.contact);
    await branch.probe(seq - 1);
    return branch.snapshot.row(seq)?.hash === append_id;
  }

  async goals(): Promise<string[]> {
    return (await this.cache.goals()).filter((goal) => GOAL_ID.test(goal)).slice(0, 20);
  }

  isFresh(): boolean {
    const { store } = this;
    const { checked, at, silentAt } = this.contact.read();
    const [seconds, hash] = store.read(
      (sql) => [store.features.fetchSeconds(sql), hashAt(sql, checked?.seq ?? 0)] as const,
      { patienceMs: 1000 },
    );
    if (isWithin(seconds * 1000, silentAt)) throw unreachable(this.place, SILENT);
    return hash === checked?.hash && isWithin(seconds * 1000, at);
  }

  /** Nothing stays open between two calls of git. */
  close(): void {}
}
