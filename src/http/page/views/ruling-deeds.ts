/** Ruling, and taking a ruling back. Each carries the revision that was on the screen. */
import type { RulingChoice } from "../../../gate/rulings/case-choices.ts";
import type { RulingResult } from "../../../gate/rulings/ruling.ts";
import type { Deed, DeedReport } from "../act.ts";
import { address, currentParams, hrefOf } from "../address.ts";
import { type ApiError, call } from "../api.ts";
import { dropDraft, keepDraft } from "../drafts.ts";
import type { PageState, ShownCase } from "../view.ts";
import { amendmentKey } from "./amendment-drafts.ts";
import { expectChange } from "./attention.ts";

export type PageAnswer = RulingChoice["answer"] & { amend?: string };

function notApplied(id: string): DeedReport {
  return { text: `Not applied: ${id} has changed since it was shown to you.`, tone: "held" };
}

function explainer(id: string): Deed["explain"] {
  return ({ code }: ApiError) => (code === "case_changed" ? notApplied(id) : undefined);
}

function goTo(id: string | undefined): void {
  if (id !== address().part)
    history.pushState(null, "", hrefOf("escalations", id, currentParams()));
}

export function reopening(id: string, revision: string | undefined, then?: () => void): Deed {
  return {
    explain: explainer(id),
    async write(by) {
      await call("/v1/reopen", { id, by, revision });
      expectChange(id);
      then?.();
      goTo(id);
      return { text: `The ruling on ${id} is taken back, and the case waits again.`, tone: "held" };
    },
  };
}

export function ruling(
  chosen: ShownCase,
  answer: PageAnswer,
  next: string | undefined,
  shell: PageState,
): Deed {
  const { id } = chosen.brief;
  const { amend } = answer;
  const key = amendmentKey(chosen);
  return {
    waiting: `Ruling on ${id}. The judge may be checking it, which can take a while…`,
    explain: explainer(id),
    async write(by) {
      const input = { ids: [id], by, revision: chosen.revision, ...answer };
      const result = await call<RulingResult>("/v1/resolve", input);
      // The cause may be the person's own new words, so the server's reason is kept.
      if (result.outcome === "refreshed")
        return { text: result.message.replace(/ Read it with .*/s, ""), tone: "held" };
      expectChange(id);
      if (amend) dropDraft(shell, key);
      if (address().part === id) goTo(next);
      return {
        text: result.message,
        tone: result.unchecked ? "held" : "good",
        undo: reopening(id, result.revision, () => amend && keepDraft(shell, key, amend)),
      };
    },
  };
}
