/** What each projection says, given the views. */

import { UNSEALED } from "../store/checksum.ts";
import { formatOf } from "../store/format.ts";
import { FILES } from "../store/layout.ts";
import type { Rendering } from "../store/projections.ts";
import type { Sql } from "../store/sql.ts";
import type { Pieces } from "../system/files.ts";
import { type Challenges, withChallenges } from "./challenge.ts";
import { pagePieces, renderEntry } from "./markdown.ts";
import { liveEntry, metaOf, placeOf, placesOf, renderedRows } from "./queries.ts";
import { LISTS, type Section, sectionOf, TEXTS } from "./sections.ts";

/** What the gate knows about the live entries. */
export interface Cases {
  /** Cheap, and differs whenever `challenges` may. Empty while no case is open. */
  mark(sql: Sql): string;
  challenges(sql: Sql): Challenges;
}

/** Release 0.1.0 writes no challenges, so the files of a store that it may still use have none. */
function markIn(sql: Sql, cases: Cases): string {
  return formatOf(sql) > 1 ? cases.mark(sql) : "";
}

type Rows = (section: Section, form: "markdown" | "json", separator: string) => Pieces;

/** The rows as they are kept rendered, but for the challenged ones. */
function rowsIn(sql: Sql, cases: Cases): Rows {
  const challenges: Challenges = markIn(sql, cases) ? cases.challenges(sql) : new Map();
  const challenged = [...challenges.keys()]
    .sort((one, other) => placeOf(one) - placeOf(other))
    .flatMap((id) => liveEntry(sql, id) ?? []);
  return (section, form, separator) => {
    const render = form === "json" ? JSON.stringify : renderEntry;
    const runs: (string | Uint8Array | undefined)[] = [];
    let [next, last] = placesOf(section);
    for (const entry of challenged.filter(({ id }) => sectionOf(id) === section)) {
      const place = placeOf(entry.id);
      runs.push(renderedRows(sql, [next, place - 1], form, separator));
      runs.push(render(withChallenges(entry, challenges)));
      next = place + 1;
    }
    runs.push(renderedRows(sql, [next, last], form, separator));
    return runs.flatMap((run) => (run ? [separator, run] : [])).slice(1);
  };
}

const markdown = (cases: Cases): Rendering => ({
  file: FILES.markdown,
  opening(sql) {
    const { version, doc_hash } = metaOf(sql);
    const mark = markIn(sql, cases);
    return (
      `<!-- handoff-steward version=${version} doc_hash=${doc_hash} checksum=${UNSEALED}` +
      `${mark && ` cases=${mark}`}\n` +
      "     Written from the log: do not edit. Propose a change with `handoff-steward add`, " +
      "`update` or `remove`. -->\n\n"
    );
  },
  rest(sql) {
    const rows = rowsIn(sql, cases);
    return pagePieces(metaOf(sql), (section) => rows(section, "markdown", "\n"));
  },
});

const canonical = (cases: Cases): Rendering => ({
  file: FILES.canonical,
  follows: FILES.markdown,
  opening: (sql) => `{\n  "checksum": "${UNSEALED}",\n  "meta": ${JSON.stringify(metaOf(sql))},\n`,
  rest(sql) {
    const texts = TEXTS.map(
      (section) => `  "${section}": ${JSON.stringify(liveEntry(sql, section)?.text ?? "")}`,
    );
    const rowsOf = rowsIn(sql, cases);
    const lists = LISTS.flatMap((section) => {
      const rows = rowsOf(section, "json", ",\n    ");
      return rows.length > 0
        ? [`,\n  "${section}": [\n    `, ...rows, "\n  ]"]
        : `,\n  "${section}": []`;
    });
    return [texts.join(",\n"), ...lists, "\n}\n"];
  },
});

export function documentRenderings(cases: Cases): Rendering[] {
  return [markdown(cases), canonical(cases)];
}
