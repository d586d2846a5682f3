import { badInput, failure, refusal } from "../../system/errors.ts";
import { oneLine } from "../../text/text.ts";
import { createDatabase } from "../create.ts";
import { identityOf } from "../identity.ts";
import { FILES } from "../layout.ts";
import { BEFORE_FIRST, type EventRow, eventOf } from "../log.ts";
import { markAsReplica, type Place, placeOf } from "../place.ts";
import { isSound, replaceDatabase } from "../restore.ts";
import type { Store } from "../store.ts";
import { download, foldFault } from "./download.ts";
import { PAGE, PATIENCE_MS, type Progress, type SharedLog } from "./home.ts";
import { departureFor, forgetBranch } from "./move.ts";
import { adopt } from "./publish.ts";
import { mismatchOf, obstacleOf, syncStateOf } from "./sync-state.ts";

export interface Joined {
  /** False if the store was a replica in this kind of home already. */
  joined: boolean;
  /** Where the damaged database that was there before is kept. */
  kept?: string;
}

export async function joinGoal(
  store: Store,
  goalId: string,
  place: Place,
  progress: Progress,
): Promise<Joined> {
  const replica = await store.replica();
  const home = await replica.home(place);
  const present = store.folder.has(FILES.database);
  const outcome = await home.visit(goalId, PATIENCE_MS.contact, async (log): Promise<Joined> => {
    const { end } = await log.probe(0);
    if (end === 0) {
      const { name, share } = log.wording;
      const goals = oneLine((await home.goals()).join(", "));
      const hint = goals
        ? `Its goals are: ${goals}`
        : `Publish it from the machine that has it with: ${share}`;
      throw badInput("unknown_goal", `The ${name} has no goal called ${goalId}.`, hint);
    }
    if (present && isSound(store)) return rejoin(store, place, log);
    const events = await wholeLog(store, log, end, progress);
    let reached = 0;
    const rows = folding(events, store.root, place, (seq) => {
      reached = seq;
      if (seq % PAGE === 0) progress(`Building the replica: ${seq} of ${events.length} events`);
    });
    try {
      if (present) return { joined: true, kept: await replaceDatabase(store, rows) };
      return { joined: createDatabase(store, rows) };
    } catch (error) {
      throw reached ? foldFault(error, log.wording, reached) : error;
    }
  });
  await replica.catchUp(PATIENCE_MS.contact, progress);
  await store.project();
  await store.database.locked((sql) => store.projections.updateUrgent(sql));
  return outcome;
}

/** A store that is there already becomes a replica only if the home has all its events. */
async function rejoin(store: Store, place: Place, log: SharedLog): Promise<Joined> {
  const { goal_id } = store.read(identityOf);
  if (goal_id !== log.goalId) {
    throw refusal(
      "store_exists",
      `${store.root} already holds the goal ${goal_id}.`,
      "Name another folder with --root.",
    );
  }
  const syncState = await syncStateOf(store, log);
  const obstacle = mismatchOf(syncState, refusal) ?? obstacleOf(syncState);
  if (obstacle) throw obstacle;
  const departure = await departureFor(store, place);
  const joined = store.home !== place.home;
  const from = placeOf(store.folder);
  await adopt(store, place, syncState);
  departure?.forget();
  if (place.home === "git") await forgetBranch(store, from, place);
  return { joined };
}

async function wholeLog(
  { views }: Store,
  log: SharedLog,
  end: number,
  progress: Progress,
): Promise<EventRow[]> {
  const rows: EventRow[] = [];
  for await (const batch of download(views, log, BEFORE_FIRST, end)) {
    for (const row of [...batch.rows, ...batch.rewritten]) rows[row.seq - 1] = row;
    progress(`Fetching: ${rows.length} of ${Math.max(end, rows.length)} events`);
  }
  const first = rows[0] && eventOf(rows[0]);
  if (first?.type !== "store_created" || first.goal_id !== log.goalId) {
    const { code, name, mendDamage, share } = log.wording;
    throw failure(
      `${code}_damaged`,
      `The log of ${log.goalId} in the ${name} does not start that goal.`,
      `${mendDamage}: ${share}`,
    );
  }
  return rows;
}

/**
 * The mark is set after the last row and before the database appears, so no writer ever takes it
 * for a local store.
 */
function* folding(
  rows: readonly EventRow[],
  root: string,
  place: Place,
  onRow: (seq: number) => void,
): Generator<EventRow> {
  for (const row of rows) {
    onRow(row.seq);
    yield row;
  }
  markAsReplica(root, place);
}
