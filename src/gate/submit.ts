/**
 * The way in for a proposal: record it, ask the judge while holding no lock, decide. With a judge
 * that answers at once, all of that is one transaction.
 */

import { runtime } from "#runtime";
import { plain } from "../document/entry.ts";
import type { Proposal } from "../document/proposal.ts";
import { currentVersion, entriesAt, liveEntry, requireEntry } from "../document/queries.ts";
import { isTextSection } from "../document/sections.ts";
import type { Model } from "../judge/model.ts";
import { nextId } from "../store/ids.ts";
import { headOf, isRedactedSince } from "../store/log.ts";
import type { Sql } from "../store/sql.ts";
import { GROUP_LIMIT } from "../store/store.ts";
import type { Transaction } from "../store/transaction.ts";
import { badInput, StewardError } from "../system/errors.ts";
import { refuseSecrets } from "../text/secrets.ts";
import { LIMITS, oneLine } from "../text/text.ts";
import { askNextRound, type JudgeAnswers, type Turn } from "./ask-judge.ts";
import { decideOrAsk } from "./decide.ts";
import {
  findProposal,
  findRequest,
  type ProposalRecord,
  type Recorded,
  STATUS_AFTER,
} from "./fold/proposals.ts";
import { type Gate, isInstant, isModel } from "./gate.ts";
import { type Subject, subjectOf } from "./model/answers.ts";
import { planChange } from "./plan.ts";
import { projectWarnings, withSightings } from "./project/inspect.ts";
import { checkReplaced } from "./replacing.ts";
import { asDryRun, type Verdict, verdictOf } from "./verdict.ts";

export async function submit(
  gate: Gate,
  given: Proposal,
  { dryRun = false } = {},
): Promise<Verdict> {
  const proposal = withSightings(gate, given);
  let id: string | undefined;
  const turn = (tx: Transaction, judged?: JudgeAnswers): Turn<Verdict> => {
    // A dry run keeps nothing, so each of its turns records the proposal anew.
    if (dryRun || !judged || !id) id = record(tx, gate, proposal);
    return takeTurn(tx, gate, id, judged);
  };
  const verdict = await takeTurns(gate, proposal.author_ref, turn, { dryRun });
  return withWarnings(gate, proposal, dryRun ? asDryRun(verdict) : verdict);
}

/** Decides a proposal that was recorded earlier, by a process that may have died since. */
export function finish(gate: Gate, id: string, author: string): Promise<Verdict> {
  return takeTurns(gate, author, (tx, judged) => takeTurn(tx, gate, id, judged));
}

/**
 * Runs `turn` in a write transaction. Whenever that ends in a question, asks the judge with no lock
 * held and runs it again with the answers, until there is a result.
 */
export async function takeTurns<Result>(
  gate: Gate,
  author: string,
  turn: (tx: Transaction, judged: JudgeAnswers | undefined) => Turn<Result>,
  { dryRun = false } = {},
): Promise<Result> {
  let judged: JudgeAnswers | undefined;
  let askedAt = 0;
  for (;;) {
    const decide = (tx: Transaction): Turn<Result> => {
      // The judge's reasons may quote what has been redacted while it was answering.
      if (judged && isRedactedSince(tx.sql, askedAt)) judged = undefined;
      const next = turn(tx, judged);
      if ("question" in next) askedAt = headOf(tx.sql).seq;
      return next;
    };
    const next = await (dryRun
      ? gate.store.rehearse(author, decide)
      : gate.store.write(author, decide));
    if ("result" in next) return next.result;
    judged = await askNextRound(gate, next.question, judged);
  }
}

function takeTurn(tx: Transaction, gate: Gate, id: string, judged?: JudgeAnswers): Turn<Verdict> {
  const { proposal, first, status } = findProposal(tx.sql, id) as ProposalRecord;
  if (!first) return decideOrAsk(tx, gate, proposal, { judged });
  const result = verdictOf(tx.sql, gate, proposal, first);
  if (status !== STATUS_AFTER[first.action])
    result.warnings.push(`This is the first result. ${id} is now ${status}.`);
  return { result };
}

async function withWarnings(gate: Gate, proposal: Proposal, verdict: Verdict): Promise<Verdict> {
  const aboutProject = await projectWarnings(gate, proposal, verdict);
  const aboutStore = verdict.dry_run ? [] : gate.store.takeWarnings();
  return { ...verdict, warnings: [...verdict.warnings, ...aboutProject, ...aboutStore] };
}

/**
 * Logs the proposal. This is the last point at which bad input is refused with nothing written.
 * Returns its id, which for a repeated `request_id` is that of the first.
 */
