/** `list_escalations` with `ask`: a person rules in the client's own form. */
import { escalations } from "../../gate/commands/escalations.ts";
import { requireEscalation, requireOpen } from "../../gate/fold/escalations.ts";
import { gateFor } from "../../gate/open.ts";
import { caseChanged, caseFingerprint } from "../../gate/rulings/case-fingerprint.ts";
import { caseView } from "../../gate/rulings/case-view.ts";
import { briefOf, type EscalationBrief } from "../../gate/rulings/escalation-brief.ts";
import { resolve } from "../../gate/rulings/resolve.ts";
import { type Context, osUser } from "../../operations/context.ts";
import { perform } from "../tool.ts";
import { formOf, rulingIn } from "./case-form.ts";

const UNRULED = {
  unsupported: "This client cannot show the user a form",
  declined: "The user declined to rule",
  cancelled: "The form was closed without a ruling",
  unanswered: "The client brought no answer",
};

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
  const { brief, view, seen } = store.read((sql) => {
    const { id } = requireOpen(sql, named);
    const brief = briefOf(sql, requireEscalation(sql, id));
    return { brief, view: caseView(sql, brief), seen: caseFingerprint(sql, id) };
  });
  const { putForm } = context.caller;
  if (!putForm) return stillOpen(brief, "unsupported");

  const { id } = brief;
  const person = osUser(context.env);
  const form = formOf(brief, view, store.root, person);
  const reply = await putForm({ subject: `${id} ${store.root}`, seen, form });
  if ("resultType" in reply) return reply;
  if (reply.action !== "accept") return stillOpen(brief, OUTCOMES[reply.action]);
  // The choices may have changed with the case, so this comes before reading the answer.
  if (reply.seen !== seen) throw caseChanged(id);
  const ruling = rulingIn(reply.content ?? {}, view, person);
  await store.database.untilReadable();
  const ruled = await resolve(await gateFor(context), { ...ruling, id, via: "client", seen });
  if (ruled.outcome !== "refreshed") return ruled;
  return { ...ruled, message: `${ruled.message} To show the user, call with ask again.` };
}
