/** The open handoffs, each with the prompt that starts its receiver. */
import { visible } from "../../../text/text.ts";
import type { Reads } from "../../reads/index.ts";
import { read } from "../api.ts";
import { type Child, h } from "../dom.ts";
import {
  amount,
  announce,
  badge,
  byline,
  codes,
  empty,
  facts,
  moreButton,
  when,
  who,
} from "../parts.ts";
import type { PageState, PageView } from "../view.ts";

type Open = Reads["handoffs"]["result"][number];

const PAGE = 20;
const MOST_FILES = 12;
let limit = PAGE;
const unfolded = new Set<string>();

export const handoffsView: PageView = async (_, shell) => {
  const handoffs = await read("handoffs", { limit });
  const showMore = (): void => {
    limit += PAGE;
    shell.refresh();
  };
  return () =>
    handoffs.length > 0
      ? h(
          ".stack.reading",
          {},
          handoffs.map((handoff) => card(handoff, shell)),
          shell.overview.counts.handoffs > limit && moreButton("Show older", showMore),
        )
      : empty(
          "No handoff is open",
          "When an agent hands its work on, the prompt for the next one waits here to be copied.",
          'handoff-steward handoff create --next "…" --check "npm test"',
        );
};

function card(handoff: Open, shell: PageState): Child {
  const { id, status, sender, receiver, created_at, next_action, writable, check, prompt } =
    handoff;
  const toggle = (): void => {
    if (!unfolded.delete(id)) unfolded.add(id);
    shell.repaint();
  };
  const copy = (): Promise<void> =>
    navigator.clipboard.writeText(prompt).then(
      () => announce(`The prompt of ${id} is copied. Paste it into the receiver's first message.`),
      () => announce("The browser refused to copy. Show the prompt, and select it.", "bad"),
    );
  const moreFiles =
    writable.length > MOST_FILES && `and ${amount(writable.length - MOST_FILES)} more`;
  return h(
    "section.card.sheet",
    { "data-key": id },
    h(
      ".row-head",
      {},
      h("span.id", {}, id),
      status === "accepted" ? badge("accepted", "good") : badge("waits for a receiver", "held"),
      byline([who(sender), receiver && [" → ", who(receiver)]], when(created_at)),
    ),
    h("h2", { dir: "auto" }, visible(next_action ?? "No next action was recorded")),
    facts([
      ["Terms", `${handoff.handoff_scope}, ${handoff.receiver_task}`.replaceAll(/[-_]/g, " ")],
      ["Files", writable.length > 0 && [codes(writable.slice(0, MOST_FILES)), moreFiles]],
      ["Check", check && codes([check])],
    ]),
    h(
      ".buttons",
      {},
      h("button.primary", { type: "button", onclick: copy }, "Copy the prompt"),
      h(
        "button",
        { type: "button", "aria-expanded": String(unfolded.has(id)), onclick: toggle },
        unfolded.has(id) ? "Hide it" : "Show it",
      ),
    ),
    unfolded.has(id) && h("pre", {}, prompt),
  );
}
