/** Telling a reader its news, and moving its cursor past what it was told. */
import type { Access } from "../store/database.ts";
import { identityOf } from "../store/identity.ts";
import { eventAt, hashAt, headOf } from "../store/log.ts";
import type { Sql } from "../store/sql.ts";
import type { Store } from "../store/store.ts";
import { caseNews } from "./cases.ts";
import {
  type Cursor,
  hasHeardAll,
  logStamp,
  moveCursor,
  readCursor,
  spareCursor,
} from "./cursor.ts";
import { entryNews } from "./entries.ts";
import { byUrgency, fitNews, type News, NO_NEWS, type Untold } from "./item.ts";
import { messageNews, waitingMessages } from "./messages.ts";
import { type Heard, NewsSpan } from "./span.ts";
import { taskNews } from "./tasks.ts";

/** What one read of the log found for a reader. Nothing has moved yet. */
export interface Look {
  /** The most urgent first. */
  items: Untold[];
  /** The reader had no cursor. */
  isFirst: boolean;
  /** Moves the cursor past all but these. */
  settle(left: readonly Untold[]): ReturnType<typeof moveCursor>;
}

const NEAR_EVENTS = 30;
const NEAR_MS = 10_000;

export function untoldIn(span: NewsSpan): Untold[] {
  return [entryNews, caseNews, messageNews, taskNews].flatMap((find) => find(span)).sort(byUrgency);
}

/** Call it inside a read of the store, and `settle` after that. */
export function lookForNews(sql: Sql, store: Store, reader: string): Look {
  const { folder, env } = store;
  const stamp = logStamp(folder);
  const saved = readCursor(folder, reader);
  const { store_id } = identityOf(sql);
  const known = saved?.store_id === store_id ? saved : spareCursor(env, store_id, reader);
  const span = new NewsSpan(sql, known ? placeIn(sql, known) : firstPlace(sql, reader), env.now());
  const head = headOf(sql);
  const { at } = eventAt(sql, head.seq);
  const items = untoldIn(span);
  return {
    items,
    isFirst: !known,
    settle(left) {
      // In a burst of writes there is no stamp to keep, and a few events are quick to read again.
      const isNear = saved && saved === known && Math.abs(head.seq - saved.seq) < NEAR_EVENTS;
      const isRecent = isNear && Math.abs(Date.parse(at) - Date.parse(saved.at)) < NEAR_MS;
      if (isRecent && !stamp && items.length === 0 && head.seq >= saved.seq) return "moved";
      const ids = left.flatMap(({ id, covers = [id] }) => covers);
      const owed = Object.fromEntries(ids.map((id) => [id, span.after(id)]));
      return moveCursor(folder, env, saved, { reader, store_id, ...head, at, owed, stamp });
    },
  };
}

interface Taking {
  asked?: boolean;
  access?: Access;
  /** What the reader learns in another way. The cursor moves past it. */
  knows?(item: Untold): boolean;
}

/**
 * The reader's news, told once. Where the cursor cannot be written there is none, unless it was
 * `asked` for: unasked, it would come again with every tool call.
 */
export function takeNews(
  store: Store,
  reader: string,
  { asked, access, knows }: Taking = {},
): News {
  if (hasHeardAll(store.root, reader)) return NO_NEWS;
  const look = store.read((sql) => lookForNews(sql, store, reader), access);
  const items = look.items.filter((item) => !knows?.(item));
  const told = fitNews(items);
  const outcome = look.settle(items.slice(told.news.length));
  if (outcome === "moved") return told;
  if (outcome === "overtaken" || !asked) return NO_NEWS;
  store.warn(`${store.root} cannot be written, so this news will be told again.`);
  return told;
}

/** Starts a reader from now. What is addressed to it, and is not `shown`, is still to be told. */
export function setCursor({ items, settle }: Look, shown: (item: Untold) => boolean): void {
  settle(items.filter((item) => item.personal && !shown(item)));
}

/** A restored log may end before the cursor, or have gone another way since. */
function placeIn(sql: Sql, cursor: Cursor): Heard {
  if (hashAt(sql, cursor.seq) === cursor.hash) return cursor;
  const query = "SELECT seq FROM events WHERE seq <= ? AND at <= ? ORDER BY seq DESC LIMIT 1";
  const seq = sql.value<number>(query, cursor.seq, cursor.at) ?? 0;
  const owed = Object.entries(cursor.owed).filter(([, after]) => after < seq);
  return { reader: cursor.reader, seq, owed: Object.fromEntries(owed) };
}

/** How far back a reader's last write is looked for. */
const RECENT_EVENTS = 5000;

/** A reader that had no brief starts from its last write, or else from now. */
function firstPlace(sql: Sql, reader: string): Heard {
  const head = headOf(sql).seq;
  const query = "SELECT seq FROM events WHERE seq > ? AND author = ? ORDER BY seq DESC LIMIT 1";
  const seq = sql.value<number>(query, head - RECENT_EVENTS, reader) ?? head;
  return { reader, seq, owed: waitingMessages(sql, reader) };
}
