/** Writing labelled notes to throwaway stores, to see what the local judge says of them. */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Judge, Steward, type Verdict } from "../../src/index.ts";
import type { LabelledPair } from "../../src/judge/calibration.ts";

export type Pair = LabelledPair &
  Partial<Record<"kind" | "lang" | "style" | "source" | "half", string>>;

/** Puts the entries in place that a measurement starts from. */
const LETS_ALL_PASS: Judge = {
  name: "none",
  instant: true,
  weigh: ({ candidates }) => ({
    conflicts: Object.fromEntries(candidates.map(({ id }) => [id, { probability: 0 }])),
  }),
};

export async function inNewStore<Result>(
  use: (judged: Steward, unjudged: Steward) => Promise<Result>,
): Promise<Result> {
  const cwd = mkdtempSync(join(tmpdir(), "measure-judge-"));
  const options = {
    author: "measure",
    env: { cwd, variables: { HOME: cwd }, now: () => new Date() },
  };
  const [judged, unjudged] = [
    new Steward(options),
    new Steward({ ...options, judge: LETS_ALL_PASS }),
  ];
  try {
    await judged.init({ goal: "Measure the local judge", judge: "local" });
    return await use(judged, unjudged);
  } finally {
    await Promise.all([judged.close(), unjudged.close()]);
    rmSync(cwd, { recursive: true });
  }
}

export function decide(steward: Steward, text: string, dry_run = false): Promise<Verdict> {
  return steward.submit({ section: "decisions", content: { text }, dry_run });
}

/** For each pair, the verdict on `b` while `a` and the crowd are live, and the id of `a`. */
export function verdictsAmong(
  crowd: readonly string[],
  pairs: readonly Pair[],
): Promise<[Verdict, string][]> {
  return inNewStore(async (judged, unjudged) => {
    for (const text of crowd) await decide(unjudged, text);
    const verdicts: [Verdict, string][] = [];
    for (const { a, b } of pairs) {
      const id = (await decide(unjudged, a)).entry as string;
      verdicts.push([await decide(judged, b, true), id]);
      await unjudged.remove({ ids: [id] });
    }
    return verdicts;
  });
}

export function share(hits: readonly boolean[]): string {
  const part = hits.filter(Boolean).length;
  return hits.length > 0
    ? `${part} of ${hits.length} (${((100 * part) / hits.length).toFixed(1)}%)`
    : "-";
}

/** The verdicts on rules that are added one after another to a store of their own. */
export function verdictsInTurn(rules: readonly string[]): Promise<Verdict[]> {
  return inNewStore(async (judged) => {
    const verdicts: Verdict[] = [];
    for (const text of rules) verdicts.push(await decide(judged, text));
    return verdicts;
  });
}
