/** The buttons and keys that settle an escalation. */

import type { RulingChoice } from "../../../gate/rulings/case-choices.ts";
import type { RulingResult } from "../../../gate/rulings/ruling.ts";
import { call } from "../api.ts";
import { type Child, h } from "../dom.ts";
import { announce, asApiError } from "../parts.ts";
import type { PageState, ShownCase } from "../view.ts";

/** The next escalation takes no ruling for this long, so that a double click cannot settle two. */
const PAUSE_MS = 350;

let busy = false;
let amending: string | undefined;
/** Amendments in the making, by escalation. They outlast a look at another view. */
const drafts = new Map<string, string>();

function person(shell: PageState): string {
  return localStorage.getItem("person") ?? shell.overview.person;
}

async function rule(
  id: string,
  answer: RulingChoice["answer"] & { amend?: string },
  next: string | undefined,
  shell: PageState,
): Promise<void> {
  const by = person(shell).trim();
  if (!by) {
    announce("Type your name first. It goes into the log with the ruling.", "held");
    return document.getElementById("person")?.focus();
  }
  if (busy) return;
  busy = true;
  shell.repaint();
  const address = location.hash;
  try {
    const result = await call<RulingResult>("/v1/resolve", { ids: [id], by, ...answer });
    if (result.outcome === "refreshed") {
      announce(
        `Not applied: the document changed while ${id} waited. Read it again, then rule.`,
        "held",
      );
    } else {
      announce(result.message);
      amending = undefined;
      if (location.hash === address) history.pushState(null, "", `#/escalations/${next ?? ""}`);
    }
  } catch (error) {
    announce(asApiError(error).message, "bad");
  }
  await shell.refresh();
  await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
  busy = false;
  shell.repaint();
}

/** It has no key, so that a key meant for the next case cannot undo this one. */
export function reopenButton(id: string, ruledBy: string, shell: PageState): Child {
  const onclick = async (): Promise<void> => {
    const by = person(shell).trim() || prompt("Your name, for the log", ruledBy)?.trim();
    if (!by) return;
    try {
      await call("/v1/reopen", { id, by });
      announce(`The ruling on ${id} is taken back, and the case waits again.`, "held");
    } catch (error) {
      announce(asApiError(error).message, "bad");
    }
    await shell.refresh();
  };
  return h("button", { type: "button", onclick }, "Take the ruling back");
}

function button(label: string, key: string, onclick: () => void): HTMLElement {
  const attributes = {
    type: "button",
    disabled: busy,
    "data-hotkey": key,
    "aria-keyshortcuts": key,
    onclick,
  };
  return h("button", attributes, h("kbd", { "aria-hidden": "true" }, key), label);
}

function amendment(
  { brief: { id, proposal, target }, amendments }: ShownCase,
  next: string | undefined,
  shell: PageState,
): Child {
  const draft = (): string => drafts.get(id) ?? proposal?.text ?? target?.text ?? "";
  const accept = ({ answer }: RulingChoice): unknown =>
    draft().trim()
      ? rule(id, { ...answer, amend: draft() }, next, shell)
      : announce("Write the new words first.", "held");
  const cancel = (): void => {
    amending = undefined;
    shell.repaint();
  };
  const onkeydown = (event: KeyboardEvent): void => {
    if (event.isComposing) return;
    if (event.key === "Escape") cancel();
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && amendments[0])
      accept(amendments[0]);
  };
  const oninput = ({ target }: Event): unknown =>
    drafts.set(id, (target as HTMLTextAreaElement).value);
  return [
    h(
      "textarea",
      { "aria-label": "The words to accept", rows: 3, dir: "auto", oninput, onkeydown },
      draft(),
    ),
    h(
      ".buttons",
      { "data-key": "amending" },
      amendments.map((choice, index) =>
        h(
          "button",
          { type: "button", disabled: busy, onclick: () => accept(choice) },
          index === 0 && h("kbd", { "aria-hidden": "true" }, "Ctrl ↵"),
          choice.does,
        ),
      ),
      h(
        "button",
        { type: "button", "data-hotkey": "escape", onclick: cancel },
        h("kbd", { "aria-hidden": "true" }, "Esc"),
        "Cancel",
      ),
    ),
  ];
}

export function rulingBar(chosen: ShownCase, next: string | undefined, shell: PageState): Child {
  const { brief, choices, amendments } = chosen;
  const amend = (): void => {
    amending = brief.id;
    shell.repaint();
    const field = document.querySelector("textarea");
    field?.focus();
    field?.setSelectionRange(field.value.length, field.value.length);
  };
  const oninput = ({ target }: Event): void =>
    localStorage.setItem("person", (target as HTMLInputElement).value);
  // Enter gives the keys back to the rulings.
  const onkeydown = ({ key, target }: KeyboardEvent): void => {
    if (key === "Enter") (target as HTMLElement).blur();
  };
  const name = h("input", {
    id: "person",
    value: person(shell),
    placeholder: "your name",
    maxlength: 200,
    oninput,
    onkeydown,
  });
  return h(
    "footer.ruling",
    {},
    amending === brief.id
      ? amendment(chosen, next, shell)
      : h(
          ".buttons",
          {},
          choices.map(({ does, key, answer }) =>
            button(does, key, () => rule(brief.id, answer, next, shell)),
          ),
          amendments.length > 0 && button("Amend", "e", amend),
        ),
    h("label.person", {}, "Ruling as", name),
  );
}
