/** The whole log as JSON Lines, out and in again. */
import * as z from "zod/mini";
import { metaOf } from "../../document/queries.ts";
import { encodingField, readInput, sourceName } from "../../operations/input-file.ts";
import { defineOperation } from "../../operations/operation.ts";
import { ChainCheck } from "../../store/chain.ts";
import { damaged } from "../../store/faults.ts";
import { defaultRoot, namedRoot } from "../../store/locate.ts";
import { type EventRow, headOf, toLine } from "../../store/log.ts";
import type { Place } from "../../store/place.ts";
import { hasAddress } from "../../store/replica/postgres/address.ts";
import { parseLog, restoreStore } from "../../store/restore.ts";
import { rowsOf } from "../../store/verify.ts";
import * as field from "../../text/fields.ts";
import { lines } from "../../text/style.ts";
import { count } from "../../text/text.ts";

export type ExportedEvent = Omit<EventRow, "payload"> & { payload: Record<string, unknown> };

const LOG_BYTES = 1 << 30;

async function rejoinCommand(goalId: string, place: Place | undefined): Promise<string> {
  if (place?.home !== "git") return `handoff-steward join ${goalId}`;
  const { wordingFor } = await import("../../store/replica/git/faults.ts");
  return wordingFor(place).join(goalId);
}

export const exportLog = defineOperation({
  name: "export",
  summary: "Print the whole log as JSON Lines",
  examples: ["export > log.jsonl"],
  input: z.object({}),
  access: "read",
  async *run(_, context): AsyncGenerator<ExportedEvent> {
    const store = context.store();
    const chain = new ChainCheck();
    // A backup of a damaged log must not look like a good one.
    const refuse = (broken?: { problem: string }): void => {
      if (broken) throw damaged(store.root, broken.problem);
    };
    for (const row of rowsOf(store)) {
      refuse(chain.add(row));
      yield parseOrEmpty(row);
    }
    refuse(chain.finish());
  },
  text: (event) => JSON.stringify(event),
});

function parseOrEmpty(row: EventRow): ExportedEvent {
  try {
    return JSON.parse(toLine(row));
  } catch {
    return { ...row, payload: { damaged: row.payload } };
  }
}

export const restore = defineOperation({
  name: "restore",
  summary: "Make a store from an export or a spare copy",
  details:
    "It never discards an event: a store that has events which the file lacks is left alone. " +
    "A replica becomes a local store.",
  examples: ["restore log.jsonl", "restore log.jsonl --root ./stores/copy"],
  input: z.object({
    file: field.path("The file, or - for standard input"),
    partial: field.flag("Take the events before a damaged line, instead of refusing the file"),
    encoding: encodingField,
  }),
  positionals: ["file"],
  access: "write",
  skipsCatchUp: true,
  doors: ["cli", "library"],
  async run({ file, partial, encoding }, context) {
    const { env } = context;
    const { goal_id, rows, cut } = parseLog(
      context.stores.features.views,
      await readInput(env, file, LOG_BYTES, encoding),
      sourceName(file),
      partial,
    );
    const store = context.stores.at(namedRoot(env, context.root) ?? defaultRoot(env, goal_id));
    context.progress(`Restoring ${count(rows.length, "event")}`);
    const { restored, kept, detached } = await restoreStore(store, rows);
    const { version, doc_hash, events } = store.read((sql) => ({
      ...metaOf(sql),
      events: headOf(sql).seq,
    }));
    const warnings = [
      cut && `Stopped at ${cut}`,
      kept && `The database that was there is kept as ${kept}.`,
      (detached || (restored && hasAddress(env))) &&
        `This is ${detached ? "now " : ""}a local store: its writes reach no other machine. ` +
          `To make it a replica: ${await rejoinCommand(goal_id, detached)}`,
    ];
    return {
      restored,
      goal_id,
      root: store.root,
      events,
      version,
      doc_hash,
      warnings: warnings.filter((warning) => typeof warning === "string"),
    };
  },
  text: ({ restored, goal_id, root, events, version, warnings }, style) =>
    lines(
      `${restored ? "Restored" : "Already there:"} ${goal_id} in ${root}, ` +
        `${count(events, "event")} up to version ${version}.`,
      warnings.map(style.warn),
    ),
});

export const operations = [exportLog, restore];
