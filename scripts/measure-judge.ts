/**
 * Measures the local judge through `submit`, in throwaway stores, for the figures in
 * docs/judges.md.
 *
 *   bun scripts/measure-judge.ts PAIRS.jsonl [RULES.json]
 *   bun scripts/measure-judge.ts PAIRS.jsonl --in-force IN-FORCE.json [--half tuning|held-out]
 *
 * RULES.json maps names to lists of unrelated notes. With it, retrieval and the share of writes
 * held are measured too. IN-FORCE.json maps sources to rules that hold together, so each one held
 * is a false alarm. Pairs that name a `source` are split by it: the sources of both files are
 * sorted by code unit, and go by turns to the tuning half and the held-out half.
 */
import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { parseBatch } from "../src/text/json.ts";
import { measureCheck } from "./judging/check.ts";
import { type Pair, share, verdictsAmong, verdictsInTurn } from "./judging/stores.ts";

type Lists = Record<string, string[]>;

const CROWD = 1000;
const HALVES = ["tuning", "held-out"];

async function printHeld(pairs: readonly Pair[]): Promise<void> {
  const held = (await verdictsAmong([], pairs)).map(([{ action }]) => action === "escalate");
  const row = (name: string, belongs: (pair: Pair) => boolean): string => {
    const heldOf = (label: string): boolean[] =>
      held.filter((_, at) => pairs[at]?.label === label && belongs(pairs[at]));
    return `| ${name} | ${share(heldOf("conflict"))} | ${share(heldOf("compatible"))} |`;
  };
  console.log("| Pairs | Contradictions held | Compatible pairs held |\n|---|---|---|");
  console.log(row("all", () => true));
  for (const facet of ["half", "style", "lang", "kind"] as const) {
    for (const value of new Set(pairs.flatMap((pair) => pair[facet] ?? [])))
      console.log(row(value, (pair) => pair[facet] === value));
  }
}

async function printAmongRules(pairs: readonly Pair[], files: readonly string[][]): Promise<void> {
  const rules = [...new Set(files.flat())];
  const crowd = Array.from(
    { length: CROWD },
    (_, at) => rules[Math.floor((at * rules.length) / CROWD)] as string,
  );
  const verdicts = await verdictsAmong(
    crowd,
    pairs.filter(({ label }) => label === "conflict"),
  );
  const found = verdicts.map(([{ conflicts, related }, id]) =>
    [...conflicts, ...related].some((one) => one.id === id),
  );
  console.log(
    `\nContradicted entry in conflicts or related, among ${CROWD} rules: ${share(found)}`,
  );
  const held: boolean[] = [];
  for (const file of files) held.push(...(await heldInTurn(file)));
  console.log(`Writes held when each list of rules goes into its own store: ${share(held)}`);
}

async function heldInTurn(rules: readonly string[]): Promise<boolean[]> {
  return (await verdictsInTurn(rules)).map(({ action }) => action === "escalate");
}

async function printInForce(lists: readonly { half?: string; rules: string[] }[]): Promise<void> {
  const held: boolean[][] = [];
  for (const { rules } of lists) held.push(await heldInTurn(rules));
  console.log(`\n| Rules in force | Held |\n|---|---|\n| all | ${share(held.flat())} |`);
  for (const half of new Set(lists.map((list) => list.half)))
    console.log(`| ${half} | ${share(held.filter((_, at) => lists[at]?.half === half).flat())} |`);
}

async function printCheck(pairs: readonly Pair[], inForce: Lists): Promise<void> {
  console.log(
    "\n| `check` | Reversals held or named | Rules in turn | Rules last | Compatible pairs |",
  );
  console.log("|---|---|---|---|---|");
  for (const half of HALVES.filter((half) => isWanted({ half }))) {
    const { caught, inTurn, last, compatible } = await measureCheck(
      pairs.filter((pair) => pair.half === half),
      Object.fromEntries(Object.entries(inForce).filter(([source]) => halfOf(source) === half)),
    );
    console.log(`| ${half} | ${[caught, inTurn, last, compatible].map(share).join(" | ")} |`);
  }
}

function readLists(path: string): Lists {
  return JSON.parse(readFileSync(path, "utf8"));
}

const { values, positionals } = parseArgs({
  options: { "in-force": { type: "string" }, half: { type: "string" } },
  allowPositionals: true,
});
const [pairsPath, rulesPath] = positionals;
if (!pairsPath)
  throw new Error("Name a file of labelled pairs, such as tests/fixtures/pairs/held-out.jsonl.");
if (values.half && !HALVES.includes(values.half)) throw new Error("--half is tuning or held-out.");

const lines = parseBatch(readFileSync(pairsPath, "utf8"), pairsPath);
const labelled = lines.map(({ value }) => value as Pair);
const inForce = values["in-force"] ? readLists(values["in-force"]) : {};
const named = [...labelled.flatMap(({ source }) => source ?? []), ...Object.keys(inForce)];
const sources = [...new Set(named)].sort();
const halfOf = (source?: string): string | undefined =>
  source ? HALVES[sources.indexOf(source) % HALVES.length] : undefined;
const isWanted = ({ half }: { half?: string }): boolean => !values.half || half === values.half;

const pairs = labelled.map((pair) => ({ ...pair, half: halfOf(pair.source) })).filter(isWanted);
const lists = Object.entries(inForce).map(([source, rules]) => ({ half: halfOf(source), rules }));
await printHeld(pairs);
if (lists.length > 0) await printInForce(lists.filter(isWanted));
if (lists.length > 0) await printCheck(pairs, inForce);
if (rulesPath) await printAmongRules(pairs, Object.values(readLists(rulesPath)));
