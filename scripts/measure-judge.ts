/**
 * Measures the local judge through `submit`, in throwaway stores, for the figures in docs/judges.md.
 *
 *   bun scripts/measure-judge.ts PAIRS.jsonl [RULES.json]
 *
 * RULES.json maps names to lists of unrelated notes. With it, retrieval and the share of writes held are measured too.
 */
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseBatch } from "../src/document/batch.ts";
import { type Judge, Steward, type Verdict } from "../src/index.ts";
import type { LabelledPair } from "../src/judge/calibration.ts";

type Pair = LabelledPair & Record<"kind" | "lang" | "style", string>;

const CROWD = 1000;

/** Puts the entries in place that a measurement starts from. */
const LETS_ALL_PASS: Judge = {
  name: "none",
  instant: true,
  weigh: ({ candidates }) => ({ conflicts: Object.fromEntries(candidates.map(({ id }) => [id, { probability: 0 }])) }),
};

async function inNewStore<Result>(use: (judged: Steward, unjudged: Steward) => Promise<Result>): Promise<Result> {
  const cwd = mkdtempSync(join(tmpdir(), "measure-judge-"));
  const options = { author: "measure", env: { cwd, variables: { HOME: cwd }, now: () => new Date() } };
  const [judged, unjudged] = [new Steward(options), new Steward({ ...options, judge: LETS_ALL_PASS })];
  try {
    await judged.init({ goal: "Measure the local judge", judge: "local" });
    return await use(judged, unjudged);
  } finally {
    await Promise.all([judged.close(), unjudged.close()]);
    rmSync(cwd, { recursive: true });
  }
}

function decide(steward: Steward, text: string, dry_run = false): Promise<Verdict> {
  return steward.submit({ section: "decisions", content: { text }, dry_run });
}

/** For each pair, the verdict on `b` while `a` and the crowd are live, and the id of `a`. */
function verdictsAmong(crowd: readonly string[], pairs: readonly Pair[]): Promise<[Verdict, string][]> {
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

function share(hits: readonly boolean[]): string {
  const part = hits.filter(Boolean).length;
  return hits.length > 0 ? `${part} of ${hits.length} (${((100 * part) / hits.length).toFixed(1)}%)` : "-";
}

async function printHeld(pairs: readonly Pair[]): Promise<void> {
  const held = (await verdictsAmong([], pairs)).map(([{ action }]) => action === "escalate");
  const row = (name: string, belongs: (pair: Pair) => boolean): string => {
    const heldOf = (label: string): boolean[] =>
      held.filter((_, at) => pairs[at]?.label === label && belongs(pairs[at]));
    return `| ${name} | ${share(heldOf("conflict"))} | ${share(heldOf("compatible"))} |`;
  };
  console.log("| Pairs | Contradictions held | Compatible pairs held |\n|---|---|---|");
  console.log(row("all", () => true));
  for (const facet of ["style", "lang", "kind"] as const) {
    for (const value of new Set(pairs.map((pair) => pair[facet])))
      console.log(row(value, (pair) => pair[facet] === value));
  }
}

async function printAmongRules(pairs: readonly Pair[], files: readonly string[][]): Promise<void> {
  const rules = [...new Set(files.flat())];
  const crowd = Array.from({ length: CROWD }, (_, at) => rules[Math.floor((at * rules.length) / CROWD)] as string);
  const verdicts = await verdictsAmong(
    crowd,
    pairs.filter(({ label }) => label === "conflict"),
  );
  const found = verdicts.map(([{ conflicts, related }, id]) => [...conflicts, ...related].some((one) => one.id === id));
  console.log(`\nContradicted entry in conflicts or related, among ${CROWD} rules: ${share(found)}`);
  const held: boolean[] = [];
  for (const file of files) {
    await inNewStore(async (judged) => {
      for (const text of file) held.push((await decide(judged, text)).action === "escalate");
    });
  }
  console.log(`Writes held when each list of rules goes into its own store: ${share(held)}`);
}

const [pairsPath, rulesPath] = process.argv.slice(2);
if (!pairsPath) throw new Error("Name a file of labelled pairs, such as tests/fixtures/pairs/held-out.jsonl.");
const pairs = parseBatch(readFileSync(pairsPath, "utf8"), pairsPath).map(({ value }) => value as Pair);
await printHeld(pairs);
if (rulesPath) await printAmongRules(pairs, Object.values(JSON.parse(readFileSync(rulesPath, "utf8"))));
