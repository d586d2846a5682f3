/**
 * An escalation as a person needs it: both sides in full, the judge's answers, and the commands
 * that settle it.
 */

import { join } from "node:path";
import type { Content, Entry } from "../../document/entry.ts";
import type { ProposalOperation } from "../../document/proposal.ts";
import { entryAt, liveEntry } from "../../document/queries.ts";
import { isTextSection, type Section } from "../../document/sections.ts";
import type { Answers, ConflictAnswer } from "../../judge/judge.ts";
import { StoreFolder } from "../../store/folder.ts";
import { FILES } from "../../store/layout.ts";
import { headOf } from "../../store/log.ts";
import type { DerivedFiles } from "../../store/projections.ts";
import type { Sql } from "../../store/sql.ts";
import type { Escalation, EscalationRecord } from "../fold/escalations.ts";
import { findEscalation, openEscalationIds } from "../fold/escalations.ts";
import { type Clash, findProposal, type GateReport, type Recorded } from "../fold/proposals.ts";
import { amended } from "./amendment.ts";
import { rollbackOfRuling } from "./undone.ts";

export type Conflict = Entry & ConflictAnswer;

export interface Proposed extends Partial<Content> {
  id: string;
  author_ref: string;
  section: Section;
  operation: ProposalOperation;
  target?: string;
  replaces?: string[];
  base_version: number;
  summary?: string;
}

export interface EscalationBrief
  extends Pick<Escalation, "id" | "kind" | "reason" | "version" | "detail" | "subject"> {
  status: "open" | "closed";
  /** Why it waits, in a sentence. */
  message: string;
  opened_at: string;
  opened_by: string;
  proposal?: Proposed;
  /** The entry that the proposal would change. */
  target?: Entry;
  /** The entries that it says it replaces or, for a `replace`, the one that would stand instead. */
  replaces?: Entry[];
  successor?: Entry;
  conflicts: Conflict[];
  /** The entries that accepting removes, besides any `target`. */
  removes?: Entry[];
  gate?: GateReport;
  answers?: Omit<Answers, "conflicts">;
  commands: { does: string; run: string }[];
  ruling?: EscalationRecord["closing"];
  /** The person whose words `proposal` now has, since their amendment could not be applied. */
  amended_by?: string;
  /** The version in which a rollback undid what the ruling had done. */
  rolled_back_in?: number;
}

const WHY_HELD: Record<string, string> = {
  conflict: "It contradicts the live document.",
  edit_conflict: "What it changes has changed since its author read it.",
  settled: "It changes the goal, or a decision that is not its author's alone.",
  one_step: "A person made this change in one step.",
  judge_unavailable: "The judge gave no answer. `handoff-steward recheck` asks it again.",
  judge_refused: "The judge refused this text.",
  contended:
    "The document kept changing while it was judged. `handoff-steward recheck` asks again.",
  uncertain: "The judge is not sure what it means.",
  needs_human: "The judge sees a risk in merging it.",
};

export function whyHeld({
  kind,
  reason,
  detail,
}: Pick<Escalation, "kind" | "reason" | "detail">): string {
  if (kind === "dispute") return "Two live entries may contradict each other.";
  return (kind === "proposal" ? WHY_HELD[reason] : detail) ?? reason;
}

/** Gives clashes their entries, as they were at a version. */
export function withEntries(sql: Sql, clashes: readonly Clash[], version: number): Conflict[] {
  return clashes.flatMap((clash) => {
    const entry = entryAt(sql, clash.id, version);
    return entry ? [{ ...entry, ...clash }] : [];
  });
}

export function isLeaving(proposal?: Pick<Proposed, "operation">): boolean {
  return proposal?.operation === "remove" || proposal?.operation === "done";
}

/** The entries that a case is about, each once. */
export function entriesOf(brief: EscalationBrief): Entry[] {
  const { target, conflicts, replaces = [], removes = [], successor } = brief;
  const all = [target ?? [], conflicts, replaces, removes, successor ?? []].flat();
  return [...new Map(all.map((entry) => [entry.id, entry])).values()];
}

