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
import { joinGoal } from "../../store/replica/join.ts";
import { publish } from "../../store/replica/publish.ts";
import type { Store } from "../../store/store.ts";
import * as field from "../../text/fields.ts";
import { lines } from "../../text/style.ts";
import { count } from "../../text/text.ts";

const ADDRESS =
  "The address comes from HANDOFF_DATABASE_URL, " +
  "or from the file database-url in ~/.config/handoff-steward.";

export interface ReplicaState {
  goal_id: string;
  root: string;
  events: number;
  version: number;
  doc_hash: string;
}

function stateOf(store: Store): ReplicaState {
  const { goal_id, version, doc_hash, events } = store.read((sql) => ({
    ...metaOf(sql),
    events: headOf(sql).seq,
  }));
  return { goal_id, root: store.root, events, version, doc_hash };
}

function judgeWarnings(store: Store): string[] {
  const { store_id, judge } = store.read((sql) => ({ ...identityOf(sql), ...settingsOf(sql) }));
  const kind = findJudge(judge);
  return [(kind?.needsConsent && obstacleIn(readiness(store.env, store_id, kind))) || []].flat();
}

export const share = defineOperation({
  name: "share",
  summary: "Publish this store to PostgreSQL, so that other machines can join it",
  details:
    `${ADDRESS}\n` +
    "Run it again after an interruption, or to put back events that the database has lost.",
  examples: ["share"],
  input: z.object({}),
  access: "write",
  skipsCatchUp: true,
  doors: ["cli", "library"],
  async run(_, context): Promise<ReplicaState & { published: number }> {
    const store = context.store();
    const published = await publish(store, (message) => context.progress(message));
    return { published, ...stateOf(store) };
  },
  text: ({ published, goal_id, version }, style) =>
    lines(
      published > 0
        ? `Published ${count(published, "event")} of ${goal_id}, up to version ${version}.`
        : `Already shared: ${goal_id}, at version ${version}.`,
      style.dim(`On another machine: handoff-steward join ${goal_id}`),
    ),
});

export const join = defineOperation({
  name: "join",
  summary: "Make a replica of a store that is shared through PostgreSQL",
  details:
    `${ADDRESS}\nThe replica goes to .handoff/GOAL_ID/ at the top of the repository, ` +
    "unless --root names a folder.",
  examples: ["join video-pipeline"],
  input: z.object({
    goal_id: field.label("The goal"),
    judge: z.optional(
      judgeField("Agree that this machine asks the store's judge, if it is this one"),
    ),
  }),
  positionals: ["goal_id"],
  access: "write",
  skipsCatchUp: true,
  doors: ["cli", "library"],
  async run(
    { goal_id, judge },
    context,
  ): Promise<ReplicaState & { joined: boolean; warnings: string[] }> {
    const { env } = context;
    checkGoalId(goal_id);
    const store = context.stores.at(namedRoot(env, context.root) ?? defaultRoot(env, goal_id));
    const { joined, kept } = await joinGoal(store, goal_id, (message) => context.progress(message));
    choose(env, store.root);
    const warnings = judge ? agreeToJudge(context, store, judge) : judgeWarnings(store);
    if (kept) warnings.push(`The damaged steward.db is kept as ${kept}.`);
    return { joined, ...stateOf(store), warnings };
  },
  text: ({ joined, goal_id, root, events, version, warnings }, style) =>
    lines(
      `${joined ? "Joined" : "Already joined:"} ${goal_id} in ${root}, ` +
        `${count(events, "event")} up to version ${version}.`,
      warnings.map(style.warn),
    ),
});

export const operations = [share, join];
