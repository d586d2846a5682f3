/** What waits for a person: the queue, and one escalation in full. */
import { count, visible } from "../../../text/text.ts";
import type { Reads } from "../../reads/index.ts";
import { read } from "../api.ts";
import { type Child, h } from "../dom.ts";
import { amount, badge, byline, empty, idTag, moreButton, when, who } from "../parts.ts";
import type { PageState, PageView } from "../view.ts";
import { caseCard } from "./case.ts";

type EscalationList = Reads["docket"]["result"];

const ROWS = 50;
let limit = ROWS;

export const escalationsView: PageView = async (id, shell) => {
  const address = location.hash;
  const list = await read("docket", { id, limit });
  const { chosen, open } = list;
  // The address names what is shown, so that nobody else's ruling slides another escalation under
  // the reader's finger.
  if (chosen && !id && location.hash === address)
    history.replaceState(null, "", `#/escalations/${chosen.brief.id}`);
  return () => [
    chosen ? h(".split", {}, queue(list, shell), caseCard(chosen, open, shell)) : allClear(),
    agentRulings(shell.overview.ruled_by_agents),
  ];
};

function queue({ rows, open, chosen }: EscalationList, shell: PageState): Child {
  const items = rows.map(({ id, reason, headline, opened_at, opened_by }) =>
    h(
      "a.row",
      {
        href: `#/escalations/${id}`,
        "data-key": id,
        "aria-current": id === chosen?.brief.id && "true",
      },
      h(".row-head", {}, h("span.id", {}, id), badge(reason, "held")),
      h("p.clamp", { dir: "auto" }, visible(headline)),
      byline(who(opened_by), when(opened_at)),
    ),
  );
  const showMore = (): void => {
    limit += ROWS;
    shell.refresh();
  };
  return h(
    "nav.list.queue",
    { "aria-label": "Open escalations" },
    h(
      "h2.label",
      {},
      open.length > 0 ? `${count(open.length, "waits", "wait")} for you` : "Nothing waits for you",
    ),
    items,
    open.length > rows.length && moreButton(`Show more of ${amount(open.length)}`, showMore),
  );
}

function allClear(): Child {
  return empty("Nothing waits for you", [
    "When a proposal contradicts the document, or the judge is unsure, it is held here until " +
      "you rule. Meanwhile, see ",
    h("a", { href: "#/timeline" }, "what has happened"),
    " or read ",
    h("a", { href: "#/document" }, "the document"),
    ".",
  ]);
}

function agentRulings(ids: readonly string[]): Child {
  return (
    ids.length > 0 &&
    h("p.aside", {}, "Ruled from an agent's shell, so worth a look: ", ids.map(idTag))
  );
}
