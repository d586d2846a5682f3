/** The findings whose mend is to remove entries. */
import type { Entry } from "../document/entry.ts";
import { listEscalations } from "../gate/fold/escalations.ts";
import { findProposal } from "../gate/fold/proposals.ts";
import type { Sql } from "../store/sql.ts";
import { oneLine } from "../text/text.ts";
import { commandOf, factsOf, type Rot } from "./finding.ts";

/** Removing by branch takes one ruling at most, but would also take the `live` ones that stay. */
export function branchFindings(abandoned: readonly Entry[], live: readonly Entry[] = []): Rot[] {
  return [...Map.groupBy(abandoned, ({ branch = "" }) => branch)].map(([branch, entries]) => {
    const ids = entries.map(({ id }) => id);
    const isAll = live.filter((entry) => entry.branch === branch).length === ids.length;
    return {
      kind: "abandoned_branch",
      ids,
      message:
        `The branch ${oneLine(branch, 100)} is gone and its work was not merged, ` +
        `but what was written there is still live: ${oneLine(ids.join(", "), 200)}.`,
      command: commandOf("remove", ...(isAll ? ["--branch", branch] : ids)),
      mend: { action: "remove", ids },
      facts: factsOf(branch),
    };
  });
}

export function ruleFinding(id: string, rule: string, facts: string): Rot {
  return {
    kind: "breaks_rule",
    ids: [id],
    message: `${id} seems to break ${rule}. Remove it, or change the rule.`,
    command: commandOf("remove", id),
    mend: { action: "remove", ids: [id] },
    facts,
  };
}

/** The entries that a person has already been asked to remove or replace. */
export function awaitingRemoval(sql: Sql): Set<string> {
  const ids = listEscalations(sql, {}).flatMap(({ escalation: { proposal, removes = [] } }) => {
    const held = proposal ? findProposal(sql, proposal)?.proposal : undefined;
    const target = held?.operation === "remove" ? held.target : undefined;
    return [target ?? [], held?.also ?? [], held?.supersedes ?? [], removes].flat();
  });
  return new Set(ids);
}
