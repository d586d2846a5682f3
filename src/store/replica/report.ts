/** What `doctor` says about a replica. It changes nothing. */

import { explain } from "../../system/errors.ts";
import { count } from "../../text/text.ts";
import { identityOf } from "../identity.ts";
import type { Store } from "../store.ts";
import { PATIENCE_MS, type Wording } from "./home.ts";
import { obstacleOf, syncStateOf } from "./sync-state.ts";

export interface SharingReport {
  ok: boolean;
  detail: string;
  /** What to do, if it is not ok. */
  fix?: string;
}

/** Lag is no fault: the next command catches up. */
export async function sharingReport(store: Store): Promise<SharingReport> {
  let wording: Wording | undefined;
  try {
    const home = await (await store.replica()).home();
    wording = home.wording;
    return await home.visit(store.read(identityOf).goal_id, PATIENCE_MS.contact, async (log) => {
      await syncStateOf(store, log);
      const started = performance.now();
      const syncState = await syncStateOf(store, log);
      const roundTrip = Math.ceil(performance.now() - started);
      const obstacle = obstacleOf(syncState);
      if (obstacle) throw obstacle;
      const lag = syncState.end - syncState.head.seq;
      const state =
        lag === 0 ? "up to date" : `${count(lag, "event")} behind, which the next command takes in`;
      return {
        ok: true,
        detail: `The ${log.wording.name} answers in ${roundTrip} ms. This replica is ${state}.`,
      };
    });
  } catch (error) {
    const { code, message, hint } = explain(error);
    const isAway = wording && code === `${wording.code}_unreachable`;
    const fix = isAway ? `${wording?.mendAbsence} Reads still work.` : hint;
    return { ok: false, detail: message, fix };
  }
}
