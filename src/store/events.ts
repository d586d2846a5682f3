/** Every kind of event. Each is declared beside the view that folds it. */
import type { DirectEditEvent } from "./views/direct-edits.ts";
import type { DocumentEvent } from "./views/document.ts";
import type { EscalationEvent } from "./views/escalations.ts";
import type { HandoffEvent } from "./views/handoffs.ts";
import type { ProposalEvent } from "./views/proposals.ts";
import type { StoreEvent } from "./views/settings.ts";
import type { TeamEvent } from "./views/team.ts";

export type EventBody =
  StoreEvent | DocumentEvent | ProposalEvent | EscalationEvent | DirectEditEvent | HandoffEvent | TeamEvent;

/** What the log adds to each event. A body uses none of these names. */
export interface Stamp {
  seq: number;
  at: string;
  author: string;
}

export type LoggedEvent = Stamp & EventBody;

export type EventOf<Type extends EventBody["type"]> = Extract<LoggedEvent, { type: Type }>;
