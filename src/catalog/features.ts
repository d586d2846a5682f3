/** What each feature adds to a store. The front doors open stores through this list. */

import { documentView } from "../document/fold.ts";
import { documentRenderings } from "../document/projections.ts";
import { openCasesMark, openChallenges } from "../gate/challenges.ts";
import { escalationsView } from "../gate/fold/escalations.ts";
import { proposalsView } from "../gate/fold/proposals.ts";
import { unreviewedView } from "../gate/fold/unreviewed.ts";
import { escalationFiles } from "../gate/rulings/escalation-brief.ts";
import { handoffViews } from "../handoff/fold.ts";
import { updateHoldsFile } from "../handoff/holds-file.ts";
import { ownKeysOf } from "../judge/kinds.ts";
import { OpenStores } from "../operations/context.ts";
import { reviewView } from "../review/fold.ts";
import { CONFIG_RENDERING } from "../settings/config-file.ts";
import { settingsOf, settingsView } from "../settings/fold.ts";
import { directEditsView } from "../store/direct-edits.ts";
import type { EventBody } from "../store/events.ts";
import type { Features } from "../store/features.ts";
import { identityView } from "../store/identity.ts";
import { idsView } from "../store/ids.ts";
import { FILES } from "../store/layout.ts";
import { noteProjectOf } from "../store/locate.ts";
import { Views } from "../store/views.ts";
import type { Environment } from "../system/environment.ts";
import { teamViews } from "../team/fold.ts";
import { withTasks } from "../team/tasks/projection.ts";

/** In the order in which they see an event. */
export const VIEWS = [
  identityView,
  settingsView,
  idsView,
  documentView,
  proposalsView,
  unreviewedView,
  escalationsView,
  directEditsView,
  ...handoffViews,
  ...teamViews,
  reviewView,
];

// The compiler names here any type of event that is declared, and that no view lists.
type Unlisted = Exclude<EventBody["type"], (typeof VIEWS)[number]["events"][number]>;
({}) satisfies Record<Unlisted, never>;

export const FEATURES: Features = {
  views: new Views(VIEWS),
  renderings: [
    ...documentRenderings({ mark: openCasesMark, challenges: openChallenges }).map(withTasks),
    CONFIG_RENDERING,
  ],
  derivedFiles: [
    escalationFiles,
    { update: (_sql, root) => noteProjectOf(root) },
    // The guard reads no database, and must let go of a handoff that another machine has closed.
    { update: updateHoldsFile, isUrgent: (type) => type.startsWith("handoff_") },
  ],
  editable: {
    file: FILES.config,
    load: async () => (await import("../settings/schema.ts")).applySettingsEdit,
  },
  loadScreen: async () => (await import("../document/edits/stale.ts")).withoutRedacted,
  loadSweep: async () => (await import("../redaction/sweep.ts")).planSweep,
  ownKeys: ownKeysOf,
  fetchSeconds: (sql) => settingsOf(sql).fetch_seconds,
};

export function openStores(env: Environment, budgetMs?: number): OpenStores {
  const loadSender = async () => (await import("../sharing/send-queued.ts")).sendQueued;
  return new OpenStores(env, FEATURES, loadSender, budgetMs);
}
