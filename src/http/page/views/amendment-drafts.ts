/** An amendment in the making, and what becomes of it when its case closes first. */
import { type Section, titleOf } from "../../../document/sections.ts";
import type { Verdict } from "../../../gate/verdict.ts";
import { act, actButton } from "../act.ts";
import { call } from "../api.ts";
import { type Child, h } from "../dom.ts";
import { draft, draftField, draftsUnder, dropDraft } from "../drafts.ts";
import { announce, idTag } from "../parts.ts";
import type { PageState, ShownCase } from "../view.ts";
import { reportOf } from "./entry-deeds.ts";

const PREFIX = "amend ";

/** It holds the section, so that the words can be proposed without their case. */
export function amendmentKey({ brief }: ShownCase): string {
  return `${PREFIX}${brief.id} ${brief.proposal?.section}`;
}

/** Call before a drawing that may move a draft's field: the typing goes on in its new place. */
export function keepCaret(): void {
  const before = document.activeElement;
  if (!(before instanceof HTMLTextAreaElement)) return;
  const { selectionStart, selectionEnd, dataset } = before;
  queueMicrotask(() => {
    const after = [...document.querySelectorAll("textarea")].find(
      (field) => field.dataset.key === dataset.key,
    );
    if (before.isConnected || !after) return;
    after.focus();
    after.setSelectionRange(selectionStart, selectionEnd);
  });
}

function strandedDraft(id: string, section: Section, shell: PageState): Child {
  const key = `${PREFIX}${id} ${section}`;
  const text = (): string => draft(shell, key) ?? "";
  const copy = (): Promise<void> =>
    navigator.clipboard.writeText(text()).then(
      () => announce("Your words are copied."),
      () => announce("The browser refused to copy. Select the words, and copy them.", "bad"),
    );
  const propose = (): Promise<boolean> =>
    act(shell, {
      waiting: "Waiting for the judge…",
      async write(as) {
        const verdict = await call<Verdict>("/v1/add", { section, text: text(), as });
        if (verdict.action !== "reject") dropDraft(shell, key);
        return reportOf(verdict);
      },
    });
  const discard = (): void => {
    dropDraft(shell, key);
    shell.repaint();
  };
  return h(
    "section.card.stranded",
    { "data-key": key },
    h("p", {}, idTag(id), " is closed, and these words of yours were not sent."),
    draftField(shell, key, "textarea", { "aria-label": `Your words for ${id}`, rows: 3 }),
    h(
      ".buttons",
      {},
      h("button", { type: "button", onclick: copy }, "Copy"),
      actButton(`Propose for ${titleOf(section)}`, propose),
      actButton("Discard", discard),
    ),
  );
}

export function strandedDrafts(wanted: (id: string) => boolean, shell: PageState): Child {
  return draftsUnder(shell, PREFIX).map(([rest]) => {
    const [id = "", section] = rest.split(" ");
    return wanted(id) && strandedDraft(id, section as Section, shell);
  });
}
