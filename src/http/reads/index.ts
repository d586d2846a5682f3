import type { InputOf, Operation, ResultOf } from "../../operations/operation.ts";
import { changes, lineage, outline } from "./document.ts";
import { docket } from "./escalation-list.ts";
import { overview } from "./overview.ts";
import { timeline } from "./timeline.ts";
import { board, handoffs } from "./work.ts";

const reads = { overview, docket, outline, lineage, timeline, changes, board, handoffs };

export const PAGE_READS: Operation[] = Object.values(reads);

/** For the page's script, whose calls are checked against these. */
export type Reads = {
  [Name in keyof typeof reads]: {
    input: InputOf<(typeof reads)[Name]>;
    result: ResultOf<(typeof reads)[Name]>;
  };
};
