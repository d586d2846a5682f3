/** How a judge's answers about labelled pairs turn out at each threshold. */

export interface LabelledPair {
  /** The entry, and the proposal that follows it. */
  a: string;
  b: string;
  label: "conflict" | "compatible";
}

export interface Scored extends Pick<LabelledPair, "label"> {
  probability: number;
}

export interface ThresholdOutcome {
  threshold: number;
  caught: number;
  missed: number;
  false_alarms: number;
}

/** The share of compatible pairs that a suggested threshold may hold. */
export const TOLERATED_FALSE_ALARMS = 0.1;

/** With fewer pairs of either label, a suggestion would be chance. */
export const FEWEST_OF_EACH_LABEL = 10;

const THRESHOLDS = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95];

export function countLabelled(scored: readonly Scored[], wanted: Scored["label"]): number {
  return scored.filter(({ label }) => label === wanted).length;
}

/** As in the gate, a pair is held when its probability is above the threshold. */
export function outcomesOf(scored: readonly Scored[], current: number): ThresholdOutcome[] {
  const thresholds = [...new Set([...THRESHOLDS, current])].sort((one, other) => one - other);
  return thresholds.map((threshold) => {
    const held = scored.filter(({ probability }) => probability > threshold);
    const caught = countLabelled(held, "conflict");
    const missed = countLabelled(scored, "conflict") - caught;
    return { threshold, caught, missed, false_alarms: held.length - caught };
  });
}

/**
 * Of the tolerable thresholds, the one with the fewest errors. A tie goes to the one nearest the
 * present setting.
 */
export function suggestThreshold(scored: readonly Scored[], current: number): number | null {
  const compatible = countLabelled(scored, "compatible");
  if (Math.min(compatible, scored.length - compatible) < FEWEST_OF_EACH_LABEL) return null;
  const errors = ({ missed, false_alarms }: ThresholdOutcome): number => missed + false_alarms;
  const distance = ({ threshold }: ThresholdOutcome): number => Math.abs(threshold - current);
  const [best] = outcomesOf(scored, current)
    .filter(
      ({ caught, false_alarms }) =>
        caught > 0 && false_alarms <= compatible * TOLERATED_FALSE_ALARMS,
    )
    .sort((one, other) => errors(one) - errors(other) || distance(one) - distance(other));
  return best?.threshold ?? null;
}
