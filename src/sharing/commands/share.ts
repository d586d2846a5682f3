/** One store across machines. */

import * as z from "zod/mini";
import { metaOf } from "../../document/queries.ts";
import { obstacleIn, readiness } from "../../judge/consent.ts";
import { findJudge } from "../../judge/kinds.ts";
import { defineOperation } from "../../operations/operation.ts";
import { agreeToJudge, judgeField } from "../../settings/choose-judge.ts";
import { settingsOf } from "../../settings/fold.ts";
import { checkGoalId, identityOf } from "../../store/identity.ts";
import { choose, defaultRoot, namedRoot } from "../../store/locate.ts";
import { headOf } from "../../store/log.ts";
import type { Place } from "../../store/place.ts";
import { joinGoal } from "../../store/replica/join.ts";
import { raiseFormat } from "../../store/replica/publish.ts";
import { queuedIds } from "../../store/replica/queue.ts";
import type { Store } from "../../store/store.ts";
import * as field from "../../text/fields.ts";
import { lines } from "../../text/style.ts";
import { count } from "../../text/text.ts";
import { lookElsewhere, settleJoining } from "../goal-to-join.ts";
import { type Shared, shareAt } from "../move.ts";
import { placeFor, placeToShare } from "../places.ts";
import { takeAlong } from "../take-along.ts";

const ADDRESS =
  "Without --git it is PostgreSQL, whose address comes from HANDOFF_DATABASE_URL, " +
  "or from the file database-url in ~/.config/handoff-steward.";

const destination = {
  git: field.flag("Through a branch of the project's git remote"),
  remote: z.optional(field.label("With --git, the remote: origin by default")),
  ref: z.optional(field.label("With --git, another branch or ref than handoff-steward/GOAL_ID")),
};

export interface ReplicaState {
  goal_id: string;
  root: string;
  events: number;
  version: number;
  doc_hash: string;
  /** Where the log is kept, if that is git. */
  remote?: string;
  ref?: string;
}

function stateOf(store: Store, place: Place): ReplicaState {
  const { goal_id, version, doc_hash, events } = store.read((sql) => ({
    ...metaOf(sql),
    events: headOf(sql).seq,
  }));
  const where = place.home === "git" && { remote: place.remote, ref: place.ref };
  return { goal_id, root: store.root, events, version, doc_hash, ...where };
}

function judgeWarnings(store: Store): string[] {
  const { store_id, judge } = store.read((sql) => ({ ...identityOf(sql), ...settingsOf(sql) }));
  const kind = findJudge(judge);
  return [(kind?.needsConsent && obstacleIn(readiness(store.env, store_id, kind))) || []].flat();
}

export const share = defineOperation({
  name: "share",
  summary: "Publish this store to git or PostgreSQL, so that other machines can join it",
  details:
    `${ADDRESS}\n` +
    "Run it again after an interruption, or to put back events that were lost there.\n" +
    "On a store that is shared through git, it moves the log to PostgreSQL unless you give --git.",
  examples: ["share --git", "share --git upstream --ref handoff-notes", "share"],
  input: z.object(destination),
  positionals: ["remote"],
  access: "write",
  skipsCatchUp: true,
  doors: ["cli", "library"],
  async run(input, context): Promise<ReplicaState & Shared & { join: string }> {
    const store = context.store();
    store.mayAsk = context.mayAsk(true);
    const place = placeToShare(store, input);
    if (place.home === "git") await raiseFormat(store, context.author);
    const queued = queuedIds(store);
    const { published, warnings } = await shareAt(store, place, (message) =>
      context.progress(message),
    );
    warnings.push(...(await takeAlong(queued, store, context)));
    const state = stateOf(store, place);
    const { wording } = await (await store.replica()).home(place);
    return { published, ...state, join: wording.join(state.goal_id), warnings };
  },
  text: ({ published, goal_id, version, remote, join, warnings }, style) =>
    lines(
      published > 0
        ? `Published ${count(published, "event")} of ${goal_id}, up to version ${version}.`
        : `Already shared: ${goal_id}, at version ${version}.`,
      remote && style.warn(`Whoever can read the repository at ${remote} can read these notes.`),
      warnings.map(style.warn),
      style.dim(`On another machine: ${join}`),
    ),
});

export const join = defineOperation({
  name: "join",
  summary: "Make a replica of a store that is shared through git or PostgreSQL",
  details:
    `${ADDRESS}\nThe replica goes to .handoff/GOAL_ID/ at the top of the repository, ` +
    "unless --root names a folder.",
  examples: ["join --git", "join video-pipeline --git upstream", "join video-pipeline"],
  input: z.object({
    goal_id: z.optional(field.label("The goal. With --git, the remote's only one by default")),
    ...destination,
    judge: z.optional(
      judgeField("Agree that this machine asks the store's judge, if it is this one"),
    ),
  }),
  positionals: ["goal_id", "remote"],
  access: "write",
  skipsCatchUp: true,
  doors: ["cli", "library"],
  async run(
    { judge, ...given },
    context,
  ): Promise<ReplicaState & { joined: boolean; warnings: string[] }> {
    const { env } = context;
    const { goal_id, ...where } = await settleJoining(given, context);
    checkGoalId(goal_id);
    const store = context.stores.at(namedRoot(env, context.root) ?? defaultRoot(env, goal_id));
    store.mayAsk = context.mayAsk(true);
    const place = placeFor(store, goal_id, where);
    const queued = queuedIds(store);
    const { joined, kept } = await joinGoal(store, goal_id, place, (message) =>
      context.progress(message),
    ).catch(async (error) => {
      throw await lookElsewhere(error, store, place, goal_id);
    });
    choose(env, store.root);
    const warnings = judge ? agreeToJudge(context, store, judge) : judgeWarnings(store);
    if (kept) warnings.push(`The damaged steward.db is kept as ${kept}.`);
    warnings.push(...(await takeAlong(queued, store, context)));
    return { joined, ...stateOf(store, place), warnings };
  },
  text: ({ joined, goal_id, root, events, version, warnings }, style) =>
    lines(
      `${joined ? "Joined" : "Already joined:"} ${goal_id} in ${root}, ` +
        `${count(events, "event")} up to version ${version}.`,
      warnings.map(style.warn),
    ),
});

export const operations = [share, join];
