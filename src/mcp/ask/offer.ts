import type { Context } from "../../operations/context.ts";

interface Held {
  action: string;
  escalation?: string | null;
  message: string;
}

/** A held verdict says how to put it to the person, where the client can show a form. */
export function withOffer<Result extends Held>(result: Result, { caller }: Context): Result {
  if (!caller.putForm || result.action !== "escalate" || !result.escalation) return result;
  const offer = `To let the user rule here, call list_escalations with ask "${result.escalation}".`;
  return { ...result, message: `${result.message} ${offer}` };
}
