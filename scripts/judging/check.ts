/** How often `check` names the entry that a write reverses, and how often it asks in vain. */
import type { Verdict } from "../../src/index.ts";
import { decide, inNewStore, type Pair, verdictsInTurn } from "./stores.ts";

export interface CheckFigures {
  /** For each reversal, whether it was held or its `check` named the reversed entry. */
  caught: boolean[];
  /** For each rule in force, whether it got a `check` when written after those before it. */
  inTurn: boolean[];
  /** The same, when written after all the others. */
  last: boolean[];
  /** The same for each compatible pair's second side. Such pairs are chosen to look alike. */
  compatible: boolean[];
}

const asks = ({ check }: Verdict): boolean => check.length > 0;

/** A pair is written among its source's rules in force, or else its other pairs' first sides. */
export async function measureCheck(
  pairs: readonly Pair[],
  inForce: Record<string, string[]>,
): Promise<CheckFigures> {
  const figures: CheckFigures = { caught: [], inTurn: [], last: [], compatible: [] };
  const bySource = Map.groupBy(pairs, ({ source = "" }) => source);
  for (const source of new Set([...bySource.keys(), ...Object.keys(inForce)])) {
    const [own, rules] = [bySource.get(source) ?? [], inForce[source]];
    await measureAmong(rules ?? own.map(({ a }) => a), own, rules ?? [], figures);
    if (rules) figures.inTurn.push(...(await verdictsInTurn(rules)).map(asks));
  }
  return figures;
}

function measureAmong(
  crowd: readonly string[],
  pairs: readonly Pair[],
  rules: readonly string[],
  figures: CheckFigures,
): Promise<void> {
  return inNewStore(async (judged, unjudged) => {
    const ids = new Map<string, string>();
    const put = async (text: string): Promise<void> => {
      ids.set(text, (await decide(unjudged, text)).entry as string);
    };
    const take = (text: string): Promise<unknown> =>
      unjudged.remove({ ids: [ids.get(text) as string] });
    // A text that is itself in the crowd steps out, or it would be a duplicate.
    const verdictOn = async (text: string): Promise<Verdict> => {
      if (crowd.includes(text)) await take(text);
      const verdict = await decide(judged, text, true);
      if (crowd.includes(text)) await put(text);
      return verdict;
    };
    for (const text of crowd) await put(text);
    for (const { a, b, label } of pairs) {
      if (!crowd.includes(a)) await put(a);
      const verdict = await verdictOn(b);
      const isNamed = verdict.check.some(({ id }) => id === ids.get(a));
      if (label === "conflict") figures.caught.push(verdict.action === "escalate" || isNamed);
      else figures.compatible.push(asks(verdict));
      if (!crowd.includes(a)) await take(a);
    }
    for (const text of rules) figures.last.push(asks(await verdictOn(text)));
  });
}
