/** News that rides on another result, for callers that have no hooks. */
import { findProposal } from "../gate/fold/proposals.ts";
import type { Verdict } from "../gate/verdict.ts";
import type { Context } from "../operations/context.ts";
import { isStream } from "../operations/operation.ts";
import type { CarriedNews, News } from "../text/news.ts";
import { takeNews } from "./hear.ts";
import { paceOf } from "./pace.ts";
import { isServedByHooks } from "./stand-in.ts";

/** The result is in hand, so it does not wait for another's write. */
const PATIENCE_MS = 50;

/** It never fails: whatever cannot be told now is told by the next call. */
export function carriedNews(context: Context, proposal?: string | null): CarriedNews {
  // Nobody reads the answer to a call that was cancelled.
  if (context.caller.signal?.aborted) return {};
  try {
    const located = context.locate();
    if (located.found !== "one") return {};
    const store = context.stores.at(located.root);
    const access = { patienceMs: PATIENCE_MS };
    // A proposal may name an author other than the caller's default.
    const named = proposal && store.read((sql) => findProposal(sql, proposal), access);
    const reader = named ? named.proposal.author_ref : context.author;
    const take = (): News => {
      const isServed = isServedByHooks(store.folder, reader);
      return takeNews(store, reader, {
        access,
        knows: ({ personal, toSeveral }) => isServed && (!personal || toSeveral === true),
      });
    };
    const { news, more } = context.door === "http" ? paceOf(store).tell(reader, take) : take();
    return news.length === 0 ? {} : { news, ...(more > 0 && { more_news: more }) };
  } catch {
    return {};
  }
}

/** Of several verdicts only the first carries news, so that a batch keeps to the limit too. */
export function withNews<Result>(result: Result, context: Context): Result {
  if (isStream(result)) return withNewsFirst(result, context) as Result;
  const verdict = result as Partial<Verdict>;
  if (!verdict.gate || verdict.dry_run) return result;
  return { ...result, ...carriedNews(context, verdict.proposal) };
}

async function* withNewsFirst(results: AsyncIterable<unknown>, context: Context): AsyncGenerator {
  let isFirst = true;
  for await (const result of results) {
    yield isFirst ? withNews(result, context) : result;
    isFirst = false;
  }
}
