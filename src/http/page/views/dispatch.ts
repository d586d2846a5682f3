/** What a dispatch asked for, and what came back. */

import type { ClaimedWrite } from "../../../team/dispatches/fold.ts";
import { visible } from "../../../text/text.ts";
import type { ShownDispatch } from "../../reads/tasks.ts";
import { type Child, h } from "../dom.ts";
import { badge, byline, codes, facts, idTag, when, who, words } from "../parts.ts";

const FAULTS: Record<string, string> = {
  absent: "not found",
  changed: "changed",
  unreadable: "unreadable",
};

export function packetSheet(dispatch: ShownDispatch): Child {
  return h(
    "section.card.sheet",
    { "data-key": "packet", "aria-label": "Dispatch" },
    h("h2.label", {}, "What was asked"),
    facts([
      ["From", who(dispatch.dispatcher)],
      ["Part of", dispatch.parent && idTag(dispatch.parent)],
      ["Context", words(dispatch.context)],
      ["Task", words(dispatch.task)],
      ["Limits", words(dispatch.boundaries)],
      ["Format", words(dispatch.return_format)],
      ["Must write", dispatch.persist.join(", ")],
    ]),
  );
}

function readBackBadge({ problems, outcome, receipt }: ShownDispatch): Child {
  if (outcome === "abandoned") return badge("abandoned, not read back");
  if (receipt?.outcome === "failed") return badge("✕ returned as failed", "bad");
  if (problems?.length) return badge("✕ does not hold up", "bad");
  if (receipt?.writes.length === 0) return badge("claims no writes");
  return badge(outcome ? "✓ writes found at its closing" : "✓ writes found", "good");
}

function claimed(write: ClaimedWrite, { problems }: ShownDispatch): Child {
  if ("entry" in write) return idTag(write.entry);
  const problem = problems?.find(({ path }) => path === write.path);
  const fault = problem && badge(`✕ ${FAULTS[problem.code] ?? "does not count"}`, "bad");
  return h("span", {}, codes([write.path]), fault && [" ", fault]);
}

export function receiptSheet(dispatch: ShownDispatch): Child {
  const { receipt, result, remarks, problems, state } = dispatch;
  return (
    receipt &&
    h(
      "section.card.sheet",
      { "data-key": "receipt", "aria-label": "Receipt" },
      h(".row-head", {}, h("h2.label", {}, "What came back"), readBackBadge(dispatch)),
      result && words(result),
      facts([
        ["Receipt", codes([receipt.id])],
        ["Writes", receipt.writes.map((write) => claimed(write, dispatch))],
        ["Problems", problems?.map(({ message }) => h("p.stuck.whole", {}, visible(message)))],
        ["Remarks", remarks && words(remarks)],
      ]),
      byline(
        ["returned by ", who(receipt.author_ref), " ", when(receipt.at)],
        state === "returned" && ["waits for ", who(dispatch.dispatcher), " to close it"],
      ),
    )
  );
}