function record(tx: Transaction, { checkout, seen }: Gate, proposal: Proposal): string {
  const digest = proposal.request_id && digestOf(proposal);
  const earlier = proposal.request_id
    ? findRequest(tx.sql, proposal.request_id)?.proposal
    : undefined;
  if (earlier && earlier.digest === digest) return earlier.id;
  if (earlier) {
    throw badInput(
      "request_id_reused",
      `The request_id "${proposal.request_id}" belongs to ${earlier.id}, ` +
        "which proposed something else.",
      "Give each new proposal a request_id of its own.",
    );
  }
  // A change that waited must not pass for one made in sight of what others wrote meanwhile.
  const isChange = proposal.operation !== "append" || proposal.replaces !== undefined;
  const base_version = proposal.base_version ?? (isChange ? seen : undefined);
  const recorded = anchor(tx.sql, { ...checkout, ...proposal, base_version });
  tx.append({ type: "proposal_submitted", ...recorded, digest }, proposal.author_ref);
  return recorded.id;
}

/** The author is left out, because a retry may come from another session. */
function digestOf(proposal: Proposal): string {
  const { section, operation, target, old, content, base_version, ruling } = proposal;
  const { replaces, successor, also } = proposal;
  const fields = Object.entries({ ...content, replaces, successor, also }).filter(
    ([, value]) => value !== undefined,
  );
  const asked = [section, operation, target, old, fields.sort(), base_version];
  return runtime.sha256(JSON.stringify(ruling ? [...asked, ruling.by] : asked)).slice(0, 16);
}

/** Ties the proposal to the document: gives it an id, a base, and the id of its target. */
function anchor(sql: Sql, proposal: Proposal): Recorded {
  const version = currentVersion(sql);
  const base_version = proposal.base_version ?? version;
  if (base_version > version) {
    throw badInput(
      "unknown_version",
      `base_version is ${base_version}, but the document is at version ${version}.`,
      "Read the version with: handoff-steward status",
    );
  }
  const { section, operation, content } = proposal;
  if (isTextSection(section) && operation === "append") {
    refuseOverlong(
      section,
      [liveEntry(sql, section)?.text, content.text].filter(Boolean).join("\n"),
    );
  }
  for (const id of proposal.supersedes ?? []) requireEntry(sql, id);
  checkReplaced(sql, proposal);
  const target = isTextSection(section) ? section : findTarget(sql, proposal, base_version);
  const spliced =
    isTextSection(section) && proposal.old ? { content: splice(sql, proposal, base_version) } : {};
  return { id: nextId(sql, "P"), ...proposal, ...spliced, target, base_version };
}

function refuseOverlong(section: string, text: string): void {
  if (text.length <= LIMITS.textCharacters) return;
  const message = `${section} would grow past ${LIMITS.textCharacters} characters.`;
  throw badInput(
    "too_large",
    message,
    `Shorten it with: handoff-steward update ${section} TEXT --base N`,
  );
}

function findTarget(sql: Sql, proposal: Proposal, base: number): string | undefined {
  if (proposal.target) return requireEntry(sql, proposal.target).id;
  if (!proposal.old) return undefined;
  const old = plain(proposal.old);
  const ids = entriesAt(sql, base, false, proposal.section).flatMap(({ id, text }) =>
    plain(text) === old ? id : [],
  );
  if (ids.length === 1) return ids[0];
  throw noSingleMatch(proposal, base, ids);
}

/** In a text section, `old` and `new` replace one passage. */
function splice(sql: Sql, proposal: Proposal, base: number): { text: string } {
  const parts = (entriesAt(sql, base, false, proposal.section)[0]?.text ?? "").split(
    proposal.old ?? "",
  );
  if (parts.length !== 2)
    throw noSingleMatch(proposal, base, parts.length > 2 ? [`${parts.length - 1} places`] : []);
  const text = parts.join(proposal.content.text ?? "");
  refuseOverlong(proposal.section, text);
  return { text };
}

function noSingleMatch({ section, old }: Proposal, base: number, matches: string[]): Error {
  const quoted = `"${oneLine(old ?? "", 80)}"`;
  if (matches.length > 0) {
    const message = `${quoted} matches ${matches.join(", ")}.`;
    return badInput(
      "ambiguous_target",
      message,
      "Name the entry in content.id, or quote more of the text.",
    );
  }
  const message = `Nothing in ${section} at version ${base} reads ${quoted}.`;
  return badInput("unknown_id", message, `See the entries with: handoff-steward show ${section}`);
}

/**
 * Runs proposals in order and stops at the first that fails. An instant judge lets many share one
 * synced commit.
 */
