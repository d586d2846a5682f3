/** Finding, with no model, the live entries that a new one may be meant to replace. */
import { type Content, plain } from "../document/entry.ts";
import { searchableText } from "../document/fold.ts";
import { liveEntry } from "../document/queries.ts";
import { isCompared, sectionOf } from "../document/sections.ts";
import { type Gist, gistOf, likenesses, NEAREST_READ } from "../language/likeness.ts";
import { AMONG, type Neighbours, raritiesOf } from "../store/search.ts";
import type { Sql } from "../store/sql.ts";
import type { JudgeAnswers } from "./ask-judge.ts";
import { asCompared } from "./candidates.ts";
import { ruledCompatible } from "./fold/escalations.ts";
import { addsWords, type Plan, replacedBy } from "./plan.ts";

const NEAREST_OF_ANY_SECTION = 20;
/** What a judge's suspicion adds, when it was too weak to hold the write. */
const SUSPICION_WEIGHT = 0.35;

/**
 * Likeliest first. Only entries of the same section count: a finding that bears out a decision
 * shares its words, and does not replace it.
 */
export function onSameQuestion(
  sql: Sql,
  plan: Plan,
  neighbours: Neighbours,
  judged: JudgeAnswers | undefined,
): string[] {
  const { section, scope } = plan.statement;
  if (!addsWords(plan) || !isCompared(section)) return [];
  const near = neighbours(AMONG.compared, NEAREST_OF_ANY_SECTION)
    .filter((id) => sectionOf(id) === section && !replacedBy(plan).includes(id))
    .slice(0, NEAREST_READ)
    .flatMap((id) => liveEntry(sql, id) ?? [])
    .filter((entry) => !scope || !entry.scope || plain(entry.scope) === plain(scope));
  if (near.length === 0) return [];

  const added = gistOfEntry(plan.statement);
  const gists = near.map(gistOfEntry);
  const terms = new Set([added, ...gists].flatMap(({ weights }) => [...weights.keys()]));
  const scores = likenesses(added, gists, raritiesOf(sql, terms));
  return near
    .map(asCompared)
    .map(({ id, fingerprint }, at) => {
      const suspicion = SUSPICION_WEIGHT * (judged?.pairs.get(fingerprint)?.probability ?? 0);
      return { id, fingerprint, score: (scores[at] as number) + suspicion };
    })
    .filter(({ score }) => score > 0)
    .filter(({ fingerprint }) => !ruledCompatible(sql, plan.fingerprint, fingerprint))
    .sort((one, other) => other.score - one.score)
    .map(({ id }) => id);
}

/** Entries of one scope are on many questions, so the scope's words are left out. */
function gistOfEntry({ text, key, value }: Content): Gist {
  return gistOf(searchableText({ text, key, value }));
}
