/** The live entries that stand in a plan's way, whether code or the judge found them. */
import { type Entry, plain, slotOf } from "../document/entry.ts";
import { entriesInSlot, entryWithFingerprint, latestEntry } from "../document/queries.ts";
import { sectionOf } from "../document/sections.ts";
import type { Sql } from "../store/sql.ts";
import { asCompared, isCompared, replacedBy } from "./candidates.ts";
import { ruledCompatible } from "./fold/escalations.ts";
import type { Clash } from "./fold/proposals.ts";
import type { Gate } from "./gate.ts";
import type { Hearing } from "./hearing.ts";
import { addsWords, type Plan } from "./plan.ts";

/** Entries that give the same key, in the same scope, another value. */
export function keyClashes(sql: Sql, plan: Plan): Clash[] {
  const slot = addsWords(plan) ? slotOf(plan.content) : undefined;
  return (slot ? entriesInSlot(sql, slot) : [])
    .filter(
      (entry) =>
        plain(entry.value) !== plain(plan.content.value) && !replacedBy(plan).includes(entry.id),
    )
    .filter((entry) => !ruledCompatible(sql, plan.print, asCompared(entry).print))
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
  hearing: Hearing | undefined,
  except: readonly string[],
): Clash[] {
  if (!hearing) return [];
  return [...hearing.pairs]
    .filter(([, { probability }]) => probability > gate.settings.conflict_probability)
    .filter(([print]) => !ruledCompatible(sql, hearing.print, print))
    .flatMap(([print, { probability, why }]) => {
      const id = entryWithFingerprint(sql, print)?.id;
      return id && isCompared(sectionOf(id)) && !except.includes(id)
        ? [{ id, probability, why }]
        : [];
    })
    .sort((one, other) => other.probability - one.probability);
}

/** An update of a replaced entry competes with whatever now stands in its place. */
export function successorClash(sql: Sql, { proposal, target }: Plan): Clash[] {
  if (target || proposal.operation !== "update") return [];
  const seen = new Set<string>();
  let entry: Entry | undefined = latestEntry(sql, proposal.target ?? "");
  while (entry?.status === "superseded" && !seen.has(entry.id)) {
    seen.add(entry.id);
    entry = latestEntry(sql, entry.superseded_by ?? "");
  }
  if (entry?.status !== "active") return [];
  return [{ id: entry.id, probability: 1, why: `it already replaces ${proposal.target}` }];
}

/** Joins lists of clashes, keeping the first word on each entry. */
export function distinctClashes(...lists: Clash[][]): Clash[] {
  return lists
    .flat()
    .filter((clash, index, all) => all.findIndex(({ id }) => id === clash.id) === index);
}
