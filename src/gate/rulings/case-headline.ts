/** Why a case waits, for a reader who is not at a terminal. */
import type { EscalationBrief } from "./escalation-brief.ts";

export interface CaseHeadline {
  headline: string;
  /** The last sentence of the brief's message, where that names a command. */
  advice?: string;
}

/** A notice's message is logged whole. It may quote a task's title, so only its end is read. */
const ADVICE = /^(.*\.) ((?:`handoff-steward |[A-Z][a-z ]+: handoff-steward )[^"]*)$/s;

export function headlineOf({ message }: Pick<EscalationBrief, "message">): CaseHeadline {
  const [, headline = message, advice] = ADVICE.exec(message) ?? [];
  return { headline, advice: advice?.replace(/: (handoff-steward .*)$/, ": `$1`") };
}
