/** Once a store has a better judge, putting to it the entries that only the local one cleared. They stay live. */
import { sectionOf } from "../document/sections.ts";
import { liveEntry } from "../store/entries.ts";
import { clearedLocally } from "../store/views/proposals.ts";
import { asCompared, isCompared, liveCandidates } from "./candidates.ts";
import { judgedClashes } from "./clashes.ts";
import { openDispute } from "./escalate.ts";
import type { Gate } from "./gate.ts";
import { frame, type Hearing, hear } from "./hearing.ts";

export interface Reviewed {
  /** How many entries the judge has now seen, and how many it has yet to. */
  reviewed: number;
  unreviewed: number;
  /** The escalations opened, one for each clash. */
  opened: string[];
  problem?: string;
}

const AT_ONCE = 4;

export async function reviewCleared(
  gate: Gate,
  author: string,
  progress: (message: string) => void,
): Promise<Reviewed> {
  const isDue = (id: string): boolean => isCompared(sectionOf(id)) || sectionOf(id) === "next_actions";
  const cleared = gate.store.read((sql) => clearedLocally(sql).filter((id) => isDue(id) && liveEntry(sql, id)));
  const due = gate.judge.name === "local" ? [] : cleared;
  const reviews: Review[] = [];
  while (reviews.length < due.length && !reviews.some(({ silence }) => silence === "judge_unavailable")) {
    progress(`Asking ${gate.judge.name} about entry ${reviews.length + 1} of ${due.length}`);
    const next = due.slice(reviews.length, reviews.length + AT_ONCE);
    reviews.push(...(await Promise.all(next.map((id) => review(gate, author, id)))));
  }
  const reviewed = reviews.filter(({ silence }) => !silence).length;
  const opened = reviews.flatMap((one) => one.opened);
  return {
    reviewed,
    unreviewed: due.length - reviewed,
    opened,
    problem: reviews.findLast(({ silence }) => silence)?.detail,
  };
}

type Review = Pick<Hearing, "silence" | "detail"> & { opened: string[] };

async function review(gate: Gate, author: string, id: string): Promise<Review> {
  const question = gate.store.read((sql) => {
    const entry = liveEntry(sql, id);
    if (!entry) return undefined;
    const { id: _, print, ...statement } = asCompared(entry);
    return frame(sql, { operation: "append", statement, print }, liveCandidates(sql, gate, statement, [id]));
  });
  if (!question) return { opened: [] };
  const hearing = await hear(gate, question);
  if (hearing.silence) return { opened: [], silence: hearing.silence, detail: `${id}: ${hearing.detail}` };
  return gate.store.write(author, (tx) => {
    const entry = liveEntry(tx.sql, id);
    if (!entry || asCompared(entry).print !== hearing.print) return { opened: [] };
    const disputes = judgedClashes(tx.sql, gate, hearing, [id]).map((clash) => openDispute(tx, id, clash, "conflict"));
    tx.append({ type: "entry_rechecked", entry: id, judge: gate.judge.name, model: hearing.answers.model ?? null });
    return { opened: disputes.flatMap(({ escalation, already_held }) => (already_held ? [] : escalation)) };
  });
}
