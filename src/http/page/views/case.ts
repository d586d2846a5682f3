/** One escalation: both sides next to each other, and what the judge made of them. */

import type { Gauge } from "../../../gate/rulings/case-gauges.ts";
import type { Side } from "../../../gate/rulings/case-sides.ts";
import type { EscalationBrief } from "../../../gate/rulings/escalation-brief.ts";
import { visible } from "../../../text/text.ts";
import { type Child, h } from "../dom.ts";
import {
  badge,
  byline,
  details,
  idTag,
  message,
  when,
  who,
  withLocalTimes,
  words,
} from "../parts.ts";
import type { PageState, ShownCase } from "../view.ts";
import { reopenButton, rulingBar } from "./ruling.ts";

function side(entry: Side, kind: "standing" | "challenger" | "enacted"): Child {
  const { id, role, pieces, author_ref, updated_at, ruled_by, since } = entry;
  return h(
    `section.side.${kind}`,
    {},
    h("h3", {}, role, idTag(id)),
    pieces.length > 0 && words(pieces),
    details(entry),
    since && h("p.since", {}, since),
    byline(
      who(author_ref),
      updated_at && when(updated_at),
      ruled_by && ["ruled by ", who(ruled_by)],
    ),
  );
}

/** Where to learn more: on the page if it can show it, and otherwise in a terminal. */
function pointer({ brief: { reason, subject, ruling }, advice }: ShownCase): Child {
  if (reason === "task_failed" && subject) return byline(["See why in ", idTag(subject)]);
  return !ruling && advice && byline(message(advice));
}

function gauge({ label, share, note }: Gauge): Child {
  return h(
    ".gauge",
    {},
    h("span", {}, label),
    h("progress", { max: 1, value: share, "aria-label": label }),
    h("b", {}, `${Math.round(share * 100)}%`),
    h("span.note", {}, note && visible(note)),
  );
}

function judgement({ gauges, brief: { gate } }: ShownCase): Child {
  const judge = gate?.model ?? gate?.judge;
  const coverage =
    gate && gate.checked > 0 && `compared with ${gate.checked} of ${gate.candidates} entries`;
  return (
    gauges.length > 0 &&
    h(
      "section.judgement",
      {},
      h(".row-head", {}, h("h3.label", {}, "The judge's view"), byline(judge, coverage)),
      gauges.map(gauge),
    )
  );
}

const VIA = {
  page: "on the page",
  terminal: "in a terminal",
  script: "by a script",
  agent: "from an agent's shell",
  client: "in a form of the agent's window",
};

function outcome(
  chosen: ShownCase,
  { outcome, by, via, at, entry, unchecked }: NonNullable<EscalationBrief["ruling"]>,
  next: string | undefined,
  shell: PageState,
): Child {
  return h(
    "footer.outcome",
    {},
    h("strong", {}, `Settled: ${outcome === "coexist" ? "both stand" : outcome}`),
    chosen.brief.rolled_back_in !== undefined && badge("since rolled back", "held"),
    byline(
      by && who(by),
      via && VIA[via],
      when(at),
      entry && idTag(entry),
      unchecked && "unchecked by the judge",
    ),
    by && reopenButton(chosen, shell),
    h("a.button", { href: `#/escalations/${next ?? ""}` }, next ? "Next" : "Done"),
  );
}

export function caseCard(chosen: ShownCase, open: readonly string[], shell: PageState): Child {
  const { brief, reason, detail, standing, challenger } = chosen;
  const numberOf = (id: string): number => Number(id.slice(2));
  const others = open.filter((id) => id !== brief.id);
  const next = others.find((id) => numberOf(id) > numberOf(brief.id)) ?? others[0];
  const previous = others.findLast((id) => numberOf(id) < numberOf(brief.id)) ?? others.at(-1);
  const step = (id: string | undefined, label: string, keys: string, arrow: string): Child =>
    id &&
    h(
      "a.step",
      { href: `#/escalations/${id}`, "data-hotkey": keys, "aria-label": label, title: label },
      arrow,
    );
  return h(
    "article.card.detail.case",
    { "data-key": brief.id, tabindex: -1, "aria-label": `Case ${brief.id}: ${reason}` },
    h(
      ".case-head",
      {},
      h(
        "div",
        {},
        h(
          ".row-head",
          {},
          h("span.id", {}, brief.id),
          badge(reason, brief.ruling ? "plain" : "held"),
          byline(["held ", when(brief.opened_at)]),
        ),
        h("h2", {}, withLocalTimes(chosen.headline)),
        detail && h("p.words", { dir: "auto" }, withLocalTimes(detail)),
        pointer(chosen),
      ),
      h(
        ".steps",
        {},
        step(previous, "Previous", "arrowleft", "←"),
        step(next, "Skip to the next", "arrowright s", "→"),
      ),
    ),
    h(
      ".sides",
      {},
      standing.length > 0 &&
        h(
          "div",
          {},
          standing.map((entry) => side(entry, "standing")),
        ),
      challenger && h("div", {}, side(challenger, "challenger")),
    ),
    chosen.enacted && h(".sides", {}, h("div", {}, side(chosen.enacted, "enacted"))),
    chosen.left && h("p.left", {}, chosen.left),
    judgement(chosen),
    brief.ruling ? outcome(chosen, brief.ruling, next, shell) : rulingBar(chosen, next, shell),
  );
}
