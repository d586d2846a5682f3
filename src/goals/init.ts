import { basename } from "node:path";
import { liveEntry } from "../document/queries.ts";
import type { Settings } from "../settings/fold.ts";
import { createDatabase } from "../store/create.ts";
import type { EventBody } from "../store/events.ts";
import { GOAL_ID, identityOf } from "../store/identity.ts";
import { FILES, FORMAT } from "../store/layout.ts";
import { BEFORE_FIRST, nextRow } from "../store/log.ts";
import type { Store } from "../store/store.ts";
import { refusal } from "../system/errors.ts";
import { refuseSecrets } from "../text/secrets.ts";
import { oneLine } from "../text/text.ts";

/** The name of the store's folder if it is a valid id, or else the goal's first words. */
export function suggestGoalId(goal: string, root?: string): string {
  if (root && GOAL_ID.test(basename(root))) return basename(root);
  const words = goal.toLowerCase().match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}]*/gu) ?? ["goal"];
  return Array.from(words.slice(0, 5).join("-")).slice(0, 40).join("").replace(/-$/, "");
}

export interface NewStore {
  author: string;
  goal_id: string;
  goal: string;
  judge: Settings["judge"];
  /** What it starts with. */
  events?: readonly EventBody[];
}

/** Creates the store. Returns false if it was there already, with this very goal. */
export async function initStore(
  store: Store,
  { author, goal_id, goal, judge, events = [] }: NewStore,
): Promise<boolean> {
  refuseSecrets([author, goal_id, goal], store.ownKeys());
  const at = store.env.now().toISOString();
  const store_id = crypto.randomUUID();
  const first = nextRow(BEFORE_FIRST, at, author, {
    type: "store_created",
    format: FORMAT,
    store_id,
    goal_id,
    goal,
  });
  const rows = [first];
  for (const event of [{ type: "config_changed", settings: { judge } } as const, ...events])
    rows.push(nextRow(rows.at(-1) ?? first, at, author, event));
  // Projections without a log are the remains of a store. Reading it says so, where a new log would
  // hide it.
  const taken = store.folder.has(FILES.turnstile) && store.folder.has(FILES.canonical);
  if (!taken && createDatabase(store, rows)) {
    await store.project();
    return true;
  }
  const present = store.read((sql) => ({
    ...identityOf(sql),
    goal: liveEntry(sql, "goal")?.text ?? "",
  }));
  if (present.goal_id === goal_id && present.goal === goal) return false;
  throw refusal(
    "store_exists",
    `${store.root} already holds the goal ${present.goal_id}: "${oneLine(present.goal, 120)}".`,
    "Start another with a different --goal-id, " +
      "or propose new words with: handoff-steward update goal TEXT --base N",
  );
}
