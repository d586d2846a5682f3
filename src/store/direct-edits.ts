/** Bytes that somebody wrote into a projection, kept until the gate has taken them in. */
import type { EventOf, View } from "./events.ts";
import { eventAt } from "./log.ts";
import type { Sql } from "./sql.ts";

export type DirectEditEvent =
  | {
      type: "external_write_detected";
      file: string;
      sha256: string;
      /** The file as it was found, less any credential. What is not UTF-8 is kept in base64. */
      bytes: string;
      encoding: "utf-8" | "base64";
    }
  | { type: "external_write_settled"; detected: number };

declare module "./events.ts" {
  interface Events {
    directEdits: DirectEditEvent;
  }
}

export const directEditsView = {
  events: ["external_write_detected", "external_write_settled"],
  schema: "CREATE TABLE direct_edits (seq INTEGER PRIMARY KEY, sha256 TEXT)",
  fold(sql, event) {
    if (event.type === "external_write_detected") {
      sql.run("INSERT INTO direct_edits VALUES (?, ?)", event.seq, event.sha256);
    } else if (event.type === "external_write_settled") {
      sql.run("DELETE FROM direct_edits WHERE seq = ?", event.detected);
    }
  },
} satisfies View;

export function unsettledEdits(sql: Sql): EventOf<"external_write_detected">[] {
  const pending = sql.column<number>("SELECT seq FROM direct_edits ORDER BY seq");
  return pending.map((seq) => eventAt<"external_write_detected">(sql, seq));
}

export function hasUnsettledEdits(sql: Sql): boolean {
  return sql.value("SELECT 1 FROM direct_edits LIMIT 1") !== undefined;
}

export function isKept(sql: Sql, sha256: string): boolean {
  return sql.value("SELECT 1 FROM direct_edits WHERE sha256 = ?", sha256) !== undefined;
}
