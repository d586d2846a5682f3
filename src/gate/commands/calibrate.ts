import * as z from "zod/mini";
import { liveEntry } from "../../document/queries.ts";
import {
  countLabelled,
  FEWEST_OF_EACH_LABEL,
  outcomesOf,
  type Scored,
  suggestThreshold,
  type ThresholdOutcome,
  TOLERATED_FALSE_ALARMS,
} from "../../judge/calibration.ts";
import type { Context } from "../../operations/context.ts";
import { encodingField, readInput, sourceName } from "../../operations/input-file.ts";
import { defineOperation } from "../../operations/operation.ts";
import { badInput, StewardError } from "../../system/errors.ts";
import * as field from "../../text/fields.ts";
import { parseBatch } from "../../text/json.ts";
import { refuseSecrets } from "../../text/secrets.ts";
import { lines, type Style } from "../../text/style.ts";
import { count, LIMITS } from "../../text/text.ts";
import { gateOf, insisting } from "../gate.ts";
import { ruledPairs, type StatementPair } from "../rulings/ruled-pairs.ts";
import { tryPairs } from "../trial.ts";

export interface Calibration {
  judge: string;
  model: string | null;
  source: "pairs" | "rulings";
  /** How many pairs of each label the judge answered about, and how many it refused. */
  conflicts: number;
  compatible: number;
  refused: number;
  thresholds: ThresholdOutcome[];
  /**
   * The store's `conflict_probability`, and the value that these pairs speak for, if they speak for
   * any.
   */
  current: number;
  suggested: number | null;
}

const PAIR_HINT =
  'A pair looks like {"a": "…", "b": "…", "label": "conflict"}, or "compatible"; give one a line.';

const pairSchema = z.object({
  a: field.text("The entry"),
  b: field.text("The proposal"),
  label: field.oneOf(["conflict", "compatible"], "Whether they contradict each other"),
});

export const calibrate = defineOperation({
  name: "calibrate",
  summary: "Measure the store's judge, and suggest a threshold",
  details:
    "It puts labelled pairs to the judge, or without --pairs the pairs that people have ruled " +
    "on in this store, and counts what\n" +
    "each threshold would catch, miss and wrongly hold. It changes nothing. " +
    "With Jev each pair is a request; a model reads 16 in a call.",
  examples: ["calibrate", "calibrate --pairs pairs.jsonl"],
  input: z.object({
    pairs: z.optional(
      field.path(
        "JSON Lines with a, b and label (conflict or compatible), or - for standard input",
      ),
    ),
    encoding: encodingField,
  }),
  access: "read",
  doors: ["cli"],
  async run({ pairs: path, encoding }, context): Promise<Calibration> {
    const gate = insisting(await gateOf(context.store(), context.caller.judge));
    const pairs = path ? await readPairs(context, path, encoding) : gate.store.read(ruledPairs);
    if (pairs.length === 0) {
      const hint = "Give labelled pairs with: handoff-steward calibrate --pairs FILE";
      throw badInput(
        "no_rulings",
        "Nobody has ruled on a conflict or a dispute in this store yet.",
        hint,
      );
    }
    const goal = gate.store.read((sql) => liveEntry(sql, "goal")?.text ?? "");
    const tried = await tryPairs(gate, goal, pairs, (message) => context.progress(message));
    const scored = pairs.flatMap(({ label }, at): Scored[] => {
      const probability = tried[at]?.probability;
      return probability === undefined ? [] : [{ label, probability }];
    });
    const current = gate.settings.conflict_probability;
    return {
      judge: gate.judge.name,
      model: tried.find(({ model }) => model)?.model ?? null,
      source: path ? "pairs" : "rulings",
      conflicts: countLabelled(scored, "conflict"),
      compatible: countLabelled(scored, "compatible"),
      refused: pairs.length - scored.length,
      thresholds: outcomesOf(scored, current),
      current,
      suggested: suggestThreshold(scored, current),
    };
  },
  text: calibrationText,
});

async function readPairs(
  context: Context,
  path: string,
  encoding?: string,
): Promise<StatementPair[]> {
  const source = sourceName(path);
  const text = await readInput(context.env, path, LIMITS.importBytes, encoding);
  const ownKeys = context.store().ownKeys();
  let place = source;
  try {
    return parseBatch(text, source).map((item) => {
      place = item.place ?? source;
      const { a, b, label } = field.parse(pairSchema, item.value, PAIR_HINT);
      refuseSecrets({ a, b }, ownKeys);
      return {
        entry: { section: "decisions", text: a },
        proposed: { section: "decisions", text: b },
        label,
      };
    });
  } catch (error) {
    if (!(error instanceof StewardError)) throw error;
    if (error.code !== "bad_json")
      throw badInput(error.code, `${place}: ${error.message}`, error.hint);
    throw badInput(error.code, error.message.replace("no proposal", "no pair"), PAIR_HINT);
  }
}

function calibrationText(result: Calibration, style: Style): string {
  const { judge, model, source, conflicts, compatible, refused, thresholds, current, suggested } =
    result;
  const share = (part: number, whole: number): string =>
    whole ? `${part} (${Math.round((100 * part) / whole)}%)` : "-";
  const row = (...cells: string[]): string =>
    cells
      .map((cell) => cell.padEnd(14))
      .join("")
      .trimEnd();
  const marks = (threshold: number): string =>
    [threshold === current && "current", threshold === suggested && "suggested"]
      .filter(Boolean)
      .join(", ");
  return lines(
    `The ${judge} judge${model ? ` (${style.line(model)})` : ""} on ` +
      `${count(conflicts, "conflict")} and ${count(compatible, "compatible pair")}:`,
    "",
    style.bold(row("Threshold", "Caught", "Missed", "False alarms")),
    thresholds.map(({ threshold, caught, missed, false_alarms }) =>
      row(
        `${threshold}`,
        share(caught, conflicts),
        share(missed, conflicts),
        share(false_alarms, compatible),
        marks(threshold),
      ),
    ),
    "",
    refused > 0 &&
      style.warn(`The judge refused ${count(refused, "pair")}, which the table leaves out.`),
    source === "rulings" &&
      style.dim(
        "Rulings cover only what was held or disputed, " +
          "so a lower threshold will hold more than this shows.",
      ),
    advice(result),
  );
}

function advice({ conflicts, compatible, current, suggested }: Calibration): string {
  if (suggested === current) return `Keep conflict_probability at ${current}.`;
  if (suggested !== null)
    return `Suggested: handoff-steward config set conflict_probability ${suggested}`;
  return Math.min(conflicts, compatible) < FEWEST_OF_EACH_LABEL
    ? `No suggestion: that takes ${FEWEST_OF_EACH_LABEL} pairs of each label.`
    : "No suggestion: no threshold catches a conflict while holding at most " +
        `${100 * TOLERATED_FALSE_ALARMS}% of the compatible pairs.`;
}

export const operations = [calibrate];