export async function* submitAll(
  gate: Gate,
  proposals: readonly Proposal[],
  { dryRun = false } = {},
): AsyncGenerator<Verdict> {
  const { store } = gate;
  refuseSecrets(proposals, store.ownKeys());
  if (isModel(gate.judge) && !gate.obstacle)
    return yield* submitInBatches(gate, gate.judge, proposals, dryRun);
  if (
    !isInstant(gate.judge) &&
    !(gate.obstacle && (gate.fallback || (dryRun && isModel(gate.judge))))
  ) {
    for (const proposal of proposals) yield await submit(gate, proposal, { dryRun });
    return;
  }
  for (let start = 0; start < proposals.length; ) {
    // A dry run keeps nothing, so its proposals meet each other only within one transaction.
    const size = dryRun ? proposals.length : groupSizeAfter(start);
    const group = proposals.slice(start, start + size).map((one) => withSightings(gate, one));
    const decide = (tx: Transaction): Run =>
      runInOrder(tx, gate, group, dryRun ? Infinity : TURN_MS);
    const author = group[0]?.author_ref ?? "";
    const {
      verdicts,
      left = 0,
      error,
    } = await (dryRun ? store.rehearse(author, decide) : store.write(author, decide));
    for (const [at, verdict] of verdicts.entries())
      yield withWarnings(gate, group[at] as Proposal, dryRun ? asDryRun(verdict) : verdict);
    if (error) throw error;
    start += group.length - left;
  }
}

/** A long group ends after this time under the lock, so that other writers get their turn. */
const TURN_MS = 3000;

/**
 * A commit rewrites the projections and much of the index, so its cost grows with the store. Groups
 * that grow in step keep the sum linear.
 */
function groupSizeAfter(done: number): number {
  return Math.max(GROUP_LIMIT, Math.floor(done / 3));
}

interface Run {
  verdicts: Verdict[];
  /** How many proposals there was no time for. */
  left?: number;
  error?: StewardError;
}

function runInOrder(
  tx: Transaction,
  gate: Gate,
  proposals: readonly Proposal[],
  limitMs: number,
): Run {
  const verdicts: Verdict[] = [];
  const deadline = performance.now() + limitMs;
  for (const [at, proposal] of proposals.entries()) {
    if (at >= GROUP_LIMIT && performance.now() > deadline)
      return { verdicts, left: proposals.length - at };
    let id: string;
    try {
      id = record(tx, gate, proposal);
    } catch (error) {
      // `record` refuses before it appends, so those before this one can still be kept.
      if (error instanceof StewardError) return { verdicts, error };
      throw error;
    }
    const turn = takeTurn(tx, gate, id);
    if ("result" in turn) verdicts.push(turn.result);
  }
  return { verdicts };
}

/**
 * A model reads a few dozen proposals in one call. Each is then decided in its turn, from that
 * answer.
 */
async function* submitInBatches(
  gate: Gate,
  model: Model,
  proposals: readonly Proposal[],
  dryRun: boolean,
): AsyncGenerator<Verdict> {
  const [{ ensureModelRead }, { BATCH }] = [
    await import("./model/calls.ts"),
    await import("./model/limits.ts"),
  ];
  const tried: Subject[] = [];
  let obstacle: string | undefined;
  for (let start = 0; start < proposals.length && !obstacle; start += BATCH) {
    const batch = proposals.slice(start, start + BATCH);
    const subjects = await gate.store.rehearse("", (tx) =>
      batch.flatMap((proposal) => subjectIn(tx, gate, proposal) ?? []),
    );
    obstacle =
      subjects.length > 0 ? await ensureModelRead(gate, model, subjects, tried) : undefined;
    if (dryRun) tried.push(...subjects);
    // Asking about the rest would only spend a deadline on each batch.
    else if (obstacle) yield* submitAll({ ...gate, obstacle }, proposals.slice(start));
    else for (const proposal of batch) yield await submit(gate, proposal);
  }
  obstacle ??= "In a dry run, the judge does not read a change to an entry that the same run adds.";
  if (dryRun) yield* submitAll({ ...gate, obstacle }, proposals, { dryRun });
}

/** What a model must read for a proposal. One that is refused now may yet be valid in its turn. */
function subjectIn(tx: Transaction, gate: Gate, proposal: Proposal): Subject | undefined {
  try {
    const { proposal: recorded, first } = findProposal(
      tx.sql,
      record(tx, gate, proposal),
    ) as ProposalRecord;
    return first ? undefined : subjectOf(planChange(tx.sql, recorded));
  } catch (error) {
    if (error instanceof StewardError) return undefined;
    throw error;
  }
}
