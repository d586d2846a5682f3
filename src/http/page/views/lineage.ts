/** How an entry came to say what it says: each wording, who wrote it, and what replaced it. */
import { isTextSection, sectionOf, titleOf } from "../../../document/sections.ts";
import type { Reads } from "../../reads/index.ts";
import { act, actButton } from "../act.ts";
import { hrefOf } from "../address.ts";
import { read } from "../api.ts";
import { type Child, h } from "../dom.ts";
import { badge, byline, idTag, when, who, words } from "../parts.ts";
import type { PageState, PageView } from "../view.ts";
import { undoDeed } from "./entry-deeds.ts";
import { entryForm } from "./entry-form.ts";
import { doubts, entryActions, ownDetails } from "./entry-row.ts";

type Lineage = Reads["lineage"]["result"];
type Step = Lineage["steps"][number];

const DEEDS = {
  restored: "put back by ",
  cited: "evidence changed by ",
  confirmed: "confirmed by ",
};

function step(entry: Step, lineage: Lineage, shell: PageState): Child {
  const { id, status, reworded, version, retired_at, retired_by, superseded_by } = entry;
  const { deed, author_ref, ruled_by, retired_why } = entry;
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
    retired_why && h(".note", {}, words(`Removed because: ${retired_why}`)),
    words(entry.pieces),
    ownDetails(entry),
    live && lineage.live?.id === id && doubts(lineage.live),
    h(
      ".entry-foot",
      { "data-key": "foot" },
      byline(
        deed ? [DEEDS[deed.kind], who(deed.by)] : who(author_ref),
        when(entry.updated_at),
        deed && ["words by ", who(author_ref)],
        ruled_by && ruled_by !== author_ref && ["ruled by ", who(ruled_by)],
        h("a", { href: `#/timeline/${version}` }, `version ${version}`),
      ),
      live && entryActions(id, lineage.version, shell),
    ),
  );
}

function headNote({ status, steps }: Lineage): string {
  if (!status) return "nothing yet";
  const fate = status === "superseded" ? "replaced" : status;
  const order = steps.length > 1 && "newest first";
  return [fate !== "active" && fate, order].filter(Boolean).join(" · ") || "never changed";
}

export const lineageView: PageView = async (part = "", shell) => {
  const lineage = await read("lineage", { id: part });
  const { id, version, live: entry, removed_in, steps } = lineage;
  const section = sectionOf(id) ?? "goal";
  const isText = isTextSection(section);
  const correcting = isText ? `Edit the ${titleOf(section).toLowerCase()}` : `Correct ${id}`;
  return () =>
    h(
      ".stack.reading",
      {},
      h(
        "a",
        { href: hrefOf("document", isText ? "" : section) },
        `← ${isText ? "Document" : titleOf(section)}`,
      ),
      entryForm({ mode: "correct", title: correcting, target: id, entry, version }, shell),
      entryForm({ mode: "replace", title: `Replace ${id}`, target: id, entry, version }, shell),
      h(
        "section.card",
        {},
        h(
          "h2.card-title",
          {},
          `Lineage of ${id}`,
          h("span.note", {}, headNote(lineage)),
          removed_in !== undefined &&
            h(
              "span.title-action",
              {},
              actButton("Put it back", () => act(shell, undoDeed(id, removed_in))),
            ),
        ),
        steps.length > 0 &&
          h(
            "ol.lineage",
            {},
            steps.map((one) => step(one, lineage, shell)),
          ),
      ),
    );
};
