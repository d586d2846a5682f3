/** The handoffs, open and closed. */

import * as z from "zod/mini";
import { unknownHandoff } from "../../handoff/find.ts";
import { findHandoff, listHandoffs, statusOf, summarize } from "../../handoff/fold.ts";
import { whereNow } from "../../handoff/moved.ts";
import { mayWrite } from "../../handoff/record.ts";
import { renderPrompt } from "../../handoff/render/prompt.ts";
import type { Sql } from "../../store/sql.ts";
import type { Store } from "../../store/store.ts";
import * as field from "../../text/fields.ts";
import { pageRead } from "./read.ts";

function present(sql: Sql, store: Store, id: string) {
  const logged = findHandoff(sql, id);
  if (!logged) throw unknownHandoff(id);
  const { accepted, closed } = logged;
  const record = whereNow(logged, store.root);
  const card = {
    ...summarize(record),
    status: statusOf(logged),
    receiver: accepted?.author ?? null,
    outcome: closed?.outcome ?? null,
    may_write: accepted?.may_write ?? mayWrite(record),
    writable: record.snapshot.writable.map(({ path }) => path),
    check: record.check,
    prompt: renderPrompt(record, store.home === "git"),
    closed,
  };
  return { card, record };
}

const limits = z.object({
  open: field.whole("At most this many open ones", 1),
  closed: field.whole("At most this many closed ones", 1),
});

/** Newest first. The open ones come with their receiver's prompt. */
export const handoffs = pageRead("handoffs", limits, (sql, most, context) => {
  const all = listHandoffs(sql, true);
  const open = all.filter(({ status }) => status !== "closed");
  const closed = all.filter(({ status }) => status === "closed");
  return {
    open: open.slice(0, most.open).map(({ id }) => present(sql, context.store(), id).card),
    closed: closed.slice(0, most.closed),
    totals: { open: open.length, closed: closed.length },
  };
});

export const handoff = pageRead(
  "handoff",
  z.object({ id: field.id("") }),
  (sql, { id }, context) => {
    const { card, record } = present(sql, context.store(), id);
    const { completed, unfinished, blockers, open_questions } = record;
    const next_action = record.next_action?.text ?? null;
    return { ...card, next_action, completed, unfinished, blockers, open_questions };
  },
);
