/** The text that an amendment starts from. */
import { diffArrays } from "diff";
import { entryAt } from "../../document/queries.ts";
import { isTextSection } from "../../document/sections.ts";
import type { Sql } from "../../store/sql.ts";
import type { Escalation } from "../fold/escalations.ts";
import { findProposal } from "../fold/proposals.ts";
import { leaves, planChange } from "../plan.ts";
import { amended } from "./amendment.ts";

/**
 * An amended update replaces the whole text. So it starts from the merge, and where the two sides
 * collide it has both, for the person to choose from.
 */
export function draftOf(sql: Sql, { proposal: id = "", amendment }: Escalation): string {
  const held = findProposal(sql, id)?.proposal;
  const proposal = held && amended(sql, held, amendment);
  if (!proposal || leaves(proposal)) return "";
  if (proposal.operation === "append") return proposal.content.text ?? "";
  const { content, target, collision } = planChange(sql, proposal);
  if (!target || !collision) return content.text;
  if (!isTextSection(target.id) && !target.text.includes("\n")) return content.text;
  const read = new Set(entryAt(sql, target.id, proposal.base_version)?.text.split("\n"));
  return diffArrays(target.text.split("\n"), content.text.split("\n"))
    .flatMap(({ removed, value }) => (removed ? value.filter((line) => !read.has(line)) : value))
    .join("\n");
}
