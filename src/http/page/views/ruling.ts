/** The buttons and keys that settle an escalation. */

import type { RulingChoice } from "../../../gate/rulings/case-choices.ts";
import { act, actButton, acting } from "../act.ts";
import { type Child, h } from "../dom.ts";
import { draft, draftField } from "../drafts.ts";
import { pickedBy, stopTyping } from "../keys.ts";
import { announce } from "../parts.ts";
import { personField } from "../person.ts";
import type { PageState, ShownCase } from "../view.ts";
import { amendmentKey } from "./amendment-drafts.ts";
import { acknowledgeButton, changedUnread, pressable } from "./attention.ts";
import { choiceResult } from "./case-result.ts";
import { type PageAnswer, reopening, ruling } from "./ruling-deeds.ts";

type Rule = (answer: PageAnswer) => void;

/** Whether a case's amendment was opened or put away. Otherwise it is open if it has a draft. */
const amending = new Map<string, boolean>();

function keyCap(key: string): HTMLElement {
  return h("kbd", { "aria-hidden": "true" }, key);
}

function keysHint(): Child {
  return h(
    "p.keys.note",
    {},
    h("span.idle", {}, "A key picks, and ", keyCap("Ctrl ↵"), " confirms."),
    h("span.picked", {}, keyCap("Ctrl ↵"), " confirms. ", keyCap("Esc"), " does not."),
    h("span.paused", {}, "That looked like typing, so the keys are off until ", keyCap("Esc")),
  );
}

/** It has no key, so that a key meant for the next case cannot undo this one. */
export function reopenButton({ brief: { id }, revision }: ShownCase, shell: PageState): Child {
  const reopen = (): unknown => pressable(id) && act(shell, reopening(id, revision));
  return changedUnread(id)
    ? acknowledgeButton(id, shell)
    : actButton("Take the ruling back", reopen, { disabled: !pressable(id) });
}

function choiceButton(
  choice: RulingChoice,
  key: string | undefined,
  press: () => void,
  attributes: Record<string, string | boolean>,
): Child {
  return h(
    ".choice",
    { "data-key": choice.does },
    actButton([key && keyCap(key), choice.does], press, attributes),
    choiceResult(choice.result),
  );
}

function amendment(chosen: ShownCase, rule: Rule, shell: PageState): Child {
  const { brief, amendments } = chosen;
  const key = amendmentKey(chosen);
  const accept = ({ answer }: RulingChoice): void => {
    const amend = draft(shell, key) ?? chosen.draft;
    if (amend.trim()) rule({ ...answer, amend });
    else announce("Write the new words first.", "held");
  };
  const cancel = (): void => {
    amending.set(brief.id, false);
    shell.repaint();
  };
  const onkeydown = (event: KeyboardEvent): void => {
    if (event.isComposing || event.repeat) return;
    if (event.key === "Escape") cancel();
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && amendments[0])
      accept(amendments[0]);
  };
  const attributes = { "aria-label": "The words to accept", rows: 3, onkeydown };
  return [
    draftField(shell, key, "textarea", { ...attributes, readonly: acting() }, chosen.draft),
    !changedUnread(brief.id) && [
      h(
        ".choices",
        { "data-key": "amendments" },
        amendments.map((choice, index) =>
          choiceButton(choice, index === 0 ? "Ctrl ↵" : undefined, () => accept(choice), {
            disabled: !pressable(brief.id),
          }),
        ),
      ),
      actButton([keyCap("Esc"), "Cancel"], cancel, { "data-hotkey": "escape", "data-key": "back" }),
    ],
  ];
}

function choices(chosen: ShownCase, rule: Rule, shell: PageState): Child {
  const { brief, revision, amendments } = chosen;
  const disabled = !pressable(brief.id);
  const amend = (): void => {
    if (!pressable(brief.id)) return;
    amending.set(brief.id, true);
    shell.repaint();
    const field = document.querySelector<HTMLTextAreaElement>(".ruling textarea");
    field?.focus();
    field?.setSelectionRange(field.value.length, field.value.length);
  };
  const kept = draft(shell, amendmentKey(chosen)) !== undefined;
  return [
    h(
      ".choices",
      { "data-key": revision },
      chosen.choices.map((choice) =>
        choiceButton(choice, choice.key, () => rule(choice.answer), {
          ...pickedBy(choice.key, `${brief.id} ${revision} ${choice.key}`),
          disabled,
        }),
      ),
    ),
    amendments.length > 0 &&
      actButton([keyCap("e"), kept ? "Amend, from your draft" : "Amend"], amend, {
        "data-key": "amend",
        "data-hotkey": "e",
        "aria-keyshortcuts": "e",
        disabled,
      }),
  ];
}

export function rulingBar(chosen: ShownCase, next: string | undefined, shell: PageState): Child {
  const { id } = chosen.brief;
  const rule: Rule = (answer) => {
    if (!pressable(id) || changedUnread(id)) return;
    stopTyping();
    act(shell, ruling(chosen, answer, next, shell));
  };
  const unread = changedUnread(id);
  const writing =
    chosen.amendments.length > 0 &&
    (amending.get(id) ?? draft(shell, amendmentKey(chosen)) !== undefined);
  return h(
    "footer.ruling",
    {},
    writing ? amendment(chosen, rule, shell) : !unread && choices(chosen, rule, shell),
    unread && acknowledgeButton(id, shell),
    (unread || !writing) && keysHint(),
    personField(shell, "Ruling as"),
  );
}