/** Its entries are as they were at the version `at`, by default when it was briefed. */
export function briefOf(
  sql: Sql,
  { escalation, opened_at, opened_by, closing }: EscalationRecord,
  at = escalation.version,
): EscalationBrief {
  const { id, kind, reason, version, detail, subject } = escalation;
  const held = escalation.proposal ? findProposal(sql, escalation.proposal) : undefined;
  const proposal = held && amended(sql, held.proposal, escalation.amendment);
  const rolled_back_in = closing && rollbackOfRuling(sql, closing)?.version;
  const amended_by = escalation.amendment?.by;
  const remarks = [
    amended_by && `The proposed words are as ${amended_by} amended them.`,
    rolled_back_in && `The rollback in version ${rolled_back_in} has undone its ruling.`,
  ];
  const changed = proposal && isTextSection(proposal.section) ? proposal.section : proposal?.target;
  return {
    id,
    kind,
    reason,
    status: closing ? "closed" : "open",
    message: [whyHeld(escalation), ...remarks].filter(Boolean).join(" "),
    detail: kind === "notice" ? undefined : detail,
    subject,
    version,
    opened_at,
    opened_by,
    proposal: proposal && {
      id: proposal.id,
      author_ref: proposal.author_ref,
      section: proposal.section,
      operation: proposal.operation,
      target: proposal.target,
      replaces: proposal.replaces,
      base_version: proposal.base_version,
      ...proposal.content,
      summary: proposal.summary,
    },
    target: changed ? entryAt(sql, changed, at) : undefined,
    replaces: proposal?.replaces?.flatMap((old) => entryAt(sql, old, at) ?? []),
    successor: proposal?.successor ? entryAt(sql, proposal.successor, at) : undefined,
    conflicts: withEntries(sql, escalation.conflicts, at),
    removes: (escalation.removes ?? proposal?.also)?.flatMap(
      (removed) => entryAt(sql, removed, at) ?? [],
    ),
    gate: held?.latest?.gate,
    answers: held?.latest?.answers,
    commands: closing ? [] : commandsFor(sql, escalation, proposal),
    ruling: closing,
    amended_by,
    rolled_back_in,
  };
}

function commandsFor(
  sql: Sql,
  { id, kind, conflicts, choices }: Escalation,
  proposal?: Recorded,
): EscalationBrief["commands"] {
  const command = (does: string, flags: string): { does: string; run: string } => ({
    does,
    run: `handoff-steward resolve ${id} ${flags} --by NAME`,
  });
  const ids = conflicts.map((clash) => clash.id).filter((other) => liveEntry(sql, other));
  if (kind === "dispute") {
    if (ids.length < 2) return [command("Close the case, changing nothing", "--coexist")];
    const drops = ids.map((loser) => command(`Drop ${loser}`, `--supersede ${loser}`));
    return [...drops, command("Let both stand", "--coexist")];
  }
  const reject = command(choices?.reject ?? "Keep the document as it is", "--reject");
  const accept = command(choices?.accept ?? "Accept it", "--accept");
  if (proposal && isLeaving(proposal)) {
    const { target = "", also = [], successor } = proposal;
    const isLive = (other: string): boolean => liveEntry(sql, other) !== undefined;
    const canGo = [target, ...also].some(isLive) && (!successor || isLive(successor));
    return canGo ? [reject, accept] : [reject];
  }
  if (kind === "notice") return [reject, accept];
  const amend = command("Accept it in other words", "--amend TEXT");
  if (ids.length === 0) return [reject, accept, amend];
  const supersede = ids.map((loser) => `--supersede ${loser}`).join(" ");
  return [
    reject,
    command(`Accept it in place of ${ids.join(", ")}`, `--accept ${supersede}`),
    command("Let both stand", "--accept --coexist"),
    amend,
  ];
}

/** One file for each open escalation, in the store's `escalations/`. */
export const escalationFiles: DerivedFiles = {
  update(sql, root, since) {
    const folder = new StoreFolder(root);
    folder.makeFolder(FILES.escalations);
    const unclaimed = new Set(
      folder.list(FILES.escalations).filter((name) => /^\.?esc-\d+\.json(\.draft)?$/.test(name)),
    );
    const refreshed = sql.column(
      "SELECT payload ->> 'id' FROM events WHERE seq > ? AND type = 'escalation_refreshed'",
      since ?? headOf(sql).seq,
    );
    for (const id of openEscalationIds(sql)) {
      const name = `esc-${id.slice(2)}.json`;
      if (unclaimed.delete(name) && since !== undefined && !refreshed.includes(id)) continue;
      const record = findEscalation(sql, id);
      if (!record || !/^E-\d+$/.test(id)) continue;
      const json = `${JSON.stringify(briefOf(sql, record), null, 2)}\n`;
      folder.write(join(FILES.escalations, name), json, { locked: true });
    }
    for (const name of unclaimed) folder.remove(join(FILES.escalations, name));
  },
};
