/** Making dispatches, and looking at them. */
import { relative } from "node:path";
import * as z from "zod/mini";
import { defineOperation } from "../../operations/operation.ts";
import { settingsOf } from "../../settings/fold.ts";
import * as field from "../../text/fields.ts";
import { numberOf } from "../../text/ids.ts";
import { lines } from "../../text/style.ts";
import { addressesOf } from "../address.ts";
import { dispatchesWhere, requireDispatch, UNCLOSED } from "../dispatches/chain.ts";
import { createDispatch } from "../dispatches/delegate.ts";
import {
  type Dispatch,
  type DispatchDetail,
  dispatchDetail,
  presentDispatch,
} from "../dispatches/dispatch.ts";
import { TARGETS } from "../dispatches/fold.ts";
import { promptFor } from "../dispatches/prompt.ts";
import { createOnce } from "../requests.ts";
import { among, Board, type Condition, joined } from "../tasks/board.ts";
import { readBoard, scopeOf, write } from "./context.ts";
import { dispatchClose, dispatchReturn } from "./dispatch-return.ts";
import * as shared from "./fields.ts";
import { dispatchLine, moreText, outcomeText } from "./text.ts";

export interface Prompted extends DispatchDetail {
  /** What to give the recipient, word for word. */
  prompt: string;
}

function prompted(board: Board, id: string, store: string): Prompted {
  const dispatch = dispatchDetail(board, id, store);
  return {
    ...dispatch,
    prompt: promptFor(dispatch, store, settingsOf(board.sql).max_dispatch_depth),
  };
}

export const dispatchCreate = defineOperation({
  name: "dispatch create",
  summary: "Hand a piece of work to another agent, and get the prompt for it",
  details:
    "All four parts are needed. A dispatch is a task that is done only once you have closed it.",
  examples: [
    'dispatch create --to codex --context "Uploads stall" --task "Find the leak" ' +
      '--boundaries "Change no code" --return-format "A list" --persist worklog,journal',
  ],
  input: z.object({
    to: field.label("Its recipient"),
    context: field.text("What the recipient must know"),
    task: field.text("What to do"),
    boundaries: field.text("What not to do or touch"),
    return_format: field.text("What the result should look like"),
    mode: z.optional(
      field.oneOf(["bounded", "independent"], "A subagent (the default), or a session of its own"),
    ),
    persist: shared.several(
      field.oneOf(TARGETS, ""),
      `What it must write, of ${TARGETS.join(", ")}`,
    ),
    parent: z.optional(field.id("The dispatch to you that this is a part of")),
    separate: field.flag("It is no part of a dispatch that waits for some session of your tool"),
    priority: shared.plan.priority,
    blocked_by: shared.blocked_by,
    gate: shared.plan.gate,
    request_id: shared.request_id,
  }),
  access: "write",
  async run(input, context): Promise<Prompted> {
    const { root, store } = await scopeOf(context);
    const nonce = Buffer.from(crypto.getRandomValues(new Uint8Array(8))).toString("hex");
    const made = { nonce, root: relative(store, root) };
    return write(context, (tx) => {
      const id = createOnce(tx, input, (requested) =>
        createDispatch(tx, input, { ...made, ...requested }),
      );
      return prompted(new Board(tx.sql, tx.now), id, store);
    });
  },
  text: ({ prompt }) => prompt,
});

export const dispatchShow = defineOperation({
  name: "dispatch show",
  summary: "Show a dispatch's prompt, and what has come back",
  examples: ["dispatch show T-4"],
  input: z.object({ id: field.id("The dispatch") }),
  positionals: ["id"],
  access: "read",
  run: ({ id }, context): Prompted =>
    readBoard(context, (board) => prompted(board, id, context.store().root)),
  text: (dispatch, style) =>
    lines(dispatch.prompt, dispatch.state !== "open" && ["", outcomeText(dispatch, style)]),
});

function involving(author: string): Condition {
  const [addressed, ...addresses] = among("address", addressesOf(author));
  return joined("OR", [
    ["dispatcher = ?", author],
    [`number IN (SELECT number FROM tasks WHERE ${addressed})`, ...addresses],
  ]);
}

export const dispatchList = defineOperation({
  name: "dispatch list",
  summary: "List the dispatches that are not closed, oldest first",
  examples: ["dispatch list --mine"],
  input: z.object({
    mine: field.flag("Only those from you or to you"),
    all: field.flag("Include the closed ones"),
    after: shared.after,
    limit: shared.limit(100),
  }),
  access: "read",
  run: (
    { mine, all, after, limit = 100 },
    context,
  ): { dispatches: Dispatch[]; next: string | null } =>
    readBoard(context, (board) => {
      const conditions: Condition[] = [
        ["number > ?", after ? numberOf(requireDispatch(board.sql, after).id) : 0],
      ];
      if (!all) conditions.push(UNCLOSED);
      if (mine) conditions.push(involving(context.author));
      const found = dispatchesWhere(board.sql, conditions, limit + 1);
      const dispatches = found.slice(0, limit).map((record) => presentDispatch(board, record));
      return { dispatches, next: found.length > limit ? (dispatches.at(-1)?.id ?? null) : null };
    }),
  text: ({ dispatches, next }, style) =>
    lines(
      dispatches.map((dispatch) => dispatchLine(dispatch, style)),
      moreText(next, style),
    ) || "No dispatches.",
});

export const operations = [
  dispatchCreate,
  dispatchReturn,
  dispatchClose,
  dispatchShow,
  dispatchList,
];
