/** News on every result, which serves the hosts that have no hooks. */
import { carriedNews } from "../news/attach.ts";
import { NEWS_BYTES } from "../news/item.ts";
import type { Context } from "../operations/context.ts";
import { bounded, bytesOf, roomOf } from "./bounds.ts";

/** News is told once, so it is never cut: beside a full page it waits for the next result. */
export function withAnyNews(result: object, context: Context): object {
  if ("news" in result) return result;
  const fitted = bounded(result, roomOf(context));
  if (bytesOf(fitted) + NEWS_BYTES > roomOf(context)) return fitted;
  return { ...fitted, ...carriedNews(context) };
}
