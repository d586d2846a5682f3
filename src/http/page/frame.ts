/** What stands around every view: the goal, the tabs, and word of a lost connection. */
import { count, visible } from "../../text/text.ts";
import type { ApiError } from "./api.ts";
import { type Child, h } from "./dom.ts";
import { amount, byline, empty, when } from "./parts.ts";
import type { PageState } from "./view.ts";

const TABS = {
  escalations: "Escalations",
  document: "Document",
  review: "Review",
  timeline: "Timeline",
  tasks: "Tasks",
  handoffs: "Handoffs",
  messages: "Messages",
} as const;

export type Tab = keyof typeof TABS;

function tabs(counts: Partial<Record<Tab, number>>, current: Tab): Child {
  return (Object.keys(TABS) as Tab[]).map((tab) => {
    const number = counts[tab] ?? 0;
    return h(
      "a",
      { href: `#/${tab}`, "aria-current": tab === current && "page" },
      TABS[tab],
      number > 0 &&
        h(tab === "escalations" ? "span.count.urgent" : "span.count", {}, amount(number)),
    );
  });
}

export function frame(
  { overview, seen }: PageState,
  tab: Tab,
  view: Child,
  trouble?: ApiError,
): Child {
  const { goal, goal_id, version, updated_at, judge, counts, behind } = overview;
  const heading = h(
    ".heading",
    {},
    h("img", { src: "/http/page/icon.svg", alt: "", width: 36, height: 36 }),
    h(
      "div",
      {},
      h("h1", { dir: "auto" }, visible(goal)),
      byline(
        goal_id,
        `version ${amount(version)}`,
        ["changed ", when(updated_at)],
        `${judge} judge`,
      ),
    ),
    h(trouble ? "span.pulse.lost" : "span.pulse", {}, trouble ? "Offline" : "Live"),
  );
  const news =
    version > seen &&
    h(
      "a.news",
      { href: `#/timeline/${seen}..${version}` },
      `${count(version - seen, "change")} since your last visit`,
    );
  return [
    h(
      "header",
      {},
      h(
        ".column",
        {},
        heading,
        h(
          ".tabs",
          {},
          h("nav", { "aria-label": "Views" }, tabs({ ...counts, review: counts.findings }, tab)),
          news,
        ),
      ),
    ),
    (trouble || behind) &&
      h("p.trouble", { role: "alert" }, trouble ? `${trouble.message} ${trouble.hint}` : behind),
    h("main.column", { "data-key": tab }, view),
  ];
}

export function lockedOut(trouble?: ApiError): Child {
  const body =
    trouble?.code === "unauthorized"
      ? empty(
          "Open the link that the server printed",
          "The link carries this page's key, and each start of the server makes a new one.",
          "handoff-steward serve --open",
        )
      : trouble && empty(trouble.message, trouble.hint);
  return h("main.column", {}, body);
}
