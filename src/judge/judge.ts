import type { Section } from "../document/sections.ts";

/** A piece of text whose meaning a judge weighs. */
export interface Statement {
  readonly section: Section;
  readonly text: string;
  readonly key?: string;
  readonly value?: string;
  readonly scope?: string;
}

/** A live entry (`D-1`), or an earlier proposal that is still undecided (`P-7`). */
export interface Candidate extends Statement {
  readonly id: string;
}

/**
 * All that a judge is told. Authors and summaries stay out, so that a claim of approval cannot sway
 * it.
 */
export interface Case {
  readonly goal: string;
  readonly operation: "append" | "update" | "remove" | "done";
  /** The text as it would go live, or the text that would go. */
  readonly statement: Statement;
  /** For an update, the text that it replaces. */
  readonly replaces?: string;
  /** What the statement might contradict, nearest first. */
  readonly candidates: readonly Candidate[];
  /** When the proposal's base is stale, one sentence for each thing that changed since. */
  readonly changedSince: readonly string[];
}

export interface Choice<Label extends string> {
  readonly choice: Label;
  /** How concentrated the probabilities are, from 0 (even) to 1 (certain). */
  readonly confidence: number;
  readonly probabilities?: Readonly<Partial<Record<Label, number>>>;
}

export interface Score {
  /** The expected level, counted from 0. */
  readonly score: number;
  readonly confidence: number;
  readonly probabilities?: readonly number[];
}

export interface ConflictAnswer {
  /** That the statement and the candidate cannot both hold. */
  readonly probability: number;
  /** A few words, such as "30 s against 60 s". */
  readonly why?: string;
}

/** Only `conflicts` is required. Routing skips the rows whose question a judge leaves out. */
export interface Answers {
  /** One answer for every candidate, by id. */
  readonly conflicts: Readonly<Record<string, ConflictAnswer>>;
  readonly update_kind?: Choice<"new_info" | "supersedes" | "correction" | "unrelated">;
  readonly target_section?: Choice<Section>;
  /** 0 is compatible, 1 overlapping, 2 contradictory. */
  readonly merge_risk?: Score;
  /** The probability that a stale proposal still applies. */
  readonly still_applies?: number;
  readonly resolution?: Choice<"needs_human" | "keep_existing" | "accept_proposed">;
  /**
   * Candidates that the judge cannot be asked about. They need no answer, and the verdict warns of
   * them.
   */
  readonly not_compared?: readonly string[];
  readonly model?: string;
  readonly request_ids?: readonly string[];
}

/**
 * Answers without waiting, so the gate asks it inside the write transaction, about the nearest
 * entries only.
 */
export interface InstantJudge {
  readonly name: string;
  readonly instant: true;
  weigh(matter: Case): Answers;
}

/**
 * Takes its time, so the gate asks it while holding no lock. `signal` aborts at the store's
 * deadline.
 */
export interface RemoteJudge {
  readonly name: string;
  readonly instant?: false;
  weigh(matter: Case, signal: AbortSignal): Promise<Answers>;
}

/** A judge answers narrow questions about meaning. It never writes. */
export type Judge = InstantJudge | RemoteJudge;

/**
 * Thrown by a judge that will never answer about this text. Any other error is an outage, and is
 * tried again.
 */
export class JudgeRefusal extends Error {
  override readonly name = "JudgeRefusal";
}
