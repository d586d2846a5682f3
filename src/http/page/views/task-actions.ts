/**
 * What the person can do to a task: cancel it, or free its claim. An open form is in the address,
 * with the claim that it was opened on, so no live update closes it or changes whom it is about.
 */

import { visible } from "../../../text/text.ts";
import type { ShownTask } from "../../reads/tasks.ts";
import { act, actButton, type Deed } from "../act.ts";
import { type AddressParams, address, countParam, param, setParams } from "../address.ts";
import { call } from "../api.ts";
import { type Child, h } from "../dom.ts";
import { draft, draftField, dropDraft } from "../drafts.ts";
import { amount, announce, idTag, who } from "../parts.ts";
import { personField } from "../person.ts";
import type { PageState } from "../view.ts";

interface Step {
  name: "cancel" | "free";
  button: string;
  /** What it will do, or why it no longer can. */
  effect: Child;
  possible: boolean;
  needsReason: boolean;
  write(by: string, reason: string | undefined): Promise<string>;
}

const NO_FORM = { do: undefined, claim: undefined, holder: undefined };

function holderOf({ holder, lapsed, lane }: ShownTask): string | undefined {
  return lane === "returned" ? undefined : (holder ?? lapsed?.holder);
}

export function taskActions(task: ShownTask, shell: PageState): Child {
  const canCancel = !task.closed_at && !task.dispatch;
  if (param("do") === "cancel") return form(task.id, cancelling(task, canCancel), shell);
  if (param("do") === "free") return form(task.id, freeing(task), shell);
  const holder = holderOf(task);
  const opener = (label: string, params: AddressParams): Child =>
    h("button", { type: "button", "data-key": label, onclick: () => setParams(params) }, label);
  return (
    (holder || canCancel) &&
    h(
      ".buttons",
      {},
      canCancel && opener("Cancel the task…", { do: "cancel" }),
      holder && opener("Free the claim…", { do: "free", claim: task.claim, holder }),
    )
  );
}

function cancelling(task: ShownTask, possible: boolean): Step {
  const { id, waiters } = task;
  const holder = holderOf(task);
  const more = waiters.total - waiters.tasks.length;
  const effect = [
    holder && h("p", {}, who(holder), " gets your reason as a message."),
    h(
      "p",
      {},
      waiters.total > 0 ? "These wait for it, and stay blocked:" : "Nothing waits for it.",
    ),
    waiters.tasks.map((one) => h("p", {}, idTag(one.id), " ", h("bdi", {}, visible(one.title)))),
    more > 0 && h("p", {}, `and ${amount(more)} more`),
  ];
  return {
    name: "cancel",
    button: `Cancel ${id}`,
    effect: possible ? effect : h("p.stuck", {}, `${id} can no longer be cancelled.`),
    possible,
    needsReason: true,
    async write(by, reason) {
      await call("/v1/task/cancel", { id, reason, as: by });
      return `Cancelled ${id}.`;
    },
  };
}

function freeing(task: ShownTask): Step {
  const { id, assignee } = task;
  const [claim, holder = ""] = [countParam("claim", 0), param("holder")];
  const possible = claim === task.claim && holder === holderOf(task);
  const next = assignee
    ? ["It stays assigned to ", who(assignee), "."]
    : "Another agent can take it.";
  return {
    name: "free",
    button: `Free ${id}`,
    effect: possible
      ? h("p", {}, who(holder), " loses its claim, and is told so. ", next)
      : h("p.stuck", {}, "The claim of ", who(holder), " has ended meanwhile."),
    possible,
    needsReason: false,
    async write(by, reason) {
      await call("/v1/task/release", { id, claim, holder, reason, force: true, by, as: by });
      return `Freed ${id} from ${holder}.`;
    },
  };
}

/** Words for a refusal that only means that the screen was behind. */
export function movedOn(id: string): Deed["explain"] {
  return ({ code }) =>
    ["not_held", "already_closed", "is_dispatch"].includes(code)
      ? { text: `${id} has changed meanwhile, so nothing was done.`, tone: "held" }
      : undefined;
}

function form(id: string, step: Step, shell: PageState): Child {
  const key = `${step.name} ${id}`;
  const submit = async (): Promise<void> => {
    const reason = draft(shell, key)?.trim() || undefined;
    if (step.needsReason && !reason) {
      document.getElementById("reason")?.focus();
      return announce("Say why first. The agents read your reason.", "held");
    }
    const write = async (by: string): Promise<string> => {
      const report = await step.write(by, reason);
      dropDraft(shell, key);
      if (address().part === id) setParams(NO_FORM);
      return report;
    };
    await act(shell, { write, explain: movedOn(id) });
  };
  const label = step.needsReason ? "Reason" : "Reason, if you like";
  return h(
    ".deed",
    { "data-key": key },
    step.effect,
    draftField(shell, key, "textarea", {
      id: "reason",
      rows: 2,
      "aria-label": label,
      placeholder: label,
    }),
    h(
      ".buttons",
      { "data-key": "buttons" },
      actButton(step.button, submit, step.possible ? { class: "primary" } : { disabled: true }),
      h("button", { type: "button", onclick: () => setParams(NO_FORM) }, "Leave it"),
      personField(shell),
    ),
  );
}
