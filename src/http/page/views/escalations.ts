/** What waits for a person: the queue, and one escalation in full. */
import { count, visible } from "../../../text/text.ts";
import type { Reads } from "../../reads/index.ts";
import { countParam, currentParams, hrefOf, setParams } from "../address.ts";
import { read } from "../api.ts";
import { type Child, h } from "../dom.ts";
import { amount, badge, byline, empty, idTag, moreButton, when, who } from "../parts.ts";
import type { PageView } from "../view.ts";
import { keepCaret, strandedDrafts } from "./amendment-drafts.ts";
import { attend, changeWarning } from "./attention.ts";
import { caseCard } from "./case.ts";

type EscalationList = Reads["docket"]["result"];

const ROWS = 50;

export const escalationsView: PageView = async (id, shell) => {
  const address = location.hash;
  const limit = countParam("rows", ROWS);
  let list = await read("docket", { id, limit });
  // The queue reaches as far as the case on screen, however the person came to it.
  const needed = list.open.indexOf(id ?? "") + 1;
  if (needed > limit) list = await read("docket", { id, limit: Math.ceil(needed / ROWS) * ROWS });
  const { chosen, open } = list;
  // The address names what is shown, so that nobody else's ruling slides another escalation under
  // the reader's finger.
  if (chosen && id !== chosen.brief.id && location.hash === address)
    history.replaceState(null, "", hrefOf("escalations", chosen.brief.id, currentParams()));
  return () => {
    keepCaret();
    attend(chosen, shell);
    return [
      chosen && changeWarning(chosen),
      strandedDrafts((id) => id === chosen?.brief.id && !open.includes(id), shell),
      chosen
        ? h(".split", { "data-key": "docket" }, queue(list), caseCard(chosen, open, shell))
        : allClear(),
      strandedDrafts((id) => id !== chosen?.brief.id && !open.includes(id), shell),
      agentRulings(shell.overview.ruled_by_agents),
    ];
  };
};

function queue({ rows, open, chosen }: EscalationList): Child {
  const items = rows.map(({ id, reason, headline, opened_at, opened_by }) =>
    h(
      "a.row",
      {
        href: hrefOf("escalations", id, currentParams()),
        "data-key": id,
        "aria-current": id === chosen?.brief.id && "true",
      },
      h(".row-head", {}, h("span.id", {}, id), badge(reason, "held")),
      h("p.clamp", { dir: "auto" }, visible(headline)),
      byline(who(opened_by), when(opened_at)),
    ),
  );
  const showMore = (): void => setParams({ rows: rows.length + ROWS });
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
