/**
 * How many findings there are at least, for the brief. It starts no git and loads no judge: it
 * counts what the log and the files make sure of, and what `review` confirmed that still holds.
 */
import type { Entry } from "../document/entry.ts";
import { liveEntry, placesOf } from "../document/queries.ts";
import { SECTIONS } from "../document/sections.ts";
import { type KnownFinding, knownFindings } from "../gate/project/known-findings.ts";
import { editionOf, ruleFiles } from "../gate/project/rule-files.ts";
import type { LocalStore } from "../store/features.ts";
import type { Sql } from "../store/sql.ts";
import { citationsOf, doubtAbout, evidenceFindings } from "./evidence.ts";
import type { Rot } from "./finding.ts";
import { undismissed } from "./fold.ts";
import { progressFindings } from "./progress.ts";
import { awaitingRemoval, branchFindings, ruleFinding } from "./removals.ts";
import { Survey } from "./survey.ts";

/** Of each section. Older entries count once `review` has found them. */
const NEWEST = 20;

export function countFindings(sql: Sql, store: LocalStore, cwd: string): number {
  const known = knownFindings(store);
  const live = (found: readonly KnownFinding[]): Entry[] =>
    [...new Set(found.map(({ id }) => `${id}`))].flatMap((id) => liveEntry(sql, id) ?? []);
  const ofKind = (pattern: RegExp): KnownFinding[] =>
    known.filter(({ kind }) => pattern.test(kind));
  const query = `SELECT json FROM (SELECT json FROM entries WHERE place BETWEEN ? AND ?
    ORDER BY place DESC LIMIT ${NEWEST}) WHERE instr(json, '"evidence":')`;
  const newest = SECTIONS.flatMap((section) => sql.json<Entry>(query, ...placesOf(section)));
  const citing = new Map([...newest, ...live(ofKind(/evidence/))].map((one) => [one.id, one]));
  const found: Rot[] = progressFindings(sql, store.env.now());
  if (citing.size + known.length === 0) return undismissed(sql, found).length;

  const survey = new Survey(store, cwd);
  const confirmed = new Set(known.map(({ id, facts }) => `${id} ${facts}`));
  const doubts = citationsOf(sql, [...citing.values()], survey.tops)
    .flatMap((citation) => doubtAbout(survey, citation) ?? [])
    .filter(({ sure, citation, facts }) => sure || confirmed.has(`${citation.id} ${facts}`));
  found.push(...evidenceFindings(doubts));

  const [orphans, breakers] = [ofKind(/abandoned_branch/), ofKind(/breaks_rule/)];
  if (orphans.length + breakers.length > 0) {
    const waiting = awaitingRemoval(sql);
    const edition = breakers[0] && editionOf(ruleFiles(survey.project.top));
    found.push(
      ...branchFindings(
        live(orphans).filter(({ id, branch = "" }) => !waiting.has(id) && survey.isGone(branch)),
      ),
      ...breakers
        .filter((one) => one.edition === edition && !waiting.has(one.id) && liveEntry(sql, one.id))
        .map(({ id, facts }) => ruleFinding(id, "a rule", facts)),
    );
  }
  return undismissed(sql, found).length;
}
