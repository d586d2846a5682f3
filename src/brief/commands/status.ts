import * as z from "zod/mini";
import type { DocumentMeta } from "../../document/document.ts";
import { type Projected, readOrStale } from "../../document/projected.ts";
import { countEntries, liveEntry, metaOf } from "../../document/queries.ts";
import { LISTS, type ListSection, titleOf } from "../../document/sections.ts";
import { openEscalationIds, ruledByAgents } from "../../gate/fold/escalations.ts";
import { countUndecided } from "../../gate/fold/proposals.ts";
import { unreviewedIds } from "../../gate/fold/unreviewed.ts";
import type { Usage } from "../../gate/model/calls-table.ts";
import { findJudge } from "../../judge/kinds.ts";
import { defineOperation } from "../../operations/operation.ts";
import { projectedSettings } from "../../settings/config-file.ts";
import { settingsOf } from "../../settings/fold.ts";
import { keptNotice, keptWrites } from "../../store/kept-writes.ts";
import type { Sql } from "../../store/sql.ts";
import { freedByAgents } from "../../team/tasks/fold.ts";
import { lines } from "../../text/style.ts";
import { count } from "../../text/text.ts";

export interface Status extends DocumentMeta {
  goal: string;
  judge: string;
  counts: Record<ListSection, number>;
  pending_escalations: number;
  /** Proposals that are with the judge, or whose process died. */
  undecided_proposals: number;
  /** The latest escalations ruled on, and tasks freed, from an agent's shell: worth a look. */
  ruled_from_agent_shell: string[];
  /** Live entries that went in while the store's judge could not be asked. */
  unreviewed: number;
  /** What this machine has spent on a model for this store. */
  judge_usage?: Usage;
  /** The writes that did not reach the shared log, if any, as `resend` takes them. */
  unsent?: string[];
  /** Beside `unsent`, where they wait for a git remote. */
  unsent_to?: "git";
  root: string;
  /** The log could not be read just now, so this comes from canonical.json. */
  stale?: true;
}

function fresh(sql: Sql): Omit<Status, "root"> {
  return {
    ...metaOf(sql),
    goal: liveEntry(sql, "goal")?.text ?? "",
    judge: settingsOf(sql).judge,
    counts: countEntries(sql),
    pending_escalations: openEscalationIds(sql).length,
    undecided_proposals: countUndecided(sql),
    ruled_from_agent_shell: [...ruledByAgents(sql, 10), ...freedByAgents(sql, 10)],
    unreviewed: unreviewedIds(sql).length,
  };
}

function stale({ document, counts, root, escalations }: Projected): Omit<Status, "root"> {
  return {
    ...document.meta,
    goal: document.goal,
    judge: projectedSettings(root).judge,
    counts,
    pending_escalations: escalations.length,
    undecided_proposals: 0,
    ruled_from_agent_shell: [],
    unreviewed: 0,
    stale: true,
  };
}

function usageText({ calls, calls_last_hour, input_tokens, output_tokens }: Usage): string {
  const tokens = `${input_tokens} tokens in and ${output_tokens} out`;
  const recent = `${calls_last_hour} in the last hour`;
  return `The judge has had ${count(calls, "call")} from this machine (${recent}), ${tokens}.`;
}

export const status = defineOperation({
  name: "status",
  summary: "Show the version, the counts, and what waits for a person",
  examples: ["status"],
  input: z.object({}),
  access: "read",
  asksRemote: true,
  async run(_, context): Promise<Status> {
    const store = context.store();
    const { root, env } = store;
    const unsent = keptWrites(store);
    const kept = unsent[0] && { unsent, ...(store.home === "git" && { unsent_to: store.home }) };
    const found = { ...readOrStale(store, fresh, stale), ...kept, root };
    if (!findJudge(found.judge)?.needsConsent) return found;
    const { Calls } = await import("../../gate/model/calls-table.ts");
    return { ...found, judge_usage: Calls.usage(root, env.now().getTime()) };
  },
  text(result, style) {
    const {
      counts,
      pending_escalations: pending,
      undecided_proposals: undecided,
      ruled_from_agent_shell: byAgents,
    } = result;
    const filled = LISTS.filter((section) => counts[section] > 0);
    const changed = `changed ${result.updated_at} by ${style.line(result.updated_by)}`;
    const waiting = count(pending, "escalation waits", "escalations wait");
    const open = count(undecided, "proposal is", "proposals are");
    const unseen = count(result.unreviewed, "entry", "entries");
    return lines(
      `${style.bold(result.goal_id)}  ${style.line(result.goal)}`,
      `Version ${result.version}, ${changed}. Judge: ${style.line(result.judge)}.`,
      filled.map((section) => `${titleOf(section)} ${counts[section]}`).join(" · ") ||
        "No entries yet.",
      pending > 0 && style.warn(`${waiting} for a person: handoff-steward escalations`),
      undecided > 0 && `${open} undecided. If that lasts: handoff-steward recheck`,
      result.unreviewed > 0 &&
        style.warn(`The judge has yet to see ${unseen}: handoff-steward recheck`),
      result.unsent &&
        style.warn(
          `${keptNotice(result.unsent, result.unsent_to === "git")} See: handoff-steward resend`,
        ),
      result.judge_usage && style.dim(usageText(result.judge_usage)),
      byAgents.length > 0 &&
        style.warn(`Ruled from an agent's shell, so worth a look: ${byAgents.join(", ")}`),
      result.stale &&
        style.warn("The log is busy, so this comes from canonical.json and may be behind."),
      style.dim(style.line(result.root, 4096)),
    );
  },
});

export const operations = [status];
