import { dirname, join } from "node:path";
import * as z from "zod/mini";
import { ownKeysOf } from "../../judge/kinds.ts";
import type { Context, Door } from "../../operations/context.ts";
import { encodingField } from "../../operations/input-file.ts";
import type { Operation } from "../../operations/operation.ts";
import { identityOf } from "../../store/identity.ts";
import { isStore } from "../../store/layout.ts";
import { locate, namedRoot, nearestGoals } from "../../store/locate.ts";
import type { Store } from "../../store/store.ts";
import { realPath } from "../../system/paths.ts";
import * as field from "../../text/fields.ts";
import { parseId } from "../../text/ids.ts";
import type { Style } from "../../text/style.ts";
import { packageAt } from "../envelope.ts";
import { timeoutField } from "../request.ts";
import type { HandoffCaller } from "../workspace/workspace.ts";
import { absolute } from "../workspace/workspace.ts";

/** The doors behind which the caller could run a command anyway. */
export const LOCAL_DOORS: readonly Door[] = ["cli", "library"];

/** Over HTTP a caller names no path, so it has ids only. */
export function overHttp(operation: Operation, kept: string[] = []): Operation {
  const isId = z.refine<string>((typed) => /^H-\d+$/.test(typed), "must be an id such as H-1");
  const shape = Object.fromEntries(kept.map((name) => [name, operation.input.shape[name]]));
  const input = z.strictObject({
    target: field.described(field.id("").check(isId), "The handoff"),
    ...shape,
  });
  return { ...operation, examples: [], input, doors: ["http"] };
}

export const targetFields = { target: field.path("The handoff's id, or the path of its package") };

/** Only the local doors take these. */
export const rerunFields = {
  run_check: field.flag("Run the commands and request the URLs that the package holds"),
  check_timeout: timeoutField,
  encoding: encodingField,
};

/** A store is optional, but one that was named must exist, and several need a choice. */
function storeFor(context: Context): Store | undefined {
  const { env, root } = context;
  return context.locate().found === "none" && !namedRoot(env, root) ? undefined : context.store();
}

/**
 * A package's own store comes before the chosen one: the one that it lies in, or its goal's in this
 * repository.
 */
function storeForFile(context: Context, target: string): Store | undefined {
  const { env, root, stores } = context;
  if (namedRoot(env, root)) return storeFor(context);
  const path = realPath(absolute(env, env.cwd, target));
  const made = packageAt(path)?.handoff.store;
  const nearest = nearestGoals(env);
  const siblings = nearest?.goals
    .filter((goal) => goal === made?.goal_id)
    .map((goal) => join(nearest.folder, goal));
  const own = [dirname(dirname(path)), ...(siblings ?? [])]
    .filter(isStore)
    .map((folder) => stores.at(folder))
    .find((store) => store.read(identityOf).store_id === made?.store_id);
  return own ?? (locate(env).found === "one" ? context.store() : undefined);
}

export function callerOf(context: Context, target?: string): HandoffCaller {
  const { env, door } = context;
  const byFile = target !== undefined && !parseId(target);
  return {
    env,
    author: context.author,
    store: byFile ? storeForFile(context, target) : storeFor(context),
    ownKeys: ownKeysOf(env),
    mayRun: LOCAL_DOORS.includes(door),
    warnings: [],
  };
}

export function warningLines(warnings: readonly string[], style: Style): string[] {
  return warnings.map((warning) => `${style.warn("Note:")} ${style.quote(warning)}`);
}

const MOST_LISTED = 30;

export function fileLines(title: string, paths: readonly string[], style: Style): string[] {
  if (paths.length === 0) return [];
  const rest = paths.length > MOST_LISTED ? [`and ${paths.length - MOST_LISTED} more`] : [];
  return [
    `${title}:`,
    ...[...paths.slice(0, MOST_LISTED), ...rest].map((path) => `  ${style.line(path, 4096)}`),
  ];
}
