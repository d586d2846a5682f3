/** How a store's log stands to its home's. The hash chain makes one comparison enough. */

import { failure, type StewardError } from "../../system/errors.ts";
import { count } from "../../text/text.ts";
import type { Access } from "../database.ts";
import type { LocalStore } from "../features.ts";
import { type Head, hashAt, headOf } from "../log.ts";
import type { Probe, SharedLog } from "./home.ts";

export interface SyncState extends Pick<Probe, "clock" | "end"> {
  log: SharedLog;
  /** Where the store's own log ends. */
  head: Head;
  /** `same` means that one log is the beginning of the other. */
  history: "same" | "diverged" | "another store";
}

/** The store is read first, so a home that ends earlier has truly lost events. */
export async function syncStateOf(
  store: LocalStore,
  log: SharedLog,
  access?: Access,
): Promise<SyncState> {
  const head = store.read(headOf, access);
  const { clock, end, first_hash, common_hash } = await log.probe(head.seq);
  const has = (seq: number, hash: string | null): boolean =>
    store.read((sql) => hashAt(sql, seq), access) === hash;
  const same = end === 0 || common_hash === head.hash || (end < head.seq && has(end, common_hash));
  return {
    log,
    head,
    clock,
    end,
    history: same ? "same" : has(1, first_hash) ? "diverged" : "another store",
  };
}

/** Why the two logs cannot be joined up, if they cannot. */
export function mismatchOf({ log, history }: SyncState, make = failure): StewardError | undefined {
  if (history === "same") return undefined;
  const { goalId, wording } = log;
  const joinBeside = `${wording.join(goalId)} --root NEW_FOLDER`;
  if (history === "another store") {
    return make(
      `${wording.code}_other_store`,
      `The ${wording.name} holds a different store with the goal id ${goalId}. ` +
        "The two are not mixed.",
      `${wording.goElsewhere}, or put that store beside this one with: ${joinBeside}`,
    );
  }
  return make(
    `${wording.code}_diverged`,
    `This store and the ${wording.name} each have events of ${goalId} that the other lacks. ` +
      "Both are kept as they are.",
    `Save this side with \`handoff-steward export\`, and get the other with: ${joinBeside}`,
  );
}

/** Why a replica cannot go on from its home's log, if it cannot. */
export function obstacleOf(syncState: SyncState): StewardError | undefined {
  const { log, head, end } = syncState;
  const mismatch = mismatchOf(syncState);
  if (mismatch || end >= head.seq) return mismatch;
  const { code, name, whyEmpty, whyShort, share } = log.wording;
  return failure(
    `${code}_behind`,
    `The ${name} lacks ${count(head.seq - end, "event")} ` +
      `of ${log.goalId} that this replica has: ${end === 0 ? whyEmpty : whyShort}.`,
    `If the address is right, put them back from the replica that has most with: ${share}`,
  );
}
