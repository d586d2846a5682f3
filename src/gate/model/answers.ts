/**
 * What a model has said about a statement so far, and which live entries it has yet to compare it
 * with.
 */

import { type Content, fingerprintOf } from "../../document/entry.ts";
import { type Worded, wordedSince } from "../../document/queries.ts";
import { COMPARED_SECTIONS, type Section } from "../../document/sections.ts";
import type { ConflictAnswer } from "../../judge/judge.ts";
import type { Note } from "../../judge/question.ts";
import { hashAt } from "../../store/log.ts";
import type { Sql } from "../../store/sql.ts";
import type { Checkout } from "../../system/refs.ts";
import type { Gate } from "../gate.ts";
import { addsWords, type Plan, replacedBy } from "../plan.ts";
import type { Calls, ModelCall } from "./calls-table.ts";

/**
 * The sections whose new entries are worth a call to the model: those that can contradict each
 * other, and next actions, which can plan what a dead end rules out.
 */
const READ_SECTIONS: readonly Section[] = [...COMPARED_SECTIONS, "next_actions"];

/**
 * A model says only whether it is sure. These put its doubt below the default
 * `conflict_probability`.
 */
export const PROBABILITY = { sure: 1, unsure: 0.5 } as const;

/** A statement for a model to read: a proposal's, or that of a live entry it has not seen. */
export interface Subject {
  note: Note;
  fingerprint: string;
  /** The entries with which it may disagree freely. */
  except: readonly string[];
  /** For a live entry, the version since which it has had these words. */
  since?: number;
}

export function canContradict(section: Section | undefined): boolean {
  return READ_SECTIONS.some((read) => read === section);
}

export function noteOf(
  id: string,
  section: Section,
  { text, key, value, scope, basis, branch }: Content & Checkout,
): Note {
  return { id, section, text, key, value, scope, basis, branch };
}

export function subjectOf(plan: Plan): Subject | undefined {
  const { id, section } = plan.proposal;
  if (!addsWords(plan) || !canContradict(section)) return undefined;
  const note = noteOf(id, section, { ...plan.content, branch: plan.proposal.branch });
  return { note, fingerprint: fingerprintOf(section, note), except: replacedBy(plan) };
}

export function modelKeyOf({ judge, settings }: Gate): string {
  return `${judge.name} ${settings.model}`;
}

export interface Recalled {
  /** The conflicts that were found, by the other note's fingerprint. */
  conflicts: Map<string, ConflictAnswer>;
  /** The live entries that no answer covers. */
  unread: Worded[];
  /** Whether one of those is an entry that the statement does not replace. */
  needsCall: boolean;
  /** The calls in which it was a new note. */
  calls: ModelCall[];
}

export function recall(
  sql: Sql,
  calls: Calls,
  gate: Gate,
  { fingerprint, except, since }: Subject,
): Recalled {
  // After a `restore`, a call may be about a document that the log no longer holds.
  const isValid = ({ head }: ModelCall): boolean => hashAt(sql, head.seq) === head.hash;
  const about = calls.about(modelKeyOf(gate), fingerprint).filter(isValid);
  const answered = about.filter(({ answer }) => answer);
  const own = answered.filter(({ added }) => added.includes(fingerprint));
  const later =
    since === undefined
      ? []
      : calls.since(modelKeyOf(gate), since).filter(({ answer }) => answer?.whole);
  const met = new Set([
    fingerprint,
    ...own.flatMap(({ waiting }) => waiting),
    ...[...answered, ...later.filter(isValid)].flatMap(({ added }) => added),
  ]);
  const readUpTo = Math.max(-1, ...own.map(({ version }) => version));
  const unread = wordedSince(sql, readUpTo, COMPARED_SECTIONS).filter(
    ({ fingerprint }) => !met.has(fingerprint),
  );

  const conflicts: Recalled["conflicts"] = new Map();
  for (const { fingerprints, why, sure } of [...answered, ...later].flatMap(
    ({ answer }) => answer?.conflicts ?? [],
  )) {
    const other =
      fingerprints.includes(fingerprint) && fingerprints.find((one) => one !== fingerprint);
    if (other && (sure || !conflicts.has(other))) {
      conflicts.set(other, { probability: sure ? PROBABILITY.sure : PROBABILITY.unsure, why });
    }
  }
  return {
    conflicts,
    unread,
    needsCall: unread.some(({ id }) => !except.includes(id)),
    calls: about.filter(({ added }) => added.includes(fingerprint)),
  };
}
