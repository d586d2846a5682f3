/** What has happened so far: the store's live entries, then whatever the sender adds. */
import type { Entry } from "../document/entry.ts";
import { countEntries, liveEntry, metaOf, newestEntries } from "../document/queries.ts";
import type { ListSection } from "../document/sections.ts";
import { bearsOut, type Proof } from "../evidence/proof.ts";
import type { Prover } from "../evidence/prover.ts";
import { identityOf } from "../store/identity.ts";
import type { Sql } from "../store/sql.ts";
import type { Work } from "./package-tasks.ts";
import type { Claim, Handoff, PackageItem } from "./record.ts";
import type { HandoffRequest } from "./request.ts";

/** A package is read whole, so a section quotes only its newest entries and counts the rest. */
export const MOST_ENTRIES = 200;

const QUOTED = [
  "completed",
  "next_actions",
  "blockers",
  "open_questions",
  "decisions",
  "dead_ends",
] as const;

export interface Stored extends Work, Pick<Handoff, "store" | "goal" | "current_state"> {
  lists: Partial<Record<ListSection, PackageItem[]>>;
}

export const NOTHING_STORED: Stored = { lists: {}, omitted: {} };

function quote(entry: Entry): PackageItem {
  const {
    id,
    author_ref,
    ruled_by,
    text,
    key,
    value,
    scope,
    basis,
    reopen_when,
    environment,
    alternative,
  } = entry;
  const { evidence } = entry;
  return {
    id,
    author_ref,
    ruled_by,
    text,
    key,
    value,
    scope,
    basis,
    reopen_when,
    environment,
    alternative,
    evidence,
  };
}

export function readStored(sql: Sql, work: Work): Stored {
  const { goal_id, version } = metaOf(sql);
  const [goal, current_state] = ["goal", "current_state"].map((id) => {
    const text = liveEntry(sql, id)?.text;
    return text ? { id, text } : undefined;
  });
  const excess = Object.entries(countEntries(sql, [...QUOTED])).filter(
    ([, total]) => total > MOST_ENTRIES,
  );
  return {
    store: { store_id: identityOf(sql).store_id, goal_id, version },
    goal,
    current_state,
    ...work,
    lists: Object.fromEntries(
      QUOTED.map((name) => [name, newestEntries(sql, name, MOST_ENTRIES).reverse().map(quote)]),
    ),
    omitted: {
      ...work.omitted,
      ...Object.fromEntries(excess.map(([section, total]) => [section, total - MOST_ENTRIES])),
    },
  };
}

type PackageContent = Omit<Stored, "lists"> &
  Pick<
    Handoff,
    "completed" | "unfinished" | "blockers" | "open_questions" | "decisions" | "dead_ends"
  > &
  Pick<Handoff, "side_effects" | "evidence_chain" | "fix_plan" | "merge_back" | "next_action">;

export async function contentOf(
  request: HandoffRequest,
  { lists, ...stored }: Stored,
  prover: Prover,
): Promise<PackageContent> {
  const said = (text: string): { text: string } => ({ text });
  const maybe = (text: string | undefined): { text: string } | undefined =>
    text ? { text } : undefined;
  const {
    next_actions = [],
    blockers = [],
    open_questions = [],
    decisions = [],
    dead_ends = [],
  } = lists;
  const unfinished = (request.unfinished ?? []).map(({ text, criteria }) => ({
    text,
    description: criteria,
  }));
  // A session that died named no next action. The last one that it recorded is the best guess,
  // and then its task. Somebody else's next action is none.
  const task = stored.tasks?.find(({ own }) => own);
  const guess =
    next_actions.findLast(({ author_ref }) => author_ref === request.from) ??
    (task && { id: task.id, text: task.title });
  return {
    ...stored,
    goal: maybe(request.goal) ?? stored.goal,
    current_state: maybe(request.state) ?? stored.current_state,
    completed: await claimsOf(request, lists.completed ?? [], prover),
    unfinished: [...next_actions, ...unfinished],
    blockers: [...blockers, ...(request.blocker ?? []).map(said)],
    open_questions,
    decisions: [...decisions, ...(request.decision ?? [])],
    dead_ends: [...dead_ends, ...(request.dead_end ?? [])],
    side_effects: (request.side_effect ?? []).map(said),
    evidence_chain: (request.evidence_chain ?? []).map(said),
    fix_plan: maybe(request.fix_plan),
    merge_back: maybe(request.merge_back),
    next_action: maybe(request.next) ?? guess,
  };
}

async function claimsOf(
  request: HandoffRequest,
  stored: readonly PackageItem[],
  prover: Prover,
): Promise<Claim[]> {
  const claim = (item: PackageItem, proofs: Proof[]): Claim => ({
    ...item,
    verified: bearsOut(proofs),
    proofs,
  });
  const given: Claim[] = [];
  for (const { text, evidence = [] } of request.completed ?? []) {
    const proofs: Proof[] = [];
    for (const typed of evidence) proofs.push(await prover.given(typed));
    given.push(claim({ text }, proofs));
  }
  const looked = (evidence: string[]): Proof[] => evidence.map((typed) => prover.stored(typed));
  return [...stored.map(({ evidence = [], ...item }) => claim(item, looked(evidence))), ...given];
}
