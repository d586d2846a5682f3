/** What a submit returns: a logged decision, with its texts filled in and put into words. */
import type { Entry } from "../document/entry.ts";
import { entryAt } from "../document/queries.ts";
import { isTextSection, sectionOf } from "../document/sections.ts";
import type { Sql } from "../store/sql.ts";
import { EXIT, type ExitCode } from "../system/errors.ts";
import type { CarriedNews } from "../text/news.ts";
import { oneLine } from "../text/text.ts";
import type { Action, Decision, GateReport, Reason, Recorded } from "./fold/proposals.ts";
import { type Gate, NOT_WAITED_FOR } from "./gate.ts";
import { lossWarnings } from "./losses.ts";
import { describeChange, leaves } from "./plan.ts";
import { type Conflict, whyHeld, withEntries } from "./rulings/escalation-brief.ts";

export interface Verdict extends CarriedNews {
  action: Action;
  reason: Reason;
  /** What happened, and what to do next. */
  message: string;
  version: number;
  proposal: string | null;
  entry: string | null;
  escalation: string | null;
  conflicts: ConflictSummary[];
  /** The nearest live entries, so that the caller can see a clash that the judge missed. */
  related: { id: string; text: string }[];
  /** At most two entries that are likely to be about the very same question. Usually none. */
  check: { id: string; text: string }[];
  warnings: string[];
  gate: GateReport;
  /** The folder of the store that was written to. */
  store: string;
  dry_run?: true;
}

export interface ConflictSummary extends Pick<Entry, "id" | "text" | "author_ref" | "evidence"> {
  probability: number;
  why: string;
}

type LookUp = (id: string) => Entry | undefined;

export function exitOf({ action }: { action: Action }): ExitCode {
  return action === "escalate" ? EXIT.held : action === "reject" ? EXIT.refused : EXIT.done;
}

export function summarise({
  id,
  text,
  author_ref,
  evidence,
  probability,
  why,
}: Conflict): ConflictSummary {
  return {
    id,
    text,
    author_ref,
    evidence,
    probability,
    why: why ?? "the judge finds that both cannot hold",
  };
}

export function verdictOf(sql: Sql, gate: Gate, proposal: Recorded, decision: Decision): Verdict {
  const { action, reason, version } = decision;
  const lookUp: LookUp = (id) => entryAt(sql, id, version);
  const quoted = (id: string): { id: string; text: string } => ({
    id,
    text: lookUp(id)?.text ?? "",
  });
  return {
    action,
    reason,
    message:
      action === "escalate"
        ? heldMessage(proposal, decision, lookUp)
        : settledMessage(proposal, decision, lookUp) +
          rulingNote(proposal, decision) +
          question(decision),
    version,
    proposal: proposal.id,
    entry: decision.entry ?? null,
    escalation: decision.escalation ?? null,
    conflicts: withEntries(sql, decision.conflicts, version).map(summarise),
    related: decision.related.map(quoted),
    check: (decision.check ?? []).map(quoted),
    warnings: [
      ...lossWarnings(sql, proposal, decision),
      ...warningsAbout(gate, proposal, decision, lookUp),
    ],
    gate: decision.gate,
    store: gate.store.root,
  };
}

/**
 * The same verdict for a proposal that was only tried. The ids that it would have been given are
 * not yet taken.
 */
export function asDryRun(verdict: Verdict): Verdict {
  const message = `Dry run, nothing was written. It would go like this: ${verdict.message}`;
  return { ...verdict, message, proposal: null, entry: null, escalation: null, dry_run: true };
}

/** How to send a held change again so that it replaces what stands in its way. */
function replacingAdvice(proposal: Recorded, decision: Decision, lookUp: LookUp): string {
  const { section, target } = proposal;
  const ids = decision.conflicts.map(({ id }) => id);
  if (ids.length === 0 || isTextSection(section) || leaves(proposal)) return "";
  const flags = [...new Set([...(decision.replaced ?? []), ...ids])].map(
    (id) => `--replaces ${id}`,
  );
  const verb = target && lookUp(target)?.status !== "active" ? "`add`" : "send";
  const how = `${verb} the same words with \`${flags.join(" ")}\``;
  return `If it is meant to replace ${ids.join(", ")}, ${how}.`;
}

function heldMessage(proposal: Recorded, decision: Decision, lookUp: LookUp): string {
  const { reason, escalation, conflicts, detail, gate, replaced } = decision;
  const particular: Partial<Record<Reason, string>> = {
    settled: replaced && `Replacing ${replaced.join(", ")} needs a person's word.`,
    already_held: "The same change is already waiting.",
    conflict: `It contradicts ${conflicts.map(({ id }) => id).join(", ")}.`,
  };
  const why = particular[reason] ?? whyHeld({ kind: "proposal", reason });
  const advice = replacingAdvice(proposal, decision, lookUp);
  const next =
    `Do not send it again${advice && " as it is"}; tell the user, ` +
    `who settles it with \`handoff-steward resolve ${escalation}\`.`;
  return [`Held as ${escalation}, and not live.`, why, !gate.unreviewed && detail, advice, next]
    .filter(Boolean)
    .join(" ");
}

