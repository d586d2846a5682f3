/**
 * The live document: the newest of each section, one section at length, a search, or one entry's
 * lineage.
 */
import {
  isTextSection,
  LISTS,
  type ListSection,
  SECTIONS,
  type Section,
  sectionOf,
  titleOf,
} from "../../../document/sections.ts";
import type { Reads } from "../../reads/index.ts";
import { countParam, hrefOf, param, setParams } from "../address.ts";
import { read } from "../api.ts";
import { type Child, h } from "../dom.ts";
import { amount, empty, moreButton } from "../parts.ts";
import type { PageState, PageView } from "../view.ts";
import { entryForm, formLink } from "./entry-form.ts";
import { entryRow } from "./entry-row.ts";
import { lineageView } from "./lineage.ts";
import { searchBox, searchResults } from "./search.ts";

const GLIMPSE = 8;
const PAGE = 100;

type PageOutline = Reads["outline"]["result"];

export const documentView: PageView = async (part, shell) => {
  const section = LISTS.find((list) => list === part);
  if (part && !section) return lineageView(part, shell);
  const sought = param("q")?.trim();
  const limit = section ? countParam("limit", PAGE) : GLIMPSE;
  const outline = await read("outline", { section, limit: sought ? 1 : limit });
  const results = sought ? await searchResults(sought, section, shell) : undefined;
  const adding = (target: ListSection): Child =>
    entryForm(
      { mode: "add", target, title: `Add to ${titleOf(target)}`, version: outline.version },
      shell,
    );
  const body = (): Child => {
    if (results) return results();
    if (section) return block(section, outline, shell, limit);
    const filled = SECTIONS.filter((name) => isTextSection(name) || outline.counts[name] > 0);
    return [
      filled.map((name) => block(name, outline, shell)),
      shell.overview.counts.document === 0 &&
        empty(
          "No entries yet",
          [
            "Entries appear here as agents propose them. ",
            formLink(shell, "add", "decisions", "Add a decision"),
            " yourself, or in a terminal:",
          ],
          'handoff-steward add decisions "…"',
        ),
    ];
  };
  return () =>
    h(
      ".split.narrow",
      {},
      contents(outline.counts, section),
      h(".stack", {}, section && adding(section), body()),
    );
};

/** Choosing a section keeps the search, and narrows it. */
function contents(counts: PageOutline["counts"], current: ListSection | undefined): Child {
  const link = (label: string, section?: ListSection): Child =>
    h(
      "a",
      {
        href: hrefOf("document", section, { q: param("q") }),
        "aria-current": section === current && "true",
      },
      label,
      section && h("span.count", {}, amount(counts[section])),
    );
  return h(
    "nav.contents",
    { "aria-label": "Sections" },
    searchBox(),
    link("Everything"),
    LISTS.map((section) => link(titleOf(section), section)),
  );
}

/** With a `limit`, the section is shown alone. */
function block(section: Section, outline: PageOutline, shell: PageState, limit?: number): Child {
  const entries = outline.entries.filter(({ id }) => sectionOf(id) === section);
  const total = isTextSection(section) ? entries.length : outline.counts[section];
  const start = isTextSection(section)
    ? total === 0 && formLink(shell, "correct", section, "Write it")
    : formLink(shell, "add", section, "Add");
  return h(
    "section.card",
    { "data-key": section },
    h(
      "h2.card-title",
      {},
      titleOf(section),
      total !== 1 && h("span.note", {}, total ? `${amount(total)}, newest first` : "nothing yet"),
      start && h("span.title-action", {}, start),
    ),
    entries.map((entry) => entryRow(entry, outline.version, shell)),
    total > entries.length &&
      (limit
        ? moreButton(`Show older (${amount(total - entries.length)} more)`, () =>
            setParams({ limit: limit + PAGE }),
          )
        : h("a.more", { href: hrefOf("document", section) }, `See all ${amount(total)}`)),
  );
}
