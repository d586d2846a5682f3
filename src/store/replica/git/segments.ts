/** The files on the branch: a README, and the log in segments whose names follow from `seq`. */
import { type EventRow, toLine } from "../../log.ts";

/** A write sends its last segment anew, so this bounds what it costs. */
export const SEGMENT_EVENTS = 50;
const FOLDER_SEGMENTS = 100;

export const LOG_FOLDER = "log";

/** A branch with this file takes no more writes: it says where its log has moved. */
export const SEAL = "MOVED.md";

export const README = `# Handoff notes

This branch is the event log of a handoff-steward store: one event a line, each chained to the one
before by its hash. To read the notes, or to add to them, run this in a clone of the project:

    handoff-steward join --git

Do not edit, merge, rebase or delete this branch. Every replica would notice, and stop writing
until somebody puts it back with \`handoff-steward share --git\`.
`;

export function segmentOf(seq: number): number {
  return Math.floor((seq - 1) / SEGMENT_EVENTS);
}

export function firstSeqIn(segment: number): number {
  return segment * SEGMENT_EVENTS + 1;
}

/** Named for its first event, such as log/00001/000005051.jsonl. */
export function pathOf(segment: number): string {
  const folder = String(Math.floor(segment / FOLDER_SEGMENTS)).padStart(5, "0");
  return `${LOG_FOLDER}/${folder}/${String(firstSeqIn(segment)).padStart(9, "0")}.jsonl`;
}

/** Nothing for a file that is no part of the log. */
export function segmentAt(path: string): number | undefined {
  const segment = segmentOf(Number(/\/(\d{9})\.jsonl$/.exec(path)?.[1]));
  return segment >= 0 && pathOf(segment) === path ? segment : undefined;
}

export type BranchFile = readonly [path: string, text: string];

/** The rows must begin where a segment does. */
export function* filesOf(rows: Iterable<EventRow>): Generator<BranchFile> {
  let text = "";
  let segment = 0;
  for (const row of rows) {
    if (text && segmentOf(row.seq) !== segment) {
      yield [pathOf(segment), text];
      text = "";
    }
    segment = segmentOf(row.seq);
    text += `${toLine(row)}\n`;
  }
  if (text) yield [pathOf(segment), text];
}
