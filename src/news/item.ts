/** One piece of news, and how much of it a reader is given at a time. */
import { NEWS_KINDS, type News, type NewsItem, newsText } from "../text/news.ts";
import { oneLine } from "../text/text.ts";

export { type News, type NewsItem, type NewsKind, newsLine, newsText } from "../text/news.ts";

/** An item that has yet to be told. */
export interface Untold extends NewsItem {
  /** The event that made it news. */
  seq: number;
  /** It concerns the reader's own proposal, entry, task or inbox. */
  personal?: boolean;
  /** A message that was sent to all, or to each session of a tool. */
  toSeveral?: boolean;
  /** The text alone of the entry that it tells of. */
  wording?: string;
  /** The ids that it stands for, if more than its own. */
  covers?: string[];
}

export const NO_NEWS: News = { news: [], more: 0 };

export const NEWS_BYTES = 1500;

/** Two items of this size still fit together. */
const ITEM_BYTES = 600;

export function byUrgency(one: Untold, other: Untold): number {
  return NEWS_KINDS.indexOf(one.kind) - NEWS_KINDS.indexOf(other.kind) || one.seq - other.seq;
}

const bytesOf = (value: unknown): number => Buffer.byteLength(JSON.stringify(value));

export function shortened({ kind, id, text, author_ref }: NewsItem): NewsItem {
  const item = { kind, id, text: oneLine(text, ITEM_BYTES), author_ref: oneLine(author_ref, 200) };
  for (let most = ITEM_BYTES; most > 40 && bytesOf(item) > ITEM_BYTES; most -= 20)
    item.text = oneLine(item.text, most);
  return item;
}

/** The first items, as far as they fit both as text and as JSON, with a line feed after. */
export function fitNews(items: readonly Untold[]): News {
  let fitted = NO_NEWS;
  for (const item of items) {
    const news = [...fitted.news, shortened(item)];
    const next = { news, more: items.length - news.length };
    const bytes = Math.max(bytesOf(next), Buffer.byteLength(newsText(next)));
    // Riding on another result, `more` has a longer name.
    if (bytes + "_news".length >= NEWS_BYTES && news.length > 1) break;
    fitted = next;
  }
  return fitted;
}
