import { runtime } from "#runtime";
import { shellLine } from "../system/program.ts";

export const FINDING_KINDS = [
  "missing_evidence",
  "changed_evidence",
  "abandoned_branch",
  "breaks_rule",
  "stale_state",
  "silent_claim",
  "unreviewed",
] as const;
export type FindingKind = (typeof FINDING_KINDS)[number];

export interface ReviewFinding {
  kind: FindingKind;
  ids: string[];
  message: string;
  /** A line of shell that mends it. */
  command: string;
}

/** What a finding's command does, for a door that must not run a line of shell. */
export type FindingMend =
  | { action: "cite"; id: string; evidence: string[]; drop_evidence: string[] }
  | { action: "remove"; ids: string[] }
  | { action: "rewrite_state" }
  | { action: "release"; id: string; claim: number }
  | { action: "recheck" };

/** A finding with a digest of what it rests on. A dismissal lasts while that stays the same. */
export interface Rot extends ReviewFinding {
  facts: string;
  mend: FindingMend;
}

export function factsOf(...facts: unknown[]): string {
  return runtime.sha256(JSON.stringify(facts)).slice(0, 16);
}

export function commandOf(...words: string[]): string {
  return shellLine(["handoff-steward", ...words]);
}
