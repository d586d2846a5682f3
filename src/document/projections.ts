/** What each projection says, given the views. */

import { UNSEALED } from "../store/checksum.ts";
import { FILES } from "../store/layout.ts";
import type { Rendering } from "../store/projections.ts";
import { renderPage } from "./markdown.ts";
import { liveEntry, metaOf, renderedRows } from "./queries.ts";
import { LISTS, TEXTS } from "./sections.ts";

const markdown: Rendering = {
  file: FILES.markdown,
  opening(sql) {
    const { version, doc_hash } = metaOf(sql);
    return (
      `<!-- handoff-steward version=${version} doc_hash=${doc_hash} checksum=${UNSEALED}\n` +
      "     Written from the log: do not edit. Propose a change with `handoff-steward add`, " +
      "`update` or `remove`. -->\n\n"
    );
  },
  rest: (sql) => renderPage(metaOf(sql), (section) => renderedRows(sql, section, "markdown", "\n")),
};

const canonical: Rendering = {
  file: FILES.canonical,
  opening: (sql) => `{\n  "checksum": "${UNSEALED}",\n  "meta": ${JSON.stringify(metaOf(sql))},\n`,
  rest(sql) {
    const texts = TEXTS.map(
      (section) => `  "${section}": ${JSON.stringify(liveEntry(sql, section)?.text ?? "")}`,
    );
    const lists = LISTS.map((section) => {
      const rows = renderedRows(sql, section, "json", ",\n    ");
      return `  "${section}": [${rows && `\n    ${rows}\n  `}]`;
    });
    return `${[...texts, ...lists].join(",\n")}\n}\n`;
  },
};

export const DOCUMENT_RENDERINGS: readonly Rendering[] = [markdown, canonical];
