/** What `doctor` says about a replica. It changes nothing. */

import { explain } from "../../system/errors.ts";
import { count } from "../../text/text.ts";
import type { Store } from "../store.ts";
import { PATIENCE_MS } from "./connection.ts";
import { obstacleOf, syncStateOf } from "./sync-state.ts";

export interface SharingReport {
  ok: boolean;
  detail: string;
  /** What to do, if it is not ok. */
  fix?: string;
}

/** Lag is no fault: the next command catches up. */
export async function sharingReport(store: Store): Promise<SharingReport> {
  try {
    const { link } = await store.replica();
    return await link.use(PATIENCE_MS.contact, async (connection) => {
      await syncStateOf(store, connection, PATIENCE_MS.contact);
      const started = performance.now();
      const syncState = await syncStateOf(store, connection, PATIENCE_MS.contact);
      const roundTrip = Math.ceil(performance.now() - started);
      const obstacle = obstacleOf(syncState);
      if (obstacle) throw obstacle;
      const lag = syncState.end - syncState.head.seq;
      const state =
        lag === 0 ? "up to date" : `${count(lag, "event")} behind, which the next command takes in`;
      return {
        ok: true,
        detail: `The database answers in ${roundTrip} ms. This replica is ${state}.`,
      };
    });
  } catch (error) {
    const { code, message, hint } = explain(error);
    const fix =
      code === "database_unreachable"
        ? "Check the server, the network and the address. Reads still work."
        : hint;
    return { ok: false, detail: message, fix };
  }
}
