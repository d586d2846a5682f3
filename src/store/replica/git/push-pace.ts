/**
 * How writers share a remote that keeps no queue. The last winner need not fetch, so it would win
 * every later race too. So it stands back for a while, and the losers sort themselves out.
 */
import { join } from "node:path";
import { unlessForbidden } from "../../../system/errors.ts";
import { readIfFile, replaceFile } from "../../../system/files.ts";
import { isWithin } from "./contact.ts";

/** A clone that met another's write this recently knows that others want to write. */
const CONTEST_MS = 10_000;

/** Those who keep losing to a clone cannot tell it so. It stands back after this much anyway. */
const LONGEST_RUN = { pushes: 24, ms: 10_000 };

/** In the time of one's own push: long enough for another to fetch, decide and push. */
const ROOM = 8;
const LONGEST_PAUSE_MS = 8000;

/** In the time of one attempt. With eight clones, wider saved pushes but lengthened waits. */
const SPREAD = 4;

interface Run {
  /** The pushes that followed each other with no room in between, and when the first began. */
  pushes?: number;
  startedAt?: number;
  /** When the last one landed, and how long it took. */
  wonAt?: number;
  tookMs?: number;
  commit?: string;
  /** When a push was lost, or another's came close behind our own. */
  contestedAt?: number;
}

export class Pace {
  private readonly path: string;
  private readonly run: Run;

  /** No pause takes more than a quarter of the time that is left until `giveUpAt`. */
  constructor(
    cacheFolder: string,
    private readonly giveUpAt: number,
  ) {
    this.path = join(cacheFolder, "pace.json");
    try {
      this.run = { ...JSON.parse(readIfFile(this.path) ?? "{}") };
    } catch {
      this.run = {};
    }
  }

  /** Before a write. Says whether it waited, so that the branch may have moved. */
  async standBack(): Promise<boolean> {
    const { run } = this;
    const { pushes = 0, tookMs = 0, wonAt = 0 } = run;
    if (!isWithin(ROOM * tookMs, wonAt)) {
      run.pushes = 0;
      return false;
    }
    const isLong = pushes >= LONGEST_RUN.pushes || !isWithin(LONGEST_RUN.ms, run.startedAt);
    if (!isLong && !isWithin(CONTEST_MS, run.contestedAt)) return false;
    run.pushes = 0;
    // Now and then it is much longer, which lets in a machine on a slower line.
    await this.pause((ROOM * tookMs) / Math.sqrt(1 - Math.random()) - (Date.now() - wonAt));
    return true;
  }

  /** After a push that failed. Who has lost often waits less, and so gets ahead of newcomers. */
  backOff(losses: number, attemptMs: number): Promise<void> {
    return this.pause((Math.random() * attemptMs * SPREAD) / (1 + losses));
  }

  lost(): void {
    this.run.contestedAt = Date.now();
  }

  won({ commit, parent }: { commit: string; parent: string }, startedAt: number): void {
    const { pushes = 0, wonAt, contestedAt } = this.run;
    const wasOvertaken = parent !== this.run.commit && isWithin(CONTEST_MS, wonAt);
    const run: Run = {
      pushes: pushes + 1,
      startedAt: pushes > 0 ? this.run.startedAt : startedAt,
      wonAt: Date.now(),
      tookMs: Date.now() - startedAt,
      commit,
      contestedAt: wasOvertaken ? Date.now() : contestedAt,
    };
    // The write is safe without it.
    unlessForbidden(() => replaceFile(this.path, JSON.stringify(run)));
  }

  private pause(ms: number): Promise<void> {
    const most = Math.min(LONGEST_PAUSE_MS, (this.giveUpAt - Date.now()) / 4);
    return new Promise((resolve) => setTimeout(resolve, Math.max(0, Math.min(ms, most))));
  }
}
