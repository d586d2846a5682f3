/** Every finding. The log is read first, so that no writer waits while git and the judge work. */
import type { Entry } from "../document/entry.ts";
import { currentVersion, entriesAt } from "../document/queries.ts";
import { isTextSection, sectionOf } from "../document/sections.ts";
import { keepFindings } from "../gate/project/known-findings.ts";
import { editionOf, type RuleFile, ruleFiles } from "../gate/project/rule-files.ts";
import { describeRule, Rulebook, ruleFacts } from "../gate/project/rules.ts";
import { settingsOf } from "../settings/fold.ts";
import type { LocalStore } from "../store/features.ts";
import { abandonedEntries } from "./branches.ts";
import { citationsOf, doubtAbout, evidenceFindings, isBorneOut } from "./evidence.ts";
import { FINDING_KINDS, type ReviewFinding, type Rot } from "./finding.ts";
import { undismissed } from "./fold.ts";
import { progressFindings } from "./progress.ts";
import { awaitingRemoval, branchFindings, ruleFinding } from "./removals.ts";
import { Repository } from "./repository.ts";
import { Survey } from "./survey.ts";

/** Those that were dismissed too. */
export function findRot(store: LocalStore, cwd: string): Rot[] {
  const survey = new Survey(store, cwd);
  const { live, entries, citations, progress, settings } = store.read((sql) => {
    const all = entriesAt(sql, currentVersion(sql));
    const waiting = awaitingRemoval(sql);
    return {
      live: all,
      entries: all.filter(({ id }) => !waiting.has(id)),
      citations: citationsOf(sql, all, survey.tops),
      progress: progressFindings(sql, store.env.now()),
      settings: settingsOf(sql),
    };
  });
  const suspected = citations.flatMap((citation) => doubtAbout(survey, citation) ?? []);
  // What a dead end teaches outlasts the branch that tried it.
  const branched = entries.filter(
    ({ id, branch }) => branch && !isTextSection(id) && sectionOf(id) !== "dead_ends",
  );
  const cited = suspected.map(({ citation }) => citation);
  const git = new Repository(
    store.env,
    survey,
    [...branched, ...cited].flatMap(({ commit }) => commit ?? []),
    cited.map(({ path }) => path),
  );
  const doubts = suspected.filter((doubt) => doubt.sure || isBorneOut(survey, git, doubt));
  const gone = [...Map.groupBy(branched, ({ branch = "" }) => branch)].flatMap(([branch, own]) =>
    survey.isGone(branch) ? own : [],
  );
  const abandoned = abandonedEntries(survey, git, gone);
  const files = ruleFiles(survey.project.top);
  const broken = brokenRules(files, entries, settings.conflict_probability);
  const edition = editionOf(files);
  keepFindings(store, [
    ...doubts.map(({ kind, citation, facts }) => ({ kind, id: citation.id, facts })),
    ...abandoned.map(({ id }) => ({ kind: "abandoned_branch", id, facts: "" })),
    ...broken.map(({ kind, ids: [id = ""], facts }) => ({ kind, id, facts, edition })),
  ]);
  return [
    ...evidenceFindings(doubts, git),
    ...branchFindings(abandoned, live),
    ...broken,
    ...progress,
  ];
}

function brokenRules(files: RuleFile[], entries: readonly Entry[], threshold: number): Rot[] {
  if (files.length === 0) return [];
  const rulebook = new Rulebook(files);
  return entries.flatMap((entry) => {
    const rule = sectionOf(entry.id) === "decisions" && rulebook.brokenBy(entry, threshold);
    return rule ? ruleFinding(entry.id, describeRule(rule), ruleFacts(rule)) : [];
  });
}

export function openRot(store: LocalStore, cwd: string): Rot[] {
  const all = findRot(store, cwd);
  return store
    .read((sql) => undismissed(sql, all))
    .sort((one, other) => FINDING_KINDS.indexOf(one.kind) - FINDING_KINDS.indexOf(other.kind));
}

export function openFindings(store: LocalStore, cwd: string): ReviewFinding[] {
  return openRot(store, cwd).map(({ facts, mend, ...finding }) => finding);
}
