/** Looking into a store's file, and forging what a later release might write. */
import { Database } from "bun:sqlite";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { nextRow } from "../../src/store/log.ts";

const fileOf = (box) => join(box.root, "steward.db");

export const digestOf = (box) =>
  createHash("sha256")
    .update(readFileSync(fileOf(box)))
    .digest("hex");

export function query(box, statement, ...values) {
  using database = new Database(fileOf(box));
  return database.query(statement).all(...values);
}

export const versionsOf = (box) => ({
  format: query(box, "PRAGMA user_version")[0].user_version,
  views: query(box, "SELECT views FROM folded")[0].views,
});

/** A well chained row that would follow the store's last. */
export function rowAfter(box, body) {
  const [head] = query(box, "SELECT * FROM events ORDER BY seq DESC LIMIT 1");
  return nextRow(head, head.at, "later", body);
}

/** Events of a later release, and how the refusal names each. */
export const LATER_EVENTS = [
  ['type "entry_pinned"', { type: "entry_pinned", id: "D-1" }],
  ["format 3", { type: "format_raised", format: 3 }],
];
