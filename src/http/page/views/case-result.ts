/** What a choice would do to the document. Apart from case.ts, which imports the buttons. */
import type { Content } from "../../../document/entry.ts";
import type { ChoiceResult } from "../../../gate/rulings/case-result.ts";
import type { Piece } from "../../../text/word-marks.ts";
import { type Child, h } from "../dom.ts";
import { amount, details, words } from "../parts.ts";

/** The entries themselves stand above, in the case's sides. */
const MOST_LISTED = 5;

function effect(kind: string, label: string, text: string | Piece[], more?: Content): Child {
  return h(`li.${kind}`, {}, h("b", {}, label), h("div", {}, words(text), more && details(more)));
}

function listed(kind: string, verb: string, entries: ChoiceResult["keeps"]): Child {
  const more = entries.length - MOST_LISTED;
  return [
    entries.slice(0, MOST_LISTED).map(({ id, text }) => effect(kind, `${verb} ${id}`, text)),
    more > 0 && effect(kind, verb, `${amount(more)} more`),
  ];
}

export function choiceResult({ gains, changes, loses, keeps }: ChoiceResult): HTMLElement {
  return h(
    "ul.result",
    {},
    gains.length + changes.length + loses.length === 0 &&
      h("li.same", {}, "The document stays as it is."),
    gains.map((entry) => effect("gains", `Adds to ${entry.section}`, entry.text, entry)),
    changes.map((entry) => [
      effect("changes", `${entry.id} becomes`, entry.pieces, entry),
      entry.lost_lines.length > 0 && effect("loses", "No longer says", entry.lost_lines.join("\n")),
    ]),
    listed("loses", "Drops", loses),
    listed("keeps", "Keeps", keeps),
  );
}