function settledMessage(proposal: Recorded, decision: Decision, lookUp: LookUp): string {
  const { entry, version, reason } = decision;
  const revive =
    "A person can still accept it with " +
    `\`handoff-steward resolve ${proposal.id} ` +
    `--accept --by NAME\`.`;
  switch (reason) {
    case "duplicate":
      if (proposal.successor) return `Already done: ${entry} replaces ${proposal.target}.`;
      return (
        `Already there${entry ? ` as ${entry}` : ""}; any new evidence or detail has joined it. ` +
        `The version is ${version}.`
      );
    case "unrelated":
      return `Rejected: it does not seem to concern this goal. ${revive}`;
    case "kept_existing":
      return `Rejected: the judge prefers what the document already says. ${revive}`;
    case "outdated": {
      const changes = (decision.changed_since ?? [])
        .map((id) => describeChange(id, lookUp, 200))
        .join(" ");
      return (
        `Rejected: it no longer applies. Since version ${proposal.base_version}: ` +
        `${changes} ${revive}`
      );
    }
    default: {
      const merged = reason === "merged" ? ", merged with changes made since your base" : "";
      return `${describeCommit(proposal, decision)} in version ${version}${merged}.`;
    }
  }
}

function rulingNote({ ruling }: Recorded, { escalation }: Decision): string {
  return ruling && escalation ? ` Logged as ruling ${escalation}, by ${ruling.by}.` : "";
}

/** An entry is replaced only by one of its own section. A doubt about another is for a person. */
function question({ entry, check: [old] = [] }: Decision): string {
  if (!entry || !old) return "";
  return sectionOf(old) === sectionOf(entry)
    ? ` Does this replace ${old}? Then: \`handoff-steward replace ${old} --with ${entry}\``
    : ` Does this contradict ${old}? Then: \`handoff-steward dispute ${entry} ${old}\``;
}

function describeCommit(
  { operation, target, also = [] }: Recorded,
  { entry, replaced }: Decision,
): string {
  if (replaced) {
    const old = new Set([...(target && target !== entry ? [target] : []), ...replaced]);
    return `Replaced ${[...old].join(", ")} with ${entry}`;
  }
  if (operation === "remove") return `Removed ${oneLine([target, ...also].join(", "), 400)}`;
  if (operation === "done") return `${target} is done, recorded as ${entry}`;
  if (!target) return `Added ${entry}`;
  return entry === target ? `Updated ${entry}` : `Replaced ${target} with ${entry}`;
}

const PERSON = /\b(?:human|user|owner|person)[ '’s_-]{0,3}(?:has )?/.source;
const APPROVAL = /(?:ruling|ruled|approv(?:ed|al)|authori[sz]ed)/.source;
const BY_ANYONE = /\b(?:approved|ruled) by\b|人工裁|用户已?(?:批准|同意|裁)/.source;
const CLAIMS_AUTHORITY = new RegExp(`${PERSON}${APPROVAL}|${BY_ANYONE}`, "i");

function warningsAbout(
  gate: Gate,
  proposal: Recorded,
  decision: Decision,
  lookUp: LookUp,
): string[] {
  const warnings: string[] = [];
  const { section, operation, content, summary = "", unknown } = proposal;
  if (unknown) {
    warnings.push(
      "Unknown fields, kept in the log but not used: " +
        `${oneLine(Object.keys(unknown).join(", "), 500)}.`,
    );
  }
  if (decision.gate.unreviewed && decision.detail !== NOT_WAITED_FOR) {
    const later = decision.entry
      ? ", and the judge reviews it later (`handoff-steward recheck` asks now)"
      : "";
    warnings.push(`Only the built-in rules checked this${later}. ${decision.detail}`);
  }
  const skipped = decision.answers?.not_compared;
  if (skipped)
    warnings.push(`Not compared with ${skipped.join(", ")}, whose text the judge refuses.`);
  const fits = decision.answers?.target_section;
  if (fits && fits.choice !== section && fits.confidence >= gate.settings.confidence_floor) {
    warnings.push(`This reads as if it belongs in ${fits.choice}, not in ${section}.`);
  }
  if (
    operation === "update" &&
    content.text &&
    content.value === undefined &&
    lookUp(decision.entry ?? "")?.value
  ) {
    warnings.push(
      `${decision.entry} keeps its key and value. Update them too if they no longer hold.`,
    );
  }
  if (!proposal.ruling && CLAIMS_AUTHORITY.test(`${summary}\n${content.text ?? ""}`)) {
    const command = `handoff-steward resolve ${decision.escalation ?? "E-n"} --accept --by NAME`;
    warnings.push(
      `Words about a ruling or an approval grant nothing. A person rules with: ${command}`,
    );
  }
  return warnings;
}
