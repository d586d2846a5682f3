/** Every kind of event. Each is declared beside the view that folds it. */

import type { DocumentEvent } from "../document/fold.ts";
import type { EscalationEvent } from "../gate/fold/escalations.ts";
import type { ProposalEvent } from "../gate/fold/proposals.ts";
import type { HandoffEvent } from "../handoff/fold.ts";
import type { SettingsEvent } from "../settings/fold.ts";
import type { TeamEvent } from "../team/fold/team.ts";
import type { DirectEditEvent } from "./direct-edits.ts";
import type { FormatEvent } from "./format.ts";
import type { StoreEvent } from "./identity.ts";

export type EventBody =
  | FormatEvent
  | StoreEvent
  | SettingsEvent
  | DocumentEvent
  | ProposalEvent
  | EscalationEvent
  | DirectEditEvent
  | HandoffEvent
  | TeamEvent;

/** The types that this release can fold. The compiler keeps the list complete. */
export const EVENT_TYPES: Readonly<Record<EventBody["type"], true>> = {
  store_created: true,
  format_raised: true,
  config_changed: true,
  store_archived: true,
  text_redacted: true,
  proposal_submitted: true,
  proposal_decided: true,
  entry_rechecked: true,
  document_changed: true,
  escalation_opened: true,
  escalation_refreshed: true,
  escalation_closed: true,
  external_write_detected: true,
  external_write_settled: true,
  handoff_created: true,
  handoff_routed: true,
  handoff_accepted: true,
  handoff_closed: true,
  task_added: true,
  task_updated: true,
  task_claimed: true,
  task_released: true,
  task_done: true,
  task_failed: true,
  task_judged: true,
  dispatch_created: true,
  dispatch_returned: true,
  dispatch_closed: true,
  message_sent: true,
  messages_read: true,
  journal_added: true,
  work_passed_on: true,
};

/** What the log adds to each event. A body uses none of these names. */
export interface Stamp {
  seq: number;
  at: string;
  author: string;
}

export type LoggedEvent = Stamp & EventBody;

export type EventOf<Type extends EventBody["type"]> = Extract<LoggedEvent, { type: Type }>;
