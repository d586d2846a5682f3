import type { View } from "../store/events.ts";
import { type DispatchEvent, dispatchesView } from "./dispatches/fold.ts";
import { type ChannelEvent, channelsView, copiesView } from "./messages/fold.ts";
import { type TaskEvent, tasksView } from "./tasks/fold.ts";

/** A full takeover moves one author's work to another. Each view moves its own part. */
interface WorkPassedOn {
  type: "work_passed_on";
  from: string;
  to: string;
  /** The tasks whose claim moves, and those whose assignment does. */
  claims: string[];
  assignments: string[];
  dispatches: string[];
  messages: string[];
}

export type TeamEvent = TaskEvent | DispatchEvent | ChannelEvent | WorkPassedOn;

declare module "../store/events.ts" {
  interface Events {
    team: TeamEvent;
  }
}

const requestsView = {
  events: ["work_passed_on"],
  schema:
    "CREATE TABLE team_requests (request_id TEXT PRIMARY KEY, digest TEXT, id TEXT) WITHOUT ROWID",
  fold(sql, event) {
    if (
      event.type !== "task_added" &&
      event.type !== "message_sent" &&
      event.type !== "journal_added"
    )
      return;
    const { request_id, digest = null, id } = event;
    if (request_id) sql.run("INSERT INTO team_requests VALUES (?, ?, ?)", request_id, digest, id);
  },
} satisfies View;

export const teamViews = [tasksView, dispatchesView, channelsView, copiesView, requestsView];
