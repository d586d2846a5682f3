/**
 * `hook file-changed`, after any tool call and with each prompt: what became of a direct edit, and
 * the news. It waits for a lock, the judge or the network only to take in an edit.
 */

import { claude } from "../agents/hosts/claude.ts";
import { openStores } from "../catalog/features.ts";
import { unreviewedIds } from "../gate/fold/unreviewed.ts";
import { hasHeardAll } from "../news/cursor.ts";
import { takeNews } from "../news/hear.ts";
import { newsText, type Untold } from "../news/item.ts";
import { noteHooks, standsInFor } from "../news/stand-in.ts";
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
  const errors: unknown[] = [];
  try {
    const located = locate(env, root);
    const own = located.found === "one" ? located.root : undefined;
    const written = new Set(own && mayHaveWritten(call) ? [...named, own] : named);
    for (const folder of written) {
      // An edit that cannot be taken in must not keep the news back.
      await mend(stores, stores.at(folder)).then(
        (notice) => texts.push(notice),
        (error) => errors.push(error),
      );
    }
    let quietMs = own ? await keepUp(stores.at(own)) : QUIET_MS;
    const reader = listener(call);
    if (own && reader) {
      texts.push(newsFor(call, stores.at(own), reader));
      if (stores.at(own).home === "git") {
        const { tellOutcomes } = await import("../store/receipts.ts");
        texts.push(tellOutcomes(stores.at(own), reader).join("\n"));
      }
      if (!hasHeardAll(own, reader)) quietMs = 0;
    }
    if (quietMs > 0) markQuiet(place, watchedPaths(env, located, root), began, began + quietMs);
  } catch (error) {
    if (!isBusy(error)) errors.push(error);
  } finally {
    await stores.close();
  }
  return { text: texts.filter(Boolean).join("\n\n"), error: errors[0] };
}

/** Puts the store's files right, and says so if they held a direct edit. */
async function mend(stores: OpenStores, store: Store): Promise<string | undefined> {
  const { env, root, projections, database } = store;
  if (projections.foreign().length > 0)
    return (await import("./direct-edit.ts")).takeInEdit(env, stores, root);
  try {
    if (store.read((sql) => projections.behind(sql), BRIEFLY).length > 0)
      await database.locked((sql) => projections.update(sql, false), BRIEFLY);
  } catch (error) {
    // Whoever has the lock writes the files anyway.
    if (!isBusy(error)) throw error;
  }
  return undefined;
}

/** Starts any background work. Returns for how long nothing is due unless a file changes. */
async function keepUp(store: Store): Promise<number> {
  const { env, root, projections, isReplica } = store;
  if (isReplica) await (await import("./follow-replica.ts")).fetchInBackground(env, root);
  const [behind, unreviewed] = store.read(
    (sql) => [projections.behind(sql).length > 0, unreviewedIds(sql).length > 0] as const,
    BRIEFLY,
  );
  if (unreviewed) await (await import("../watchdog/catch-up.ts")).catchUpInBackground(store);
  if (behind) return 0;
  return unreviewed || isReplica ? EXPECTANT_MS : QUIET_MS;
}

function isBusy(error: unknown): boolean {
  return error instanceof StewardError && error.code === "busy";
}

/** A shell command may write anywhere. A user's prompt must not wait for the judge. */
function mayHaveWritten({ shell, tool, payload, event = "" }: HookCall): boolean {
  // Copilot names no event.
  const isPrompt = /prompt|BeforeAgent/i.test(event) || "prompt" in payload;
  return shell !== undefined || (!tool && !isPrompt);
}

function newsFor({ host = claude, payload }: HookCall, store: Store, reader: string): string {
  if (host.dialect.notice) noteHooks(store.folder, host.id);
  if (host.dialect.dropsNotice?.(payload)) return "";
  // Under a stand-in name, a session's own write is known by the words that this call gave.
  const given = JSON.stringify(payload.tool_input ?? payload.toolArgs ?? payload.input ?? "");
  const knows = ({ author_ref, wording }: Untold): boolean =>
    standsInFor(author_ref) === host.id &&
    wording !== undefined &&
    given.includes(JSON.stringify(wording).slice(1, -1));
  return newsText(takeNews(store, reader, { knows }));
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
