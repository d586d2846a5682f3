/** What has happened, and the difference that any version made. */

import type { Moment } from "../../../history/timeline.ts";
import { count, visible } from "../../../text/text.ts";
import type { EntryChange, MarkedEntry } from "../../reads/document.ts";
import type { Reads } from "../../reads/index.ts";
import { read } from "../api.ts";
import { type Child, h } from "../dom.ts";
import { amount, byline, details, idTag, moreButton, when, who, words } from "../parts.ts";
import type { PageView } from "../view.ts";

const PAGE = 60;
let limit = PAGE;

/** `part` is a version, or a span such as 3..17. */
export const timelineView: PageView = async (part, shell) => {
  const [first = "", last] = (part ?? String(shell.overview.version)).split("..");
  const [from, to] = last ? [first, last] : [Math.max(Number(first) - 1, 0) || 0, first];
  const [moments, difference] = await Promise.all([
    read("timeline", { limit }),
    read("changes", { from, to }),
  ]);
  const showMore = (): void => {
    limit += PAGE;
    shell.refresh();
  };
  const isShown = ({ version = -1 }: Moment): boolean =>
    version === difference.to.version ||
    (version > difference.from && version < difference.to.version);
  return () =>
    h(
      ".split.wide",
      {},
      h(
        "nav.list.timeline",
        { "aria-label": "Events" },
        moments.map((moment) => row(moment, isShown(moment))),
        moments.length === limit && moreButton("Show earlier", showMore),
      ),
      changesCard(difference, shell.overview.version),
    );
};

function row(
  { seq, kind, title, words, author, at, version, escalation, task }: Moment,
  shown: boolean,
): Child {
  const elsewhere = escalation ? `#/escalations/${escalation}` : task && `#/tasks/${task}`;
  const href = version === undefined ? elsewhere : `#/timeline/${version}`;
  return h(
    `${href ? "a" : "div"}.row.moment.${kind}`,
    { href, "data-key": seq, "aria-current": shown && "true" },
    h(
      ".row-head",
      {},
      h("strong", {}, title),
      version !== undefined && h("span.id", {}, `v${version}`),
    ),
    words && h("p.clamp", { dir: "auto" }, visible(words)),
    byline(who(author), when(at)),
  );
}

function half(entry: MarkedEntry | undefined, kind: "before" | "after"): Child {
  return (
    entry &&
    h(
      `.entry.${kind}`,
      {},
      h("span.sign", { role: "img", "aria-label": kind }, kind === "before" ? "−" : "+"),
      idTag(entry.id),
      h("div", {}, words(entry.pieces), details(entry)),
    )
  );
}

function change({ before, after }: EntryChange): Child {
  return h(".change", {}, half(before, "before"), half(after, "after"));
}

function changesCard(
  { from, to, total, shown }: Reads["changes"]["result"],
  latest: number,
): Child {
  const onsubmit = (event: SubmitEvent): void => {
    event.preventDefault();
    const form = new FormData(event.target as HTMLFormElement);
    location.hash = `#/timeline/${form.get("from")}..${form.get("to")}`;
  };
  const field = (name: string, value: number): Child =>
    h("input", {
      name,
      value,
      type: "number",
      min: 0,
      max: latest,
      required: true,
      "aria-label": `${name} version`,
      "data-key": `${name} ${value}`,
    });
  const single = to.version - from === 1 || to.version === 0;
  return h(
    "section.card.detail.changes",
    {},
    h(
      ".case-head",
      {},
      h(
        "div",
        {},
        h("h2", {}, single ? `Version ${to.version}` : `Version ${from} to ${to.version}`),
        byline(
          single ? who(to.updated_by) : count(total, "difference"),
          when(to.updated_at),
          h("code", {}, to.doc_hash.slice(0, 8)),
        ),
      ),
      h(
        "form",
        { onsubmit },
        field("from", from),
        "to",
        field("to", to.version),
        h("button", {}, "Compare"),
      ),
    ),
    shown.map(change),
    total === 0 &&
      h(
        "p.aside",
        {},
        to.version === 0
          ? "The document began with its goal alone."
          : "The two versions say the same.",
      ),
    total > shown.length &&
      h(
        "p.aside",
        {},
        `${amount(total - shown.length)} more are left out. See them all with `,
        h("code", {}, `handoff-steward diff ${from} ${to.version}`),
      ),
  );
}
