/** Searching all that was written: gathering what might match, and ranking it. */
import { citingEntries, entryCandidates, heirOf } from "../document/find.ts";
import { latestEntry } from "../document/queries.ts";
import { type Section, sectionOf } from "../document/sections.ts";
import { rolesDescribedBy, termsOf } from "../language/terms.ts";
import type { Searchable } from "../store/search.ts";
import type { Sql } from "../store/sql.ts";
import { TEAM_SECTIONS, type TeamSection, teamCandidates } from "../team/search.ts";
import { Board } from "../team/tasks/board.ts";
import { parseId } from "../text/ids.ts";

export interface SearchHit {
  id: string;
  text: string;
  section: Section | TeamSection;
  author_ref: string;
  /** Of a task, or of an entry that is no longer live. */
  status?: string;
  superseded_by?: string;
  /** The field that holds the words, where `text` holds none of them. */
  match?: string;
}

export interface SearchQuery {
  text: string;
  limit: number;
  sections: readonly SearchHit["section"][];
  /** Also entries that are no longer live. */
  all?: boolean;
  now: Date;
}

/** GH-482, #17, src/api.ts: a word with a digit, or with punctuation inside. */
const NAME = /\d|\w[-_./:#@\\]+\w|\//;
/** Each name costs a pass over the entries, since the index holds no evidence and no references. */
const MOST_NAMES = 4;
const MOST_TERMS = 24;

/** What was settled is what a search is usually for. Passing remarks come after it. */
const STANDING: Partial<Record<SearchHit["section"], number>> = {
  decisions: 1.6,
  dead_ends: 1.2,
  journal: 0.85,
  messages: 0.8,
};
const WEIGHT = { detail: 0.5, role: 0.8, phrase: 1.2, retired: 0.4 };

/** Best first. What is named exactly comes before what merely shares a word. */
export function searchStore(
  sql: Sql,
  { text, limit, sections, all, now }: SearchQuery,
): SearchHit[] {
  const typed = text.split(/[\s,;，、]+/).map((word) => word.replace(/^[("'`]+|[)"'`.?]+$/g, ""));
  const names = [...new Set(typed.filter((word) => NAME.test(word)))];
  const idsIn = (words: string[]): string[] =>
    words.flatMap((word) => heirOf(sql, parseId(word) ?? word));
  // Without its hyphen, R2 or X86 is more likely a word than an id.
  const first = idsIn(names.filter((name) => name.includes("-")));
  const last = idsIn([...names, text]);
  const cited = (words: string[]): string[] => words.flatMap((name) => citingEntries(sql, name));
  first.push(...cited(names.slice(0, MOST_NAMES)));
  if (!names.includes(text)) last.push(...cited([text]));

  const terms = termsOf(text).words.slice(0, MOST_TERMS);
  const roles = rolesDescribedBy(terms);
  const ids = [...first, ...last];
  const team = TEAM_SECTIONS.filter((section) => sections.includes(section));
  const own = sections.filter((one): one is Section => !team.some((other) => other === one));
  const found = new Map<string, Searchable & Pick<SearchHit, "section">>();
  for (const item of entryCandidates(sql, { terms, roles, ids, sections: own, all, limit }))
    found.set(item.id, { ...item, section: sectionOf(item.id) as Section });
  for (const section of team)
    for (const item of teamCandidates(sql, section, terms, ids))
      found.set(item.id, { ...item, section });

  const ranked = rank([...found.values()], text, terms, roles);
  const matches = new Map(ranked.map(({ id, match }) => [id, match]));
  const order = new Set([...first, ...matches.keys(), ...last]);
  const best = [...order].flatMap((id) => found.get(id) ?? []).slice(0, limit);
  return best.map(({ id, text, section, author_ref, retired }) => {
    const { status, superseded_by } = (retired && latestEntry(sql, id)) || {};
    const hit = { id, text, section, author_ref, status, superseded_by, match: matches.get(id) };
    return section === "tasks" ? { ...hit, status: new Board(sql, now).task(id).status } : hit;
  });
}

/** Unlike the gate's ranking, length costs little: the answer is often the one long decision. */
function rank(
  items: readonly (Searchable & Pick<SearchHit, "section">)[],
  query: string,
  terms: readonly string[],
  roles: readonly string[],
): { id: string; match?: string }[] {
  const termsIn = (text: string): Set<string> => new Set(Object.values(termsOf(text)).flat());
  const read = items.map((item) => ({
    item,
    main: termsIn([item.text, ...(item.labels ?? [])].join("\n")),
    details: item.details.map((detail) => ({ detail, terms: termsIn(detail) })),
  }));
  const weightOf = ({ main, details }: (typeof read)[number], term: string): number => {
    if (main.has(term)) return 1;
    if (roles.some((role) => main.has(role))) return WEIGHT.role;
    return details.some((one) => one.terms.has(term)) ? WEIGHT.detail : 0;
  };
  const rarities = terms.map((term) => {
    const holders = read.filter((one) => weightOf(one, term) > 0).length;
    return holders && 1 + Math.log(read.length / holders) / 2;
  });
  const spelt = (text: string): string => text.toLowerCase().replace(/[\s_-]+/g, " ");
  return read
    .map((one) => {
      const { id, text, section, retired } = one.item;
      const sum = terms.reduce(
        (all, term, at) => all + weightOf(one, term) * (rarities[at] ?? 0),
        0,
      );
      const phrase = spelt(text).includes(spelt(query)) ? WEIGHT.phrase : 1;
      const standing = (STANDING[section] ?? 1) * (retired ? WEIGHT.retired : 1);
      const isShown = terms.some((term) => weightOf(one, term) > WEIGHT.detail);
      const holder = one.details.find((detail) => terms.some((term) => detail.terms.has(term)));
      // Squared, so that holding all of the words counts for more than the section does.
      const score = (sum ** 2 * phrase * standing) / (1 + one.main.size) ** 0.05;
      return { id, score, match: isShown ? undefined : holder?.detail };
    })
    .filter(({ score }) => score > 0)
    .sort((one, other) => other.score - one.score);
}
