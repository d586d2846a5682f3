/** What differs between two versions, entry by entry. */
import type { MarkedEntry } from "../../reads/document.ts";
import type { Reads } from "../../reads/index.ts";
import { countParam, setParams } from "../address.ts";
import { read } from "../api.ts";
import { type Child, h } from "../dom.ts";
import { amount, details, idTag, moreButton, words } from "../parts.ts";

export type VersionDifference = Reads["changes"]["result"];

const PAGE = 200;

export function readDifference(
  from: string | number,
  to: string | number,
): Promise<VersionDifference> {
  return read("changes", { from, to, limit: countParam("changes", PAGE) });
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

export function differenceRows({ total, shown }: VersionDifference): Child {
  return [
    shown.map(({ before, after }) =>
      h(".change", {}, half(before, "before"), half(after, "after")),
    ),
    total > shown.length &&
      moreButton(`${amount(total - shown.length)} more are left out. Show more`, () =>
        setParams({ changes: shown.length + PAGE }),
      ),
  ];
}
