/**
 * The live document: the newest of each section, one section at length, a search, or one entry's
 * lineage.
 */
import type { Entry } from "../../../document/entry.ts";
import {
  isTextSection,
  LISTS,
  type ListSection,
  SECTIONS,
  type Section,
  sectionOf,
  titleOf,
} from "../../../document/sections.ts";
import { read } from "../api.ts";
import { type Child, h } from "../dom.ts";
import {
  amount,
  badge,
  byline,
  details,
  empty,
  idTag,
  moreButton,
  when,
  who,
  words,
} from "../parts.ts";
import type { PageState, PageView } from "../view.ts";
import { lineageView } from "./lineage.ts";

const GLIMPSE = 8;
const PAGE = 100;

let search = "";
let longer: { section?: string; limit: number } = { limit: PAGE };

export const documentView: PageView = async (part, shell) => {
  const section = LISTS.find((list) => list === part);
  if (part && !section) return lineageView(part, shell);
  if (longer.section !== section) longer = { section, limit: PAGE };
  const sought = search.trim() || undefined;
  const { counts, entries } = await read("outline", {
    section,
    search: sought,
    limit: section || sought ? longer.limit : GLIMPSE,
  });
  const bySection = Map.groupBy(entries, ({ id }) => sectionOf(id));
  const body = (): Child => {
    if (sought) return found(entries, shell);
    if (section && entries.length === 0) return nothingIn(section);
    return [
      SECTIONS.map((name) =>
        block(
          name,
          bySection.get(name) ?? [],
          isTextSection(name) ? 1 : counts[name],
          section === name,
          shell,
        ),
      ),
      shell.overview.counts.document === 0 && nothingIn("decisions", "No entries yet"),
    ];
  };
  return () =>
    h(
      ".split.narrow",
      {},
      contents(counts, sought ? "search" : section, shell),
      h(".stack", {}, body()),
    );
};

function contents(
  counts: Record<ListSection, number>,
  current: string | undefined,
  shell: PageState,
): Child {
  const oninput = ({ target }: Event): void => {
    search = (target as HTMLInputElement).value;
    shell.refresh();
  };
  const onclick = (): void => {
    search = "";
    (document.getElementById("search") as HTMLInputElement).value = "";
    shell.refresh();
  };
  const link = (label: string, section?: ListSection): Child =>
    h(
      "a",
      {
        href: `#/document/${section ?? ""}`,
        "aria-current": section === current && "true",
        onclick,
      },
      label,
      section && h("span.count", {}, amount(counts[section])),
    );
  return h(
    "nav.contents",
    { "aria-label": "Sections" },
    h("input", {
      id: "search",
      type: "search",
      placeholder: "Search  /",
      "aria-label": "Search",
      "data-hotkey": "/",
      value: search,
      oninput,
    }),
    link("Everything"),
    LISTS.map((section) => link(titleOf(section), section)),
  );
}

function entryRow(entry: Entry, { seen }: PageState): Child {
  const { id, text, author_ref, updated_at, version, ruled_by, supersedes = [] } = entry;
  return h(
    ".entry",
    { "data-key": id },
    !isTextSection(id) && idTag(id),
    h(
      "div",
      {},
      words(text),
      details(entry),
      byline(
        version > seen && badge("new", "live"),
        who(author_ref),
        when(updated_at),
        entry.challenged_by?.map((held) =>
          h("a", { href: `#/escalations/${held}` }, `challenged by ${held}`),
        ),
        ruled_by && ["ruled by ", who(ruled_by)],
        supersedes.length > 0 &&
          h("a", { href: `#/document/${id}` }, `supersedes ${supersedes.join(", ")}`),
        isTextSection(id) && h("a", { href: `#/document/${id}` }, "history"),
      ),
    ),
  );
}

function block(
  section: Section,
  entries: readonly Entry[],
  total: number,
  alone: boolean,
  shell: PageState,
): Child {
  const showMore = (): void => {
    longer.limit += PAGE;
    shell.refresh();
  };
  return (
    entries.length > 0 &&
    h(
      "section.card",
      { "data-key": section },
      h(
        "h2.card-title",
        {},
        titleOf(section),
        total > 1 && h("span.note", {}, `${amount(total)}, newest first`),
      ),
      entries.map((entry) => entryRow(entry, shell)),
      total > entries.length &&
        (alone
          ? moreButton(`Show older (${amount(total - entries.length)} more)`, showMore)
          : h("a.more", { href: `#/document/${section}` }, `See all ${amount(total)}`)),
    )
  );
}

function found(entries: readonly Entry[], shell: PageState): Child {
  if (entries.length === 0)
    return empty(
      "Nothing found",
      "The search matches whole words and their stems, in live entries.",
    );
  return h(
    "section.card",
    {},
    h("h2.card-title", {}, "Found", h("span.note", {}, "nearest first")),
    entries.map((entry) => entryRow(entry, shell)),
  );
}

function nothingIn(section: ListSection, title = `Nothing in ${titleOf(section)}`): Child {
  return empty(
    title,
    "Entries appear here as agents propose them. You can add one too:",
    `handoff-steward add ${section} "…"`,
  );
}
