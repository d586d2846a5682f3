/** `list_escalations` with `ask`: a person rules in the client's own form. */
import { escalations } from "../../gate/commands/escalations.ts";
import { requireOpen } from "../../gate/fold/escalations.ts";
import { gateFor } from "../../gate/open.ts";
import { caseChanged, resolveShown } from "../../gate/rulings/case-fingerprint.ts";
import { showCase } from "../../gate/rulings/case-view.ts";
import type { EscalationBrief } from "../../gate/rulings/escalation-brief.ts";
import { type Context, osUser } from "../../operations/context.ts";
import { perform } from "../tool.ts";
import { formOf, rulingIn } from "./case-form.ts";

const UNRULED = {
  unsupported: "This client cannot show the user a form",
  declined: "The user declined to rule",
  cancelled: "The form was closed without a ruling",
  unanswered: "The client brought no answer",
};

const ASK_AGAIN = "It stays open. Tell the user, and call list_escalations with ask again.";

const OUTCOMES = { decline: "declined", cancel: "cancelled", none: "unanswered" } as const;

function stillOpen({ id, commands }: EscalationBrief, outcome: keyof typeof UNRULED): object {
  const message =
    `${UNRULED[outcome]}, so ${id} stays open. Do not ask again unless they want it. ` +
    "Tell them that they can rule in their own terminal, with `handoff-steward resolve` " +
    "or one of the commands. Run none of them yourself.";
  return { action: "escalate", outcome, escalation: id, message, commands };
}

export async function askPerson(named: string, context: Context): Promise<object> {
  // As an operation, so that a replica catches up first.
  await perform(escalations, { id: named }, context);
  const store = context.store();
  const { brief, view } = store.read((sql) => showCase(store, sql, requireOpen(sql, named).id));
  const seen = view.revision;
  const { putForm } = context.caller;
  if (!putForm) return stillOpen(brief, "unsupported");

  const { id } = brief;
  const person = osUser(context.env);
  const form = formOf(brief, view, store.root, person);
  const reply = await putForm({ subject: `${id} ${store.root}`, seen, form });
  if ("resultType" in reply) return reply;
  if (reply.action !== "accept") return stillOpen(brief, OUTCOMES[reply.action]);
  // The choices may have changed with the case, so this comes before reading the answer.
  if (reply.seen !== seen) throw caseChanged(id, ASK_AGAIN);
  const ruling = rulingIn(reply.content ?? {}, view, person);
  await store.database.untilReadable();
  const gate = await gateFor(context);
  const ruled = await resolveShown(gate, { ...ruling, id, via: "client" }, seen, ASK_AGAIN);
  if (ruled.outcome !== "refreshed") return ruled;
  return { ...ruled, message: `${ruled.message} To show the user, call with ask again.` };
}
