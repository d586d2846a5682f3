/** How an entry came to say what it says: each wording, who wrote it, and what replaced it. */
import { isTextSection, sectionOf, titleOf } from "../../../document/sections.ts";
import type { Reads } from "../../reads/index.ts";
import { read } from "../api.ts";
import { type Child, h } from "../dom.ts";
import { badge, byline, details, idTag, when, who, words } from "../parts.ts";
import type { PageView } from "../view.ts";

type Step = Reads["lineage"]["result"][number];

function step(entry: Step): Child {
  const { id, status, reworded, version, retired_at, retired_by, superseded_by, ruled_by } = entry;
  const live = status === "active" && !reworded;
  return h(
    live ? "li.current" : "li",
    { "data-key": `${id} ${version}` },
    h(
      ".row-head",
      {},
      idTag(id),
      live ? badge("live", "good") : badge(reworded ? "changed since" : status),
      retired_at &&
        byline(
          superseded_by && `by ${superseded_by}`,
          retired_by && who(retired_by),
          when(retired_at),
        ),
    ),
    words(entry.pieces),
    details(entry),
    byline(
      who(entry.author_ref),
      when(entry.updated_at),
      ruled_by && ["ruled by ", who(ruled_by)],
      h("a", { href: `#/timeline/${version}` }, `version ${version}`),
    ),
  );
}

export const lineageView: PageView = async (id = "") => {
  const steps = await read("lineage", { id });
  const section = sectionOf(steps[0]?.id ?? "") ?? "goal";
  return () =>
    h(
      ".stack.reading",
      {},
      h(
        "a",
        { href: `#/document/${isTextSection(section) ? "" : section}` },
        `← ${isTextSection(section) ? "Document" : titleOf(section)}`,
      ),
      h(
        "section.card",
        {},
        h(
          "h2.card-title",
          {},
          `Lineage of ${id}`,
          h("span.note", {}, steps.length > 1 ? "newest first" : "never changed"),
        ),
        h("ol.lineage", {}, steps.map(step)),
      ),
    );
};
