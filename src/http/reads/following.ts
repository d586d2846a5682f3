/** The reads by which a person follows the work: the timeline, the news, and what is unsent. */
import * as z from "zod/mini";
import { gists } from "../../brief/kept.ts";
import { findVersion } from "../../document/queries.ts";
import { latestMoments, reasonForVersion } from "../../history/timeline.ts";
import { countUnseen, mostUrgentUnseen } from "../../history/unseen.ts";
import { keptWrites } from "../../store/kept-writes.ts";
import { placeOf } from "../../store/place.ts";
import { shortRef } from "../../store/replica/git/project.ts";
import { isQueued, keptInOrder } from "../../store/replica/queue.ts";
import { QUOTES_REDACTED } from "../../store/replica/unsent.ts";
import type { Store } from "../../store/store.ts";
import * as field from "../../text/fields.ts";
import { oneLine } from "../../text/text.ts";
import { pageRead } from "./read.ts";

const timelineInput = z.object({
  limit: field.whole("At most this many", 1),
  version: z.optional(field.version("The version whose reason is wanted")),
});

/** What has happened, newest first. */
export const timeline = pageRead("timeline", timelineInput, (sql, { limit, version }) => {
  const moments = latestMoments(sql, limit + 1);
  return {
    moments: moments.slice(0, limit),
    more: moments.length > limit,
    why: version === undefined ? undefined : reasonForVersion(sql, findVersion(sql, version)),
  };
});

const newsInput = z.object({
  after: field.whole("Every event up to this one is dismissed"),
  dismissed: z.array(field.whole("A later one that is dismissed")),
  limit: field.whole("At most this many; 0 only counts"),
});

export const news = pageRead("news", newsInput, (sql, { limit, ...mark }) => ({
  ...countUnseen(sql, mark),
  moments: limit > 0 ? mostUrgentUnseen(sql, mark, limit) : [],
}));

/** Where a replica's log is kept, in words that hold no address, and how many writes wait here. */
export function sharingOf(store: Store): { where: string; unsent: number } | undefined {
  const place = placeOf(store.folder);
  if (!place) return undefined;
  const where =
    place.home === "git" ? `git, ${place.remote}/${shortRef(place.ref)}` : "a PostgreSQL database";
  return { where, unsent: keptWrites(store).length };
}

/** The writes that are kept on this machine. One that may hold a redacted text is not quoted. */
export const unsent = pageRead("unsent", z.object({}), (_sql, _input, context) =>
  keptInOrder(context.store()).map(({ id, own }) => ({
    id,
    author: own?.author,
    queued: isQueued(own),
    lines: own && own.failed !== QUOTES_REDACTED ? gists(own, oneLine) : [],
  })),
);
