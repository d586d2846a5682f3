/** The entries that went live while the judge could not be asked, until it has seen them. */

import { placeOf } from "../../document/queries.ts";
import { BUILT_IN } from "../../judge/kinds.ts";
import type { View } from "../../store/events.ts";
import type { Sql } from "../../store/sql.ts";

/** A row outlasts its entry, so that a rollback brings an entry back as unreviewed as it was. */
const LIVE = "unreviewed JOIN entries USING (place, fingerprint)";

export const unreviewedView = {
  events: [],
  format: 2,
  schema: `CREATE TABLE unreviewed (
    place INTEGER, fingerprint TEXT, PRIMARY KEY (place, fingerprint)) WITHOUT ROWID`,
  fold(sql, event) {
    if (event.type === "document_changed" && event.unreviewed) {
      const insert =
        "INSERT OR IGNORE INTO unreviewed SELECT place, fingerprint FROM entries WHERE place = ?";
      for (const { id } of event.put) sql.run(insert, placeOf(id));
    } else if (event.type === "entry_rechecked") {
      sql.run("DELETE FROM unreviewed WHERE place = ?", placeOf(event.entry));
    } else if (event.type === "config_changed" && event.settings.judge === BUILT_IN.name) {
      sql.run("DELETE FROM unreviewed");
    }
  },
} satisfies View;

export function unreviewedIds(sql: Sql): string[] {
  return sql.column<string>(`SELECT id FROM ${LIVE} ORDER BY worded`);
}
