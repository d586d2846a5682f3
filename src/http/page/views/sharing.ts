/** Where a shared store's log is kept, why this copy may be behind, and what waits to be sent. */
import { count, visible } from "../../../text/text.ts";
import { read } from "../api.ts";
import { h } from "../dom.ts";
import { badge, byline, empty, message, who, words } from "../parts.ts";
import type { PageView } from "../view.ts";

export const sharingView: PageView = async (_part, { overview: { shared, behind } }) => {
  if (!shared) return () => empty("Not shared", "This store is kept on this machine alone.");
  const kept = await read("unsent", {});
  return () =>
    h(
      "section.card.reading",
      {},
      h(
        ".case-head",
        {},
        h(
          "div",
          {},
          h("h2", {}, `Shared through ${visible(shared.where)}`),
          h("p", {}, behind ? message(behind) : "The last contact succeeded."),
          byline(`${count(kept.length, "write is", "writes are")} kept here, unsent`),
        ),
      ),
      kept.map(({ id, author, queued, lines }) =>
        h(
          ".entry",
          { "data-key": id },
          h(
            "div",
            {},
            lines.map((line) => words(line)),
            byline(
              h("code", {}, id),
              author && who(author),
              badge(queued ? "goes at the next contact" : "not sent by itself", "held"),
            ),
          ),
        ),
      ),
      kept.some(({ queued }) => !queued) &&
        h("p.aside", {}, message("To send or drop them: `handoff-steward resend`")),
    );
};
