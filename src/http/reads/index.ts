/** The page's reads, one for each part of it. Those of the document are in document.ts. */

import * as z from "zod/mini";
import { countEntries, liveEntry, metaOf } from "../../document/queries.ts";
import { listEscalations, openEscalationIds, ruledByAgents } from "../../gate/fold/escalations.ts";
import { headlineOf } from "../../gate/rulings/case-headline.ts";
import { showCase } from "../../gate/rulings/case-view.ts";
import { briefOf, type EscalationBrief } from "../../gate/rulings/escalation-brief.ts";
import { reasonLabel } from "../../gate/rulings/reason-label.ts";
import { listHandoffs } from "../../handoff/fold.ts";
import type { InputOf, Operation, ResultOf } from "../../operations/operation.ts";
import { countFindings } from "../../review/count.ts";
import { settingsOf } from "../../settings/fold.ts";
import { identityOf } from "../../store/identity.ts";
import { headOf } from "../../store/log.ts";
import { Board } from "../../team/tasks/board.ts";
import * as field from "../../text/fields.ts";
import { oneLine } from "../../text/text.ts";
import { changes, found, outline } from "./document.ts";
import { news, sharingOf, timeline, unsent } from "./following.ts";
import { handoff, handoffs } from "./handoffs.ts";
import { lineage } from "./lineage.ts";
import { post, posts } from "./messages.ts";
import { pageRead } from "./read.ts";
import { findings, trusted } from "./review.ts";
import { board, task } from "./tasks.ts";

/** The head of the page. */
const overview = pageRead("overview", z.object({}), (sql, _, context) => ({
  ...metaOf(sql),
  store_id: identityOf(sql).store_id,
  goal: liveEntry(sql, "goal")?.text ?? "",
  judge: settingsOf(sql).judge,
  // Where an agent started the server, its name must not end up on a person's rulings.
  person: context.isAgent ? "" : context.author,
  seq: headOf(sql).seq,
  shared: sharingOf(context.store()),
  behind: context.store().behind,
  ruled_by_agents: ruledByAgents(sql, 10),
  counts: {
    escalations: openEscalationIds(sql).length,
    document: Object.values(countEntries(sql)).reduce((sum, amount) => sum + amount),
    tasks: new Board(sql, context.env.now()).countOpen(),
    handoffs: listHandoffs(sql).length,
    findings: countFindings(sql, context.store(), context.env.cwd),
  },
}));

const escalationInput = z.object({
  id: z.optional(field.id("The one to lay out; by default the oldest")),
  limit: field.whole("", 1),
});

type Row = Record<"id" | "reason" | "opened_at" | "opened_by" | "headline", string>;

function gistOf(brief: EscalationBrief): string {
  const { proposal, target, conflicts } = brief;
  if (proposal?.operation === "remove") return `Remove ${target?.id}: ${target?.text}`;
  return proposal?.text ?? target?.text ?? conflicts[0]?.text ?? headlineOf(brief).headline;
}

function rowOf(brief: EscalationBrief): Row {
  const { id, reason, opened_at, opened_by } = brief;
  return {
    id,
    reason: reasonLabel(reason),
    opened_at,
    opened_by,
    headline: oneLine(gistOf(brief), 140),
  };
}

/** The open escalations in brief, and one of them in full. */
const escalationList = pageRead("docket", escalationInput, (sql, { id, limit }, context) => {
  const open = openEscalationIds(sql);
  const chosen = id ?? open[0];
  const shown = chosen ? showCase(context.store(), sql, chosen) : undefined;
  return {
    open,
    rows: listEscalations(sql, { limit }).map((record) => rowOf(briefOf(sql, record))),
    chosen: shown && {
      brief: shown.brief,
      reason: reasonLabel(shown.brief.reason),
      ...headlineOf(shown.brief),
      ...shown.view,
    },
  };
});

const reads = {
  overview,
  docket: escalationList,
  outline,
  found,
  lineage,
  findings,
  trusted,
  timeline,
  news,
  unsent,
  changes,
  board,
  task,
  handoffs,
  handoff,
  posts,
  post,
};

export const PAGE_READS: Operation[] = Object.values(reads);

/** For the page's script, whose calls are checked against these. */
export type Reads = {
  [Name in keyof typeof reads]: {
    input: InputOf<(typeof reads)[Name]>;
    result: ResultOf<(typeof reads)[Name]>;
  };
};
