/** Finding the handoff that an id or a file means, and whether the file was altered. */

import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { identityOf } from "../store/identity.ts";
import { joinHint, sharedGoals } from "../store/shared-goals.ts";
import { badInput } from "../system/errors.ts";
import { realPath } from "../system/paths.ts";
import { parseId } from "../text/ids.ts";
import { oneLine } from "../text/text.ts";
import { globalFolder } from "./destination.ts";
import { type OpenedPackage, packageAt, readPackage } from "./envelope.ts";
import { findByPackage, findHandoff, idSavedAt, type Logged } from "./fold.ts";
import { whereNow } from "./moved.ts";
import type { Handoff } from "./record.ts";
import type { HandoffCaller } from "./workspace/workspace.ts";
import { absolute, machineId, Workspace } from "./workspace/workspace.ts";

export interface FoundHandoff {
  /** The log's record where there is one, since a file is easier to alter. */
  handoff: Handoff;
  logged: Logged | undefined;
  /** The file that was read, or where the package was saved. */
  path: string;
  patch: Buffer | undefined;
  /** Why the file cannot be trusted. */
  tampered: string | undefined;
}

const STORELESS_ID = /^H-\d{8}-[0-9a-f]{8}$/;

const SEE_THEM = "See them with `handoff-steward handoff list --all`, or give the package's path.";

export function unknownHandoff(id: string, hint = SEE_THEM): Error {
  return badInput("unknown_id", `There is no handoff ${oneLine(id, 60)} here.`, hint);
}

export function find(caller: HandoffCaller, target: string, encoding?: string): FoundHandoff {
  const id = parseId(target);
  if (id) return byId(caller, id);
  const path = STORELESS_ID.test(target)
    ? storeless(caller).find(({ id }) => id === target)?.path
    : realPath(absolute(caller.env, Workspace.here(caller).base, target));
  if (!path) throw unknownHandoff(target);
  // The prompt names the file in the sender's clone.
  const { store } = caller;
  const shared =
    store?.isReplica && !existsSync(path) && store.read((sql) => idSavedAt(sql, target));
  if (shared) return byId(caller, shared);
  return byFile(caller, path, readPackage(path, encoding));
}

function byId({ store, warnings, env }: HandoffCaller, id: string): FoundHandoff {
  const logged = store?.read((sql) => findHandoff(sql, id));
  if (!store) throw unknownHandoff(id, joinHint(sharedGoals(env, env.cwd)));
  if (!logged) throw unknownHandoff(id);
  const handoff = whereNow(logged, store.root);
  const { path } = handoff;
  const opened = packageAt(path);
  const own = opened?.handoff.handoff_id === handoff.handoff_id ? opened : undefined;
  const isElsewhere = store.isReplica && handoff.snapshot.machine !== machineId();
  if (isElsewhere ? !own : !existsSync(path)) {
    const where = isElsewhere ? "is on the sender's machine" : "is gone";
    warnings.push(`${path} ${where}. Read the package with: handoff-steward handoff show ${id}`);
  }
  // A closed package gives up its name to a later one.
  const replaced =
    existsSync(path) && !logged.closed && !isElsewhere
      ? "The file no longer holds this package."
      : undefined;
  return {
    handoff,
    logged,
    path,
    patch: own?.patch,
    tampered: own ? tampering(own, logged.handoff) : replaced,
  };
}

function byFile({ store }: HandoffCaller, path: string, opened: OpenedPackage): FoundHandoff {
  const logged = store?.read((sql) => findByPackage(sql, opened.handoff.handoff_id));
  const invented =
    store && !logged && opened.handoff.store?.store_id === store.read(identityOf).store_id;
  const tampered = invented
    ? "It names this store, whose log has no such handoff."
    : tampering(opened, logged?.handoff);
  return {
    handoff: store && logged ? whereNow(logged, store.root) : opened.handoff,
    logged,
    path,
    patch: opened.patch,
    tampered,
  };
}

function tampering(
  { handoff, intact }: OpenedPackage,
  logged: Handoff | undefined,
): string | undefined {
  if (!intact) return "It was edited after it was written.";
  return !logged || sameSubstance(handoff, logged) ? undefined : "It differs from the log.";
}

/**
 * A store that takes in a package numbers it anew, and a routed copy was made before its route was
 * known.
 */
export function sameSubstance(one: Handoff, other: Handoff): boolean {
  const substance = ({ id, path, route, ...rest }: Handoff): object => rest;
  return isDeepStrictEqual(substance(one), substance(other));
}

/** The packages that were made without a store, oldest first. */
export function storeless({ env }: HandoffCaller): Handoff[] {
  const folder = globalFolder(env);
  const names = existsSync(folder)
    ? readdirSync(folder).filter((name) => name !== "latest.md")
    : [];
  return names
    .flatMap((name) => {
      const path = join(folder, name);
      const handoff = packageAt(path)?.handoff;
      return handoff ? [{ ...handoff, path }] : [];
    })
    .sort((one, other) => one.created_at.localeCompare(other.created_at));
}
