/** The handoffs: the open ones with the prompt that starts their receiver, and one in full. */
import type { Proof } from "../../../evidence/proof.ts";
import type { HandoffSummary } from "../../../handoff/fold.ts";
import type { PackageItem } from "../../../handoff/record.ts";
import { visible } from "../../../text/text.ts";
import type { Reads } from "../../reads/index.ts";
import { countParam, hrefOf, param, setParams } from "../address.ts";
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
  idTag,
  moreButton,
  when,
  who,
  words,
} from "../parts.ts";
import type { PageView } from "../view.ts";

type HandoffCard = Reads["handoffs"]["result"]["open"][number];

const PAGE = 20;
const MOST_FILES = 12;
const NO_ACTION = "No next action was recorded";

export const handoffsView: PageView = async (id) => {
  if (id) {
    const handoff = await read("handoff", { id });
    return () =>
      h(
        ".stack.reading",
        {},
        h("a", { href: "#/handoffs" }, "← Handoffs"),
        card(handoff, Number.POSITIVE_INFINITY),
        contents(handoff),
      );
  }
  const most = { open: countParam("open", PAGE), closed: countParam("closed", PAGE) };
  const { open, closed, totals } = await read("handoffs", most);
  const more = (kind: keyof typeof most): Child =>
    totals[kind] > most[kind] &&
    moreButton(`Show more of ${amount(totals[kind])}`, () =>
      setParams({ [kind]: most[kind] + PAGE }),
    );
  return () =>
    h(
      ".stack.reading",
      {},
      open.map((handoff) => card(handoff, MOST_FILES)),
      more("open"),
      open.length === 0 &&
        empty(
          "No handoff is open",
          "When an agent hands its work on, the prompt for the next one waits here to be copied.",
          'handoff-steward handoff create --next "…" --check "npm test"',
        ),
      closed.length > 0 &&
        h(
          "section.posts",
          { "data-key": "closed", "aria-label": "Closed" },
          h("h2.label", {}, "Closed"),
          closed.map(closedRow),
          more("closed"),
        ),
    );
};

function standing({ status, outcome, sender, receiver, created_at }: HandoffSummary): Child {
  return [
    outcome && badge(outcome, outcome === "done" ? "good" : "plain"),
    status === "accepted" && badge("accepted", "good"),
    status === "delivered" && badge("waits for a receiver", "held"),
    byline([who(sender), receiver && [" → ", who(receiver)]], when(created_at)),
  ];
}

function closedRow(handoff: HandoffSummary): Child {
  return h(
    "a.row.card",
    { href: hrefOf("handoffs", handoff.id), "data-key": handoff.id },
    h(".row-head", {}, h("span.id", {}, handoff.id), standing(handoff)),
    h("p.clamp", { dir: "auto" }, visible(handoff.next_action ?? NO_ACTION)),
  );
}

function proofLine({ value, status, exit_code, result }: Proof): Child {
  const verdicts = {
    passed: badge("✓ passed", "good"),
    failed: badge(`✕ failed${exit_code ? `, exit ${exit_code}` : ""}`, "bad"),
    not_run: badge("not run", "held"),
  };
  return h(
    ".whole",
    {},
    verdicts[status],
    " ",
    codes([value]),
    status === "failed" && result && h("pre", {}, visible(result)),
  );
}

function terms({ handoff_scope, receiver_task, may_write }: HandoffCard): string {
  const barred = receiver_task === "implement-and-close" && !may_write;
  const task = barred ? "verify and prepare" : receiver_task.replaceAll("-", " ");
  return `${handoff_scope.replace("-", " ")}, ${task}${may_write ? "" : ", change no file"}`;
}

function card(handoff: HandoffCard, mostFiles: number): Child {
  const { id, next_action, writable, check, closed } = handoff;
  const moreFiles =
    writable.length > mostFiles && `and ${amount(writable.length - mostFiles)} more`;
  return h(
    "section.card.sheet",
    { "data-key": id },
    h(".row-head", {}, idTag(id), !handoff.may_write && badge("read-only"), standing(handoff)),
    h("h2", { dir: "auto" }, visible(next_action ?? NO_ACTION)),
    facts([
      ["Terms", terms(handoff)],
      ["Files", writable.length > 0 && [codes(writable.slice(0, mostFiles)), moreFiles]],
      ["Check", check && proofLine(check)],
      ["Closed", closed && byline(who(closed.author), when(closed.at))],
      ["Summary", closed?.summary && words(closed.summary)],
      ["Evidence", closed?.proofs.map(proofLine)],
    ]),
    !closed && promptOf(handoff),
  );
}

function promptOf({ id, prompt }: HandoffCard): Child {
  const isShown = param("prompt") === id;
  const toggle = (): void => setParams({ prompt: isShown ? undefined : id });
  const copy = (): Promise<void> =>
    navigator.clipboard.writeText(prompt).then(
      () => announce(`The prompt of ${id} is copied. Paste it into the receiver's first message.`),
      () => announce("The browser refused to copy. Show the prompt, and select it.", "bad"),
    );
  return [
    h(
      ".buttons",
      {},
      h("button.primary", { type: "button", onclick: copy }, "Copy the prompt"),
      h(
        "button",
        { type: "button", "aria-expanded": String(isShown), onclick: toggle },
        isShown ? "Hide it" : "Show it",
      ),
    ),
    isShown && h("pre", {}, prompt),
  ];
}

function contents(handoff: Reads["handoff"]["result"]): Child {
  const item = ({ text }: PackageItem): Child => h(".whole", {}, words(text));
  const completed = handoff.completed.map(({ text, verified, proofs }) =>
    h(".whole", {}, words(text), !verified && badge("unverified", "held"), proofs.map(proofLine)),
  );
  const said = facts([
    ["Done", completed],
    ["Left", handoff.unfinished.map(item)],
    ["Blockers", handoff.blockers.map(item)],
    ["Questions", handoff.open_questions.map(item)],
  ]);
  return said && h("section.card.sheet", {}, h("h2.label", {}, "As it was handed over"), said);
}
