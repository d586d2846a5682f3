/** The seam between a replica and the place that keeps its log: PostgreSQL, or a git remote. */
import type { EventRow, Head } from "../log.ts";

/** How long to wait for an answer. */
export const PATIENCE_MS = {
  /** A reader has its replica to fall back on. */
  read: 3000,
  contact: 10_000,
  /** For the writers' queue, and for a page of events on a slow line. */
  work: 65_000,
} as const;

/** A replica that caught up longer ago does so again before it takes its turn to write. */
export const RECENT_MS = 1000;

export const PAGE = 2000;

/** Tells a person how far a long transfer has come. */
export type Progress = (message: string) => void;

/** Events that follow `base`, and the earlier events as a redaction among them left them. */
export interface Batch {
  base: Head;
  rows: EventRow[];
  rewritten: EventRow[];
}

/** An append, by an id that its home can find again and the number of its first event. */
export interface Sent {
  append_id: string;
  seq: number;
}

/** A write that is decided, and not yet known to be in the shared log. */
export interface Decided<Result> {
  batch: Batch;
  result: Result;
}

export interface Probe {
  /** The home's clock in milliseconds, if it has one. */
  clock?: number;
  /** The number of its last event; 0 if it has none. */
  end: number;
  first_hash: string | null;
  /** Its hash at the event asked about, or at its last if that comes earlier. */
  common_hash: string | null;
}

/** How errors speak of a home. */
export interface Wording {
  /** The start of their codes. */
  code: "database" | "remote";
  /** As in "The database lacks 3 events". */
  name: string;
  /** The commands, with their flags, that publish this store there and that join a goal there. */
  share: string;
  join(goalId: string): string;
  /** Why it may hold none of a replica's events, or only the first. */
  whyEmpty: string;
  whyShort: string;
  /** What to do when it holds another store, was altered, or cannot be reached. */
  goElsewhere: string;
  mendDamage: string;
  mendAbsence: string;
}

/** One goal's log in its home, for the length of a visit. Nothing in it is trusted yet. */
export interface SharedLog {
  readonly goalId: string;
  readonly wording: Wording;
  /** Looks at the log as it is now, for a replica whose own ends at `seq`. */
  probe(seq: number): Promise<Probe>;
  /** Up to `PAGE` events, after the earlier ones that a redaction among them rewrote. */
  pageAfter(seq: number): Promise<EventRow[]>;
}

/** The steps of a write that are the same in every home, which only has to order them. */
export interface WriteSteps<Result> {
  /** Catches the replica up, and says where the shared log ends. */
  pull(log: SharedLog): Promise<{ end: number }>;
  /** Decides on the replica as it is, and keeps nothing. */
  decide(): Promise<Decided<Result>>;
  /** Puts into the replica what the home has accepted. It never throws. */
  keep(batch: Batch): Promise<void>;
}

/** The same for `share`. */
export interface PublishSteps {
  /** Says where both logs end. It throws unless one is the beginning of the other. */
  compare(log: SharedLog): Promise<{ end: number; head: Head }>;
  pull(log: SharedLog): Promise<unknown>;
  /** Makes the store a replica, so that it writes nothing more by itself. */
  adopt(): Promise<void>;
  progress: Progress;
}

export interface Home {
  readonly wording: Wording;
  /** The job must bear being run again. */
  visit<Result>(
    goalId: string,
    patienceMs: number,
    job: (log: SharedLog) => Promise<Result>,
  ): Promise<Result>;
  /** Resolves once the home has the events for good, decided on its true head. */
  write<Result>(steps: WriteSteps<Result>): Promise<Result>;
  /** All or nothing, so that nobody joins half a log. Returns how many events the home lacked. */
  publish(steps: PublishSteps): Promise<number>;
  /** Whether an append whose acknowledgement was lost is in the log. */
  hasLanded(sent: Sent): Promise<boolean>;
  /** Some of the goals that can be joined there. */
  goals(): Promise<string[]>;
  /** Whether a reader may do without asking. It throws if asking has just been in vain. */
  isFresh(): boolean;
  /** Only a home that can tell of others' writes has this. Calling it again is harmless. */
  listen?(onWrite: () => void): Promise<void>;
  stopListening?(): void;
  close(): void;
}
