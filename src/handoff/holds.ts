/** Who may not write which file while a handoff is open. */
import { resolve } from "node:path";
import type { EventOf, View } from "../store/events.ts";
import { eventAt } from "../store/log.ts";
import { parseStored, type Sql } from "../store/sql.ts";
import { numberOf } from "../text/ids.ts";

export type HoldRule = "free" | "transferred" | "read_only" | "avoid" | "paused" | "unauthorized";

/** The rules are by absolute path. A folder's rule holds for whatever in it has none of its own. */
export interface Hold {
  id: string;
  sender: string;
  receiver?: string;
  /** The store's folder when the handoff was made, and when it was accepted. */
  roots?: string[];
  /** The package's path, which tells the same of a handoff that has no `roots`. */
  package?: string;
  for_sender: Record<string, HoldRule>;
  for_receiver: Record<string, HoldRule>;
}

function rules(
  worktrees: string[],
  ...groups: [{ path: string }[], HoldRule][]
): Record<string, HoldRule> {
  const pairs = groups.flatMap(([files, rule]) =>
    worktrees.flatMap((worktree) => files.map(({ path }) => [resolve("/", worktree, path), rule])),
  );
  return Object.fromEntries(pairs);
}

function holdOf(created: EventOf<"handoff_created">, accepted?: EventOf<"handoff_accepted">): Hold {
  const { id, sender, snapshot, governance } = created;
  const { worktree, writable, read_only, avoid } = snapshot;
  const worktrees = [worktree, accepted?.worktree ?? worktree];
  const for_sender = rules(
    worktrees,
    [writable, "transferred"],
    [[...read_only, ...avoid], "free"],
  );
  const known = [created.root ?? [], accepted?.root ?? []].flat();
  const roots = known.length > 0 ? [...new Set(known)] : undefined;
  if (!accepted) return { id, sender, roots, for_sender, for_receiver: {} };
  const contract = governance?.contract && !accepted.may_write ? [governance.contract] : [];
  const for_receiver = rules(
    worktrees,
    [[...writable, ...contract], accepted.may_write ? "free" : "unauthorized"],
    [accepted.paused.map((path) => ({ path })), "paused"],
    [read_only, "read_only"],
    [avoid, "avoid"],
  );
  return { id, sender, receiver: accepted.author, roots, for_sender, for_receiver };
}

export const holdsView = {
  events: [],
  schema: "CREATE TABLE holds (number INTEGER PRIMARY KEY, created INTEGER, json TEXT)",
  fold(sql, event) {
    if (event.type === "handoff_created") {
      sql.run(
        "INSERT INTO holds VALUES (?, ?, ?)",
        numberOf(event.id),
        event.seq,
        JSON.stringify(holdOf(event)),
      );
    } else if (event.type === "handoff_accepted") {
      const created = sql.value<number>(
        "SELECT created FROM holds WHERE number = ?",
        numberOf(event.id),
      );
      const hold =
        created && JSON.stringify(holdOf(eventAt<"handoff_created">(sql, created), event));
      if (hold) sql.run("UPDATE holds SET json = ? WHERE number = ?", hold, numberOf(event.id));
    } else if (event.type === "handoff_closed")
      sql.run("DELETE FROM holds WHERE number = ?", numberOf(event.id));
  },
} satisfies View;

/** The holds as a JSON array, oldest first, or nothing when no handoff is open. */
export function openHoldsJson(sql: Sql): string | undefined {
  return sql.value<string>(
    `SELECT '[' || group_concat(hold) || ']' FROM (
      SELECT '{"package":' || json_quote(json_extract(summary, '$.path')) || ',' || substr(json, 2)
        AS hold FROM holds JOIN handoffs USING (number) ORDER BY number)`,
  );
}

export function openHolds(sql: Sql): Hold[] {
  return parseStored(openHoldsJson(sql) ?? "[]");
}
