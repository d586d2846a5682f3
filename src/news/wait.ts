/** The `wait` command: for a case to close, for a task to end, or for any news. */

import * as z from "zod/mini";
import { type Outcome, requireEscalation } from "../gate/fold/escalations.ts";
import { briefOf, type EscalationBrief } from "../gate/rulings/escalation-brief.ts";
import { defineOperation } from "../operations/operation.ts";
import { headOf } from "../store/log.ts";
import type { Sql } from "../store/sql.ts";
import type { Store } from "../store/store.ts";
import { badInput, EXIT } from "../system/errors.ts";
import { Board, requireTask } from "../team/tasks/board.ts";
import { isClosed, type TaskDetail } from "../team/tasks/task.ts";
import * as field from "../text/fields.ts";
import { lines, type Style } from "../text/style.ts";
import { oneLine } from "../text/text.ts";
import { carriedNews } from "./attach.ts";
import { readCursor } from "./cursor.ts";
import { takeNews, untoldIn } from "./hear.ts";
import { fitNews, type News, NO_NEWS, newsText } from "./item.ts";
import { pollUntil } from "./poll.ts";
import { NewsSpan } from "./span.ts";

/** Several hosts give up on a tool call after 60 seconds, as proxies do on a request. */
const SERVER_SECONDS = 45;
const MOST_SECONDS = 7 * 24 * 3600;

export interface Waited extends News {
  /** How the case was closed or the task ended; else `news` or `timeout`. */
  outcome: Outcome | "done" | "failed" | "cancelled" | "news" | "timeout";
  id: string | null;
  /** The closed case, with its `ruling`. */
  escalation?: EscalationBrief;
  /** The task that ended. */
  task?: TaskDetail;
}

type Ending = Pick<Waited, "outcome" | "escalation" | "task">;

function endOf(sql: Sql, id: string, now: Date): Ending | undefined {
  if (id.startsWith("E-")) {
    const record = requireEscalation(sql, id);
    return record.closing && { outcome: record.closing.outcome, escalation: briefOf(sql, record) };
  }
  const stored = requireTask(sql, id);
  if (!isClosed(stored)) return undefined;
  return { outcome: stored.state as Ending["outcome"], task: new Board(sql, now).detail(id) };
}

/** Where no cursor can be written, as in a read-only sandbox, the wait's own start serves. */
function listener(store: Store, reader: string): () => News | undefined {
  let seq: number | undefined;
  return () => {
    seq ??= store.read(headOf).seq;
    const start = { reader, seq, owed: {} };
    let heard = takeNews(store, reader, { asked: true });
    if (heard.news.length === 0 && !readCursor(store.folder, reader))
      heard = fitNews(store.read((sql) => untoldIn(new NewsSpan(sql, start, store.env.now()))));
    return heard.news.length > 0 ? heard : undefined;
  };
}

function outcomeText({ outcome, id, escalation, task }: Waited, style: Style): string {
  if (escalation?.ruling) {
    const { by, author, entry } = escalation.ruling;
    const result = entry ? ` See it with: handoff-steward show ${entry}` : "";
    return `${id} is closed: ${outcome}, by ${style.line(by ?? author, 200)}.${result}`;
  }
  if (task) {
    const words =
      outcome === "failed" ? task.last_attempt?.text : (task.cancel_reason ?? task.result);
    const gate = outcome === "done" && task.gate ? ` Its gate: ${task.gate}.` : "";
    return lines(
      `${id} has ended: ${outcome}, by ${style.line(task.closed_by ?? "", 200)}.${gate}`,
      !!words && `    | ${style.quote(words)}`,
    );
  }
  if (outcome !== "timeout") return "";
  return id ? `${id} is still open. Wait again with: handoff-steward wait ${id}` : "No news yet.";
}

export const wait = defineOperation({
  name: "wait",
  summary: "Wait for a ruling, for a task to end, or for any news",
  details:
    "It exits 0 with the outcome, whichever that is, and 3 at the timeout. With an id, other " +
    "news does not end it, but comes with the outcome. Without --timeout it has no limit, " +
    `except over MCP and HTTP, where it has ${SERVER_SECONDS} seconds.`,
  examples: ["wait E-1 --timeout 100", "wait T-2", "wait --timeout 60"],
  input: z.object({
    id: z.optional(field.id("An escalation or a task; without one, any news")),
    timeout: z.optional(field.decimal("Give up after this many seconds", 0, MOST_SECONDS)),
  }),
  positionals: ["id"],
  access: "read",
  async run({ id, timeout }, context): Promise<Waited> {
    if (id && !/^[ET]-\d+$/.test(id)) {
      throw badInput(
        "bad_input",
        `${oneLine(id, 60)} is neither an escalation nor a task.`,
        "Give E-n or T-n, or no id to wait for any news. Seconds go after --timeout.",
      );
    }
    const { author, door, caller } = context;
    const store = context.store();
    const seconds = timeout ?? (door === "mcp" || door === "http" ? SERVER_SECONDS : Infinity);
    const limits = { ms: seconds * 1000, signal: caller.signal };
    if (!id) {
      const heard = await pollUntil(store, listener(store, author), limits);
      return { outcome: heard ? "news" : "timeout", id: null, ...(heard ?? NO_NEWS) };
    }
    const look = (): Ending | undefined => store.read((sql) => endOf(sql, id, store.env.now()));
    const ending = await pollUntil(store, look, limits);
    // With its news, so that the next hook does not tell the ruling again.
    const { news = [], more_news: more = 0 } = carriedNews(context);
    return { outcome: "timeout", id, ...ending, news, more };
  },
  text: (result, style) => lines(outcomeText(result, style) || false, newsText(result) || false),
  exit: ({ outcome }) => (outcome === "timeout" ? EXIT.held : EXIT.done),
});

export const operations = [wait];
