/** The document's search box, and what it finds. */
import { type ListSection, titleOf } from "../../../document/sections.ts";
import type { Reads } from "../../reads/index.ts";
import { countParam, hrefOf, param, setParams } from "../address.ts";
import { read } from "../api.ts";
import { type Child, h } from "../dom.ts";
import {
  amount,
  asApiError,
  badge,
  byline,
  empty,
  idTag,
  moreButton,
  who,
  words,
} from "../parts.ts";
import type { PageState } from "../view.ts";
import { entryRow } from "./entry-row.ts";

const PAGE = 50;
/** The search stands in the address, and only its first words count. */
const MOST_CHARACTERS = 500;

type Hit = Reads["found"]["result"]["hits"][number];

export function searchBox(): Child {
  const text = param("q") ?? "";
  return [
    h("input", {
      id: "search",
      type: "search",
      placeholder: "Search  /",
      "aria-label": "Search",
      "data-hotkey": "/",
      "data-bound": true,
      maxlength: MOST_CHARACTERS,
      value: text,
      oninput: ({ target }: Event) =>
        setParams({ q: (target as HTMLInputElement).value, limit: undefined }),
    }),
    text.length >= MOST_CHARACTERS &&
      h("p.note", {}, `A search takes at most ${MOST_CHARACTERS} characters.`),
  ];
}

/** A task, a message, a journal line, or an entry that is no longer live. */
function otherRow({ id, text, section, author_ref, status, superseded_by, match }: Hit): Child {
  return h(
    ".entry",
    { "data-key": id },
    idTag(id),
    h(
      "div",
      {},
      words(text),
      match && h(".note", {}, words(match)),
      byline(
        badge(status ?? section),
        superseded_by && ["now ", idTag(superseded_by)],
        who(author_ref),
      ),
    ),
  );
}

/** A search that fails says so in place of its results, so that the box stays. */
export async function searchResults(
  text: string,
  section: ListSection | undefined,
  shell: PageState,
): Promise<() => Child> {
  const limit = countParam("limit", PAGE);
  const found = await read("found", { text: text.slice(0, MOST_CHARACTERS), section, limit }).catch(
    asApiError,
  );
  if (found instanceof Error) return () => empty("That cannot be searched for", found.message);
  const { hits, more, version } = found;
  const where = section ? ` in ${titleOf(section)}` : "";
  const widen =
    section && h("a", { href: hrefOf("document", "", { q: text }) }, "Search everything");
  if (hits.length === 0)
    return () =>
      empty(`Nothing found${where}`, ["The search matches ids, words and their stems. ", widen]);
  return () =>
    h(
      "section.card",
      { "data-key": "found" },
      h(
        "h2.card-title",
        {},
        `Found${where}`,
        h("span.note", {}, `${more ? "the first " : ""}${amount(hits.length)}, best first`),
        widen && h("span.title-action", {}, widen),
      ),
      hits.map((hit) => (hit.entry ? entryRow(hit.entry, version, shell) : otherRow(hit))),
      more && moreButton("Show more", () => setParams({ limit: limit + PAGE })),
    );
}
