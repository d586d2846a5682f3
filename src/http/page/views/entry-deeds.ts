/** The person's own changes to the document: sending one, saying how it went, and undoing it. */
import type { Verdict } from "../../../gate/verdict.ts";
import { oneLine } from "../../../text/text.ts";
import { act, type Deed, type DeedReport } from "../act.ts";
import { hrefOf } from "../address.ts";
import { call } from "../api.ts";
import { h } from "../dom.ts";
import { announce } from "../parts.ts";
import type { PageState } from "../view.ts";

export interface OwnChange {
  command: "add" | "update" | "remove" | "done";
  input: object;
  /** The version that was on screen. What has changed since is merged or held, never lost. */
  base: number;
}

export function send({ command, input, base }: OwnChange, by: string): Promise<Verdict> {
  return call(`/v1/${command}`, { ...input, base, by, as: by });
}

export function undoDeed(id: string, version: number): Deed {
  return {
    write: async (by) =>
      (await call<{ message: string }>("/page/undo", { id, version, by })).message,
  };
}

export function isLive({ action }: Verdict): boolean {
  return action !== "escalate" && action !== "reject";
}

/** A verdict's own message is written for an agent, who must fetch a person. */
function whyHeld({ reason, conflicts }: Verdict): string {
  const clashes = conflicts.map(({ id, text }) => `${id} “${oneLine(text, 120)}”`);
  if (reason === "edit_conflict") return "Somebody changed the same thing after you had read it.";
  if (clashes.length > 0) return `It contradicts ${clashes.join(", ")}.`;
  if (reason === "already_held") return "The same change is already waiting.";
  return "The judge could not check it.";
}

export function reportOf(verdict: Verdict): DeedReport {
  const { action, reason, message, escalation, entry, version } = verdict;
  if (action === "reject") return { text: message, tone: "bad" };
  if (action === "escalate")
    return { text: `Held as ${escalation}, and not live. ${whyHeld(verdict)}`, tone: "held" };
  const undo = entry && reason !== "duplicate" ? undoDeed(entry, version) : undefined;
  return { text: message.replace(/ (Logged as ruling|Does this) .*/s, ""), undo };
}

export function caseLink(id: string): HTMLElement {
  return h("a", { href: hrefOf("escalations", id) }, `Open ${id}`);
}

/** Changes that need no form. They stop at the first that does not go live. */
export async function change(shell: PageState, ...changes: OwnChange[]): Promise<void> {
  const verdicts: Verdict[] = [];
  await act(shell, {
    async write(by) {
      for (const one of changes) if (verdicts.every(isLive)) verdicts.push(await send(one, by));
      return joined(verdicts.map(reportOf));
    },
  });
  const held = verdicts.find(({ action }) => action === "escalate");
  if (held?.escalation)
    announce(joined(verdicts.map(reportOf)).text, "held", caseLink(held.escalation));
}

function joined(reports: readonly DeedReport[]): DeedReport {
  const undos = reports.flatMap(({ undo }) => undo ?? []).reverse();
  const write: Deed["write"] = async (by) => {
    let last: DeedReport | string = "";
    for (const undo of undos) last = await undo.write(by);
    return last;
  };
  return {
    text: reports.map(({ text }) => text).join(" "),
    tone: reports.at(-1)?.tone,
    undo: undos.length > 0 ? { write } : undefined,
  };
}
