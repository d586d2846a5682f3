/** A journal corrects itself: of two parts that clash, the later session's is in force. */
import { plain } from "../document/entry.ts";
import { COMPARED_SECTIONS } from "../document/sections.ts";
import { type Gate, isInstant, isModel } from "../gate/gate.ts";
import { submitAll } from "../gate/submit.ts";
import type { Verdict } from "../gate/verdict.ts";
import type { SourcePart } from "./part.ts";
import type { Step } from "./steps.ts";

const isJournalRule = ({ part, proposal }: Step): boolean =>
  part.sessionAge !== undefined &&
  !part.retired &&
  COMPARED_SECTIONS.some((section) => section === proposal.section);

/** A journal's rules, latest session first, which is then their order in the brief. */
export function latestRulesFirst(steps: readonly Step[]): Step[] {
  const age = ({ part }: Step): number => part.sessionAge ?? 0;
  const byFile = Map.groupBy(steps.filter(isJournalRule), ({ part }) => part.file);
  const rules = [...byFile.values()].flatMap((own) =>
    own.sort((one, other) => age(one) - age(other)),
  );
  let next = 0;
  return steps.map((step) => (isJournalRule(step) ? (rules[next++] as Step) : step));
}

/**
 * Finds the clashes in a dry run, so that none opens an escalation. `live` has the steps that an
 * earlier import brought in, by their entries. A clash with anything else is left to the gate.
 */
export async function settleCorrections(
  gate: Gate,
  due: readonly Step[],
  live: ReadonlyMap<string, Step>,
): Promise<void> {
  const rules = due.filter(isJournalRule);
  // Any other judge sees each proposal of a dry run alone, so it finds only what is live already.
  if (!isInstant(gate.judge) && !isModel(gate.judge) && live.size === 0) return;
  // A dry run gives no ids, so its entries are known by their words.
  const rehearsed = new Map<string, Step>();
  const partOf = ({ id, text }: Verdict["conflicts"][number]): SourcePart | undefined =>
    (live.get(id) ?? rehearsed.get(plain(text)))?.part;
  const proposals = rules.map(({ proposal }) => ({ ...proposal }));
  let index = 0;
  for await (const verdict of submitAll(gate, proposals, { dryRun: true })) {
    const step = rules[index++] as Step;
    const { action, reason, conflicts } = verdict;
    if (reason === "judge_unavailable") return;
    if (action !== "escalate") {
      if (action !== "reject" && reason !== "duplicate")
        rehearsed.set(plain(step.proposal.content.text), step);
      continue;
    }
    if (reason !== "conflict" || conflicts.length === 0) continue;
    const { part, proposal } = step;
    // Above zero, the other part is from an earlier session.
    const gaps = conflicts.map((conflict) => {
      const other = partOf(conflict);
      return other?.file === part.file ? Number(other.sessionAge) - Number(part.sessionAge) : NaN;
    });
    const later = conflicts.find((_, at) => Number(gaps[at]) < 0);
    if (later) part.retired = { successor: partOf(later) };
    else {
      const earlier = conflicts.filter(({ id }, at) => Number(gaps[at]) > 0 && live.has(id));
      if (earlier.length === 0) continue;
      proposal.supersedes = [...(proposal.supersedes ?? []), ...earlier.map(({ id }) => id)];
    }
  }
}
