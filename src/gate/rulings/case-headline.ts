/** Why a case waits, for a reader who is not at a terminal. */
import type { EscalationBrief } from "./escalation-brief.ts";

export interface CaseHeadline {
  headline: string;
  /** The sentence of the brief's message that names a command. */
  advice?: string;
}

/** A notice's message is logged whole. It may quote a task's title, which is passed over. */
const ADVICE =
  / (`handoff-steward [^.]+\.|[A-Z][a-z ]+: handoff-steward(?: (?:T-\d+|[a-z\d-]+))+)(?=[^"]*$)/;

export function headlineOf({ message }: Pick<EscalationBrief, "message">): CaseHeadline {
  return {
    headline: message.replace(ADVICE, ""),
    advice: ADVICE.exec(message)?.[1]?.replace(/: (handoff-steward .*)$/, ": `$1`"),
  };
}
