/**
 * `hook file-changed`, after any tool call and with each prompt: what became of a direct edit, and
 * the news. It waits for a lock, the judge or the network only to take in an edit.
 */

import { claude } from "../agents/hosts/claude.ts";
import { openStores } from "../catalog/features.ts";
import { unreviewedIds } from "../gate/fold/unreviewed.ts";
import { hasHeardAll } from "../news/cursor.ts";
import { takeNews } from "../news/hear.ts";
import { newsText } from "../news/item.ts";
import type { OpenStores } from "../operations/context.ts";
import { locate } from "../store/locate.ts";
import type { Store } from "../store/store.ts";
import { StewardError } from "../system/errors.ts";
import { type HookCall, SHARED_WAIT_MS } from "./payload.ts";
import type { MarkPlace } from "./quiet.ts";
import { markQuiet } from "./quiet-mark.ts";
import { storeHolding, targetsOf } from "./targets.ts";
import { watchedPaths } from "./watched.ts";

/** Time enough for a commit that is under way. What a longer one brings, the next hook tells. */
const BRIEFLY = { patienceMs: 50 };

/** A full look at least this often shows that the reader is still running. */
const QUIET_MS = 60_000;

/** The same, while entries wait for a judge that may be back, or other machines may write. */
const EXPECTANT_MS = 15_000;

interface Looked {
  notice?: string;
  /** For how long nothing is left to do unless a file changes. */
  quietMs: number;
}

export interface Told {
  text: string;
  /** What kept one store from being looked at. The text is still to be told. */
  error?: unknown;
}

export async function afterTool(call: HookCall, place: MarkPlace, root?: string): Promise<Told> {
  const { env } = call;
  const began = Date.now();
  const named = (await targetsOf(call)).flatMap((path) => storeHolding(path) ?? []);
  const stores = openStores(env, SHARED_WAIT_MS);
  const texts: (string | undefined)[] = [];
  const told = (error?: unknown): Told => ({ text: texts.filter(Boolean).join("\n\n"), error });
  try {
    const located = locate(env, root);
    const own = located.found === "one" ? located.root : undefined;
    for (const folder of new Set(named.filter((one) => one !== own)))
      texts.push((await lookAfter(stores, stores.at(folder), true)).notice);
    let quietMs = QUIET_MS;
    if (own) {
      const store = stores.at(own);
      const looked = await lookAfter(stores, store, named.includes(own) || mayHaveWritten(call));
      const reader = listener(call);
      texts.push(looked.notice);
      if (reader) texts.push(newsText(takeNews(store, reader)));
      quietMs = !reader || hasHeardAll(own, reader) ? looked.quietMs : 0;
    }
    if (quietMs > 0) markQuiet(place, watchedPaths(env, located, root), began, began + quietMs);
    return told();
  } catch (error) {
    return told(isBusy(error) ? undefined : error);
  } finally {
    await stores.close();
  }
}

/** Keeps a store's files right and its background work going. */
async function lookAfter(stores: OpenStores, store: Store, takesEdits: boolean): Promise<Looked> {
  const { env, root, projections } = store;
  let notice: string | undefined;
  const isEdited = projections.foreign().length > 0;
  if (isEdited && takesEdits)
    notice = await (await import("./direct-edit.ts")).takeInEdit(env, stores, root);
  if (store.isReplica) await (await import("./follow-replica.ts")).fetchInBackground(env, root);
  if (notice) return { notice, quietMs: 0 };
  const [behind, unreviewed] = store.read(
    (sql) => [projections.behind(sql).length > 0, unreviewedIds(sql).length > 0] as const,
    BRIEFLY,
  );
  if (unreviewed) await (await import("../watchdog/catch-up.ts")).catchUpInBackground(store);
  if (behind && !isEdited && takesEdits) await rewrite(store);
  return { quietMs: behind ? 0 : unreviewed || store.isReplica ? EXPECTANT_MS : QUIET_MS };
}

/** Whoever has the lock writes the files anyway. */
async function rewrite({ database, projections }: Store): Promise<void> {
  try {
    await database.locked((sql) => projections.update(sql, false), BRIEFLY);
  } catch (error) {
    if (!isBusy(error)) throw error;
  }
}

function isBusy(error: unknown): boolean {
  return error instanceof StewardError && error.code === "busy";
}

/** A shell command may write anywhere. A user's prompt must not wait for the judge. */
function mayHaveWritten({ shell, tool, event = "" }: HookCall): boolean {
  return shell !== undefined || (!tool && !/prompt|BeforeAgent/i.test(event));
}

/** News is told once, so it is taken only where the answer reaches the model. */
function listener(call: HookCall): string | undefined {
  const { host = claude, wiredFor = host, event, tool, writer } = call;
  const { hooks, dialect } = host;
  if (event && event === dialect.briefsOn) return writer;
  if (dialect.notice?.("", event) === undefined) return undefined;
  if ("module" in hooks) return writer;
  // A host that runs another's hooks fires them on events whose output it drops.
  const plain = (name: string): string => name.toLowerCase().replaceAll("_", "");
  const isHeard = event
    ? hooks.wires.some((wire) => wire.hook === "file-changed" && plain(wire.event) === plain(event))
    : wiredFor === host || tool !== "";
  return isHeard ? writer : undefined;
}
