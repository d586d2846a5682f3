/** The packet that makes a task a dispatch, and the receipts that came back for it. */

import type { CheckedFile } from "../../evidence/files.ts";
import type { View } from "../../store/events.ts";
import { numberOf } from "../../text/ids.ts";

export const TARGETS = ["memory", "worklog", "journal", "board"] as const;
export type Target = (typeof TARGETS)[number];

export const PARTS = ["context", "task", "boundaries", "return_format"] as const;
export type PacketPart = (typeof PARTS)[number];

/** One claimed write: a file, or a journal entry or proposal by its id. */
export type ClaimedWrite =
  | ({ kind: "file" | "memory" | "worklog" } & CheckedFile)
  | { kind: "journal" | "board"; entry: string };

export type DispatchEvent =
  | {
      type: "dispatch_created";
      id: string;
      nonce: string;
      /** Each part is under the name `text`, which is where `redact` looks. */
      packet: Record<PacketPart, { text: string }>;
      persist: Target[];
      parent?: string;
      /** The dispatcher declared it no part of the work that waits at its address. */
      separate?: true;
      /** Where files count. It is relative to the store, so the repository may be moved. */
      root: string;
    }
  | {
      type: "dispatch_returned";
      id: string;
      nonce: string;
      receipt_id: string;
      outcome: "done" | "failed";
      result: string;
      writes: ClaimedWrite[];
      branch?: string;
      commit?: string;
    }
  | {
      type: "dispatch_closed";
      id: string;
      outcome: "done" | "failed" | "abandoned";
      text?: string;
    };

/** The same for two claims of the same write. */
function keysOf(write: ClaimedWrite): string[] {
  if ("entry" in write) return [write.entry];
  return write.sha256 ? [`${write.sha256} ${write.path}`] : [];
}

export function pathInKey(key: string): string {
  return key.split(" ").slice(1).join(" ");
}

export const dispatchesView = {
  events: ["dispatch_created", "dispatch_returned", "dispatch_closed"],
  schema: `
    CREATE TABLE dispatches (
      number INTEGER PRIMARY KEY, dispatcher TEXT, parent INTEGER, created INTEGER,
      returned INTEGER, closed INTEGER);
    CREATE TABLE receipted (
      key TEXT, number INTEGER, seq INTEGER, PRIMARY KEY (key, number)) WITHOUT ROWID`,
  fold(sql, event) {
    if (event.type === "dispatch_created") {
      const values = [
        numberOf(event.id),
        event.author,
        event.parent ? numberOf(event.parent) : null,
        event.seq,
      ];
      sql.run("INSERT INTO dispatches VALUES (?, ?, ?, ?, NULL, NULL)", ...values);
    } else if (event.type === "dispatch_returned") {
      sql.run("UPDATE dispatches SET returned = ? WHERE number = ?", event.seq, numberOf(event.id));
      for (const key of [event.receipt_id, ...event.writes.flatMap(keysOf)]) {
        sql.run(
          "INSERT OR IGNORE INTO receipted VALUES (?, ?, ?)",
          key,
          numberOf(event.id),
          event.seq,
        );
      }
    } else if (event.type === "dispatch_closed") {
      sql.run("UPDATE dispatches SET closed = ? WHERE number = ?", event.seq, numberOf(event.id));
    } else if (event.type === "work_passed_on") {
      for (const id of event.dispatches) {
        sql.run("UPDATE dispatches SET dispatcher = ? WHERE number = ?", event.to, numberOf(id));
      }
    }
  },
} satisfies View;
