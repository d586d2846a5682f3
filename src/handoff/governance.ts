/** A governed task's contract is named by hash, never copied: its state changes only there. */
import { readFileSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { badInput, messageOf } from "../system/errors.ts";
import { isFile } from "../system/files.ts";
import { isRecord } from "../text/json.ts";
import { decode, LIMITS, oneLine } from "../text/text.ts";
import type { Governance } from "./record.ts";
import { type HandoffRequest, REVIEW_VALUES } from "./request.ts";
import type { Workspace } from "./workspace/workspace.ts";

export const REVIEW_ELEMENTS = ["review_purpose", ...Object.keys(REVIEW_VALUES)] as (
  | "review_purpose"
  | keyof typeof REVIEW_VALUES
)[];

/** The keys that say which contract this is, and which round of it. */
const LABELS = ["schema_version", "change_id", "current_batch", "attempt", "contract_revision"];
const BLOCK =
  /<!--\s*COOP_HANDOFF_CONTRACT_START\s*-->([\s\S]*?)<!--\s*COOP_HANDOFF_CONTRACT_END\s*-->/;

export async function governanceOf(
  request: HandoffRequest,
  workspace: Workspace,
  warnings: string[],
): Promise<Governance | undefined> {
  const names = [...REVIEW_ELEMENTS, "same_reviewer_instance"] as const;
  if (
    !request.contract &&
    !request.governance_binding_status &&
    names.every((name) => !request[name])
  )
    return undefined;
  const given = (value?: string): string | null =>
    value && !/^(unresolved|待解决)$/i.test(value) ? value : null;
  const review = Object.fromEntries(names.map((name) => [name, given(request[name])]));
  refuseMixedReview(review);
  if (!request.governance_binding_status) {
    warnings.push(
      "The binding counts as pending, so this package is read-only. " +
        "See --governance-binding-status.",
    );
  }
  return {
    contract: request.contract ? await contractOf(request.contract, workspace) : undefined,
    governance_binding_status: request.governance_binding_status ?? "pending",
    review,
  };
}

/** A review bears a gate or is advice, in all three of the elements that say so. */
function refuseMixedReview(review: Governance["review"]): void {
  const stated = [
    review.reviewer_role,
    review.independence_requirement,
    review.result_authority,
  ].filter(Boolean);
  const gateBearing = stated.filter((value) => !value?.startsWith("advisory"));
  if (gateBearing.length === 0) return;
  const hint =
    "A gate-bearing review is independent-reviewer, distinct-contract-instance, " +
    "governed-review-evidence and control-plane-high.";
  if (gateBearing.length < stated.length) {
    throw badInput(
      "bad_review",
      `These mix a gate-bearing review with an advisory one: ${stated.join(", ")}.`,
      hint,
    );
  }
  if (review.capability_profile && review.capability_profile !== "control-plane-high") {
    throw badInput(
      "bad_review",
      `A gate-bearing review cannot be ${review.capability_profile}.`,
      hint,
    );
  }
}

async function contractOf(typed: string, workspace: Workspace): Promise<Governance["contract"]> {
  const path = workspace.name(typed);
  const file = resolve(workspace.worktree, path);
  const size = isFile(file) ? statSync(file).size : 0;
  const refuse = (cause: string): Error =>
    badInput(
      "bad_contract",
      `The contract ${oneLine(typed)} ${cause}.`,
      "Give --contract the path of its status.md.",
    );
  if (size === 0) throw refuse("is missing or empty");
  if (size > LIMITS.importBytes) throw refuse(`is larger than ${LIMITS.importBytes >> 20} MiB`);
  const block = BLOCK.exec(decode(readFileSync(file), typed))?.[1] ?? "";
  const { parse } = await import("yaml");
  let keys: unknown;
  try {
    keys = parse(block.replace(/^\s*```.*$/gm, ""), { schema: "failsafe", logLevel: "error" });
  } catch (error) {
    throw refuse(`is not valid YAML: ${oneLine(messageOf(error), 120)}`);
  }
  const labels = LABELS.flatMap((name) => {
    const value = isRecord(keys) ? keys[name] : undefined;
    return typeof value === "string" ? [[name, oneLine(value, 200)]] : [];
  });
  return { path, sha256: workspace.digest(file), labels: Object.fromEntries(labels) };
}
