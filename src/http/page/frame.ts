/** What stands around every view: the goal, the tabs, and word of a lost connection. */
import { count, visible } from "../../text/text.ts";
import type { ApiError } from "./api.ts";
import { type Child, h } from "./dom.ts";
import { amount, byline, empty, when } from "./parts.ts";
import type { Overview, PageState } from "./view.ts";

const TABS = {
  escalations: "Escalations",
  document: "Document",
  review: "Review",
  timeline: "Timeline",
  tasks: "Tasks",
  handoffs: "Handoffs",
  messages: "Messages",
} as const;

/** The last two are reached from the head of the page, and have no tab. */
export type Tab = keyof typeof TABS | "news" | "sharing";

function tabs(counts: Partial<Record<Tab, number>>, current: Tab): Child {
  return (Object.keys(TABS) as (keyof typeof TABS)[]).map((tab) => {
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

function sharingBand({ shared, behind }: Overview): Child {
  const sentences = [
    behind && "The shared log could not be read, so this page may be behind. ",
    shared?.unsent && `${count(shared.unsent, "write is", "writes are")} kept here, unsent. `,
  ].filter(Boolean);
  return (
    sentences.length > 0 &&
    h("p.trouble.held", { role: "alert" }, sentences, h("a", { href: "#/sharing" }, "Details"))
  );
}

export function frame(
  { overview, unseen }: PageState,
  tab: Tab,
  view: Child,
  trouble?: ApiError,
): Child {
  const { goal, goal_id, version, updated_at, judge, counts, shared } = overview;
  const state = trouble ? "Offline" : overview.behind ? "May be behind" : "Live";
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
        shared && h("a", { href: "#/sharing" }, `shared through ${visible(shared.where)}`),
      ),
    ),
    h(state === "Live" ? "span.pulse" : "span.pulse.lost", {}, state),
  );
  const news =
    unseen > 0 &&
    h("a.news", { href: "#/news" }, `${count(unseen, "change")} since your last visit`);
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
    trouble
      ? h("p.trouble", { role: "alert" }, `${trouble.message} ${trouble.hint}`)
      : sharingBand(overview),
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
