import { badInput, failure, refusal } from "../../system/errors.ts";
import { oneLine } from "../../text/text.ts";
import { createDatabase, markAsReplica } from "../create.ts";
import { identityOf } from "../identity.ts";
import { FILES } from "../layout.ts";
import { BEFORE_FIRST, type EventRow, eventOf } from "../log.ts";
import { isSound, replaceDatabase } from "../restore.ts";
import type { Store } from "../store.ts";
import type { Progress } from "./connection.ts";
import { type Connection, PATIENCE_MS } from "./connection.ts";
import { download } from "./download.ts";
import { adopt } from "./publish.ts";
import { mismatchOf, obstacleOf, syncStateOf } from "./sync-state.ts";
import { PAGE, probe, sharedGoals } from "./table.ts";

export interface Joined {
  /** False if the store was a replica already. */
  joined: boolean;
  /** Where the damaged database that was there before is kept. */
  kept?: string;
}

export async function joinGoal(store: Store, goalId: string, progress: Progress): Promise<Joined> {
  const replica = await store.replica();
  const present = store.folder.has(FILES.database);
  const outcome = await replica.link.use(
    PATIENCE_MS.contact,
    async (connection): Promise<Joined> => {
      const { end } = await probe(connection, goalId, 0, PATIENCE_MS.contact);
      if (end === 0) {
        const goals = oneLine((await sharedGoals(connection)).join(", "));
        const hint = goals
          ? `Its goals are: ${goals}`
          : "Publish it from the machine that has it with: handoff-steward share";
        throw badInput("unknown_goal", `The database has no goal called ${goalId}.`, hint);
      }
      if (present && isSound(store)) return rejoin(store, connection, goalId);
      const rows = folding(
        await wholeLog(store, connection, goalId, end, progress),
        store.root,
        progress,
      );
      if (present) return { joined: true, kept: await replaceDatabase(store, rows) };
      return { joined: createDatabase(store, rows) };
    },
  );
  await replica.catchUp(PATIENCE_MS.contact, progress);
  await store.project();
  await store.database.locked((sql) => store.projections.updateUrgent(sql));
  return outcome;
}

/** A store that is there already becomes a replica only if the database has all its events. */
async function rejoin(store: Store, connection: Connection, goalId: string): Promise<Joined> {
  const { goal_id } = store.read(identityOf);
  if (goal_id !== goalId) {
    throw refusal(
      "store_exists",
      `${store.root} already holds the goal ${goal_id}.`,
      "Name another folder with --root.",
    );
  }
  const syncState = await syncStateOf(store, connection, PATIENCE_MS.contact);
  const obstacle = mismatchOf(syncState, refusal) ?? obstacleOf(syncState);
  if (obstacle) throw obstacle;
  const joined = !store.isReplica;
  await adopt(store, syncState);
  return { joined };
}

async function wholeLog(
  { views }: Store,
  connection: Connection,
  goalId: string,
  end: number,
  progress: Progress,
): Promise<EventRow[]> {
  const rows: EventRow[] = [];
  for await (const batch of download(views, connection, goalId, BEFORE_FIRST, end)) {
    for (const row of [...batch.rows, ...batch.rewritten]) rows[row.seq - 1] = row;
    progress(`Fetching: ${rows.length} of ${Math.max(end, rows.length)} events`);
  }
  const first = rows[0] && eventOf(rows[0]);
  if (first?.type !== "store_created" || first.goal_id !== goalId) {
    throw failure(
      "database_damaged",
      `The database's log of ${goalId} does not start that goal.`,
      "Share it anew, into an empty database.",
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
  progress: Progress,
): Generator<EventRow> {
  for (const row of rows) {
    if (row.seq % PAGE === 0) progress(`Building the replica: ${row.seq} of ${rows.length} events`);
    yield row;
  }
  markAsReplica(root);
}
