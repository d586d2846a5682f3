/** What has happened since the last visit, most urgent first. */
import type { NewsRank } from "../../../history/urgency.ts";
import { count } from "../../../text/text.ts";
import { countParam, setParams } from "../address.ts";
import { read } from "../api.ts";
import { type Child, h } from "../dom.ts";
import { amount, byline, empty, moreButton } from "../parts.ts";
import type { PageView } from "../view.ts";
import { dismiss, visitMark } from "../visit.ts";
import { momentRow } from "./moment.ts";

const PAGE = 50;

const HEADINGS: Record<NewsRank, string> = {
  alarm: "Worth a look first",
  failure: "Worth a look first",
  waiting: "Cases, messages and rollbacks",
  decided: "Decided",
  work: "Work",
  record: "For the record",
};

export const newsView: PageView = async (_part, shell) => {
  const { overview } = shell;
  const limit = countParam("shown", PAGE);
  const { total, floor, version, moments } = await read("news", { ...visitMark(overview), limit });
  const left = total - moments.length;
  const seqs = moments.map(({ seq }) => seq);
  const dismissShown = ({ detail }: MouseEvent): void => {
    // The second click of a double click would drop the next screenful, unread.
    if (detail > 1) return;
    dismiss(overview, floor, seqs);
    setParams({ shown: undefined });
  };
  const head = (): Child =>
    h(
      ".case-head",
      {},
      h(
        "div",
        {},
        h("h2", {}, "Since your last visit"),
        byline(
          count(total, "change"),
          overview.version > version &&
            h("a", { href: `#/timeline/${version}..${overview.version}` }, "Compare the document"),
        ),
      ),
      h(
        "button",
        { type: "button", onclick: dismissShown },
        left > 0 ? `Dismiss these ${amount(moments.length)}` : "Dismiss",
      ),
    );
  const groups = [...Map.groupBy(moments, ({ rank }) => HEADINGS[rank])];
  return () =>
    total === 0
      ? empty("Nothing new", ["It is all in ", h("a", { href: "#/timeline" }, "the timeline"), "."])
      : h(
          "section.card.reading.unseen",
          {},
          head(),
          groups.map(([heading, rows]) =>
            h(
              "section",
              { "aria-label": heading, "data-key": heading },
              h("h3.label", {}, heading),
              rows.map((moment) => momentRow(moment)),
            ),
          ),
          left > 0 &&
            moreButton(`Show more: ${amount(left)} left out, none more urgent`, () =>
              setParams({ shown: limit + PAGE * 4 }),
            ),
        );
};
