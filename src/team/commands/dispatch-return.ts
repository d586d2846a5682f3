/** The way back: the recipient's return, and the dispatcher's read-back. */

import * as z from "zod/mini";
import { callersCheckout } from "../../operations/checkout.ts";
import { defineOperation } from "../../operations/operation.ts";
import * as field from "../../text/fields.ts";
import { lines } from "../../text/style.ts";
import { requireDispatch } from "../dispatches/chain.ts";
import { closeDispatch, requireClosable, unproven } from "../dispatches/close.ts";
import { type DispatchDetail, dispatchDetail, rootOf } from "../dispatches/dispatch.ts";
import {
  fileProblems,
  logProblems,
  type ReceiptProblem,
  readBack,
} from "../dispatches/readback.ts";
import { checkWrites, requireNonce, returnDispatch } from "../dispatches/receipt.ts";
import { Board } from "../tasks/board.ts";
import { passChecks, refusePaths, scopeOf, write } from "./context.ts";
import * as shared from "./fields.ts";
import { outcomeText } from "./text.ts";

const id = field.id("The dispatch");

export interface Returned extends DispatchDetail {
  /** What the read-back would refuse as things stand. */
  problems: ReceiptProblem[];
  message: string;
}

export const dispatchReturn = defineOperation({
  name: "dispatch return",
  summary: "Send your result to the dispatcher, and get a receipt",
  details:
    "A return is always kept. If it lists problems, the read-back will refuse it: " +
    "mend them, and return again.",
  examples: [
    'dispatch return T-4 --nonce 9f2c41d07be3a655 --result "Two leaks" --wrote audit.md ' +
      "--worklog logs/codex.md",
  ],
  input: z.object({
    id,
    nonce: field.spelt(field.label("The nonce in your prompt")),
    result: field.text("What came of it"),
    wrote: shared.wrote,
    memory: z.optional(field.path("Your memory file")),
    worklog: z.optional(field.path("Your worklog file")),
    journal: z.optional(field.id("Your journal entry; by default your latest since the dispatch")),
    proposal: z.optional(
      field.id("Your proposal for the board; by default your latest since the dispatch"),
    ),
    failed: field.flag("You could not do it"),
    claim: shared.claim,
  }),
  positionals: ["id"],
  access: "write",
  notOverHttp: ["wrote", "memory", "worklog"],
  async run(input, context): Promise<Returned> {
    refusePaths(context, [input.wrote ?? [], input.memory ?? [], input.worklog ?? []].flat());
    const store = context.store();
    const before = store.read((sql) => requireDispatch(sql, input.id));
    requireNonce(before, input.nonce);
    const scope = await scopeOf(context, rootOf(before, store.root));
    const files = checkWrites(input, before.created.persist, scope);
    const inRoot = fileProblems(files, scope);
    return write(context, (tx) => {
      returnDispatch(tx, input, files, callersCheckout(context));
      const record = requireDispatch(tx.sql, input.id);
      const { returned, dispatcher } = record;
      const problems =
        returned?.outcome === "done" ? [...inRoot, ...logProblems(tx.sql, record, returned)] : [];
      const warning =
        problems.length > 0 ? " Its read-back will fail: mend the problems, and return again." : "";
      const message = `Returned to ${dispatcher}, with receipt ${returned?.receipt_id}.${warning}`;
      return {
        ...dispatchDetail(new Board(tx.sql, tx.now), input.id, store.root),
        problems,
        message,
      };
    });
  },
  text: ({ message, problems }, style) =>
    lines(
      style.line(message, 600),
      problems.map((problem) => style.warn(`  ${style.line(problem.message, 600)}`)),
    ),
});

export const dispatchClose = defineOperation({
  name: "dispatch close",
  notOverHttp: ["check"],
  summary: "Read back what a return claims, and close the dispatch",
  details:
    "It exits 4, and the dispatch stays open, for a missing target, " +
    "an absent or changed file, a write in the wrong worktree, " +
    "or a receipt that is reused or made up.",
  examples: [
    'dispatch close T-4 --remarks "Both leaks reproduce" --check "npm test"',
    "dispatch close T-5 --abandon",
  ],
  input: z.object({
    id,
    receipt: z.optional(field.spelt(field.label("The receipt that its recipient quoted to you"))),
    remarks: z.optional(field.anyText("Your own words, kept apart from the result")),
    check: shared.check,
    abandon: field.flag("Give it up, as failed, with no read-back"),
  }),
  positionals: ["id"],
  access: "write",
  async run({ check: checks = [], ...closing }, context): Promise<DispatchDetail> {
    const store = context.store();
    const record = store.read((sql) => requireClosable(sql, context.author, closing));
    const { returned } = record;
    if (returned?.outcome === "done" && !closing.abandon) {
      const problems = readBack(store, record, returned);
      if (problems.length > 0) throw unproven(record.id, problems);
      await passChecks(context, checks, rootOf(record, store.root));
    }
    return write(context, (tx) => {
      closeDispatch(tx, closing, { receipt: returned?.receipt_id, checks });
      return dispatchDetail(new Board(tx.sql, tx.now), record.id, store.root);
    });
  },
  text: outcomeText,
});
