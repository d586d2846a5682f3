import { plain, slotOf } from "../document/entry.ts";
import { entriesInSlot, entryWithFingerprint, heirOf } from "../document/queries.ts";
import { isCompared, sectionOf } from "../document/sections.ts";
import type { Neighbours } from "../store/search.ts";
import type { Sql } from "../store/sql.ts";
import type { JudgeAnswers } from "./ask-judge.ts";
import { asCompared } from "./candidates.ts";
import { ruledCompatible } from "./fold/escalations.ts";
import type { Clash } from "./fold/proposals.ts";
import { type Gate, isModel } from "./gate.ts";
import { PROBABILITY } from "./model/answers.ts";
import { addsWords, overtakenIn, type Plan, replacedBy } from "./plan.ts";
import { onSameQuestion } from "./same-question.ts";

const MOST_CHECKS = 2;

/** Entries that give the same key, in the same scope, another value. */
export function keyClashes(sql: Sql, plan: Plan): Clash[] {
  const slot = addsWords(plan) ? slotOf(plan.content) : undefined;
  return (slot ? entriesInSlot(sql, slot) : [])
    .filter(
      (entry) =>
        plain(entry.value) !== plain(plan.content.value) && !replacedBy(plan).includes(entry.id),
    )
    .filter((entry) => !ruledCompatible(sql, plan.fingerprint, asCompared(entry).fingerprint))
    .map(({ id, key, value }) => ({
      id,
      probability: 1,
      why: `${key}: ${plan.content.value} against ${value}`,
    }));
}

/** The entries live at this moment that the judge found in conflict, likeliest first. */
export function judgedClashes(
  sql: Sql,
  gate: Gate,
  judged: JudgeAnswers | undefined,
  except: readonly string[],
): Clash[] {
  if (!judged) return [];
  return [...judged.pairs]
    .filter(([, { probability }]) => probability > gate.settings.conflict_probability)
    .filter(([fingerprint]) => !ruledCompatible(sql, judged.fingerprint, fingerprint))
    .flatMap(([fingerprint, { probability, why }]) => {
      const id = entryWithFingerprint(sql, fingerprint)?.id;
      return id && isCompared(sectionOf(id)) && !except.includes(id)
        ? [{ id, probability, why }]
        : [];
    })
    .sort((one, other) => other.probability - one.probability);
}

/** What the writer is asked about. A model that has read the notes has the last word. */
export function worthChecking(
  sql: Sql,
  gate: Gate,
  plan: Plan,
  neighbours: Neighbours,
  judged: JudgeAnswers | undefined,
): string[] {
  const doubts = isModel(gate.judge) || judged?.unreviewed ? doubtsOf(sql, gate, plan, judged) : [];
  const wasRead = isModel(gate.judge) && !judged?.unreviewed;
  const alike = wasRead ? [] : onSameQuestion(sql, plan, neighbours, judged);
  return [...new Set([...doubts.map(({ id }) => id), ...alike])].slice(0, MOST_CHECKS);
}

/** The conflicts that are suspected, and not certain. */
function doubtsOf(sql: Sql, gate: Gate, plan: Plan, judged?: JudgeAnswers): Clash[] {
  const lenient = { ...gate, settings: { ...gate.settings, conflict_probability: 0 } };
  const found = judgedClashes(sql, lenient, judged, replacedBy(plan));
  return found.filter(({ probability }) => probability === PROBABILITY.unsure);
}

/** A change to a replaced entry competes with whatever now stands in its place. */
export function successorClash(sql: Sql, { proposal, target }: Plan): Clash[] {
  const lost = !target && proposal.operation === "update" ? (proposal.target ?? "") : "";
  const heir = lost && heirOf(sql, lost)?.id;
  return [...(heir ? [{ id: lost, heir }] : []), ...overtakenIn(sql, proposal, target)].map(
    ({ id, heir }) => ({ id: heir, probability: 1, why: `it already replaces ${id}` }),
  );
}

/** Joins lists of clashes, keeping the first clash with each entry. */
export function distinctClashes(...lists: Clash[][]): Clash[] {
  return lists
    .flat()
    .filter((clash, index, all) => all.findIndex(({ id }) => id === clash.id) === index);
}
