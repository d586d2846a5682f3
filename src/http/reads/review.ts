/** What deserves a second look: stale notes, and decisions that were replaced with no ruling. */
import * as z from "zod/mini";
import { currentVersion, latestEntry, liveEntry } from "../../document/queries.ts";
import { trustedChanges, undoObstacle } from "../../gate/rulings/undo-version.ts";
import { defineOperation } from "../../operations/operation.ts";
import { openRot } from "../../review/findings.ts";
import * as field from "../../text/fields.ts";
import { oneLine } from "../../text/text.ts";
import { proposalBehind } from "./annotated.ts";
import { pageRead } from "./read.ts";

const MOST_QUOTED = 5;
const QUOTE_CHARACTERS = 300;

const limited = z.object({ limit: field.whole("At most this many", 1) });

/** Not a `pageRead`, which would keep writers waiting while git works. */
export const findings = defineOperation({
  name: "findings",
  summary: "findings",
  examples: [],
  input: limited,
  access: "read",
  run({ limit }, context) {
    const store = context.store();
    // Taken first, so that a mend is never based on more than the finding saw.
    const version = store.read(currentVersion);
    const all = openRot(store, context.env.cwd);
    const shown = store.read((sql) =>
      all.slice(0, limit).map(({ kind, ids, message, mend }) => {
        const quoted = ids.slice(0, MOST_QUOTED).flatMap((id) => {
          const entry = liveEntry(sql, id);
          return entry ? { id, text: oneLine(entry.text, QUOTE_CHARACTERS) } : [];
        });
        return { kind, ids, message, mend, quoted };
      }),
    );
    return { version, total: all.length, shown };
  },
  text: () => "",
});

/** The replacements that were made on trust and not undone, newest first. */
export const trusted = pageRead("trusted", limited, (sql, { limit }) => {
  const made = trustedChanges(sql, limit + 1);
  const shown = made.slice(0, limit).map((change) => {
    const { version, author, at, put, retire } = change;
    return {
      version,
      author,
      at,
      summary: proposalBehind(sql, change)?.summary,
      replaced: retire.flatMap(({ id }) => latestEntry(sql, id) ?? []),
      successors: put,
      obstacle: undoObstacle(sql, change),
    };
  });
  return { more: made.length > limit, shown };
});
