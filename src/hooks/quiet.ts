/**
 * Learning that nothing has happened since a session's last hook, from one small read and a few
 * `stat`s. It runs after every tool call of every session, so it imports next to nothing.
 */
import { existsSync, lstatSync, readFileSync } from "node:fs";
import type { Fields } from "../agents/hosts/host.ts";
import { type Environment, stateFolder } from "../system/environment.ts";
import { hasNoStoreNear } from "./screen.ts";
import { sessionOf, toolUseOf } from "./tool-use.ts";

/** Left by a hook that looked and found nothing more to do. quiet-mark.ts writes it. */
export interface QuietMark {
  /** All that decides which store and which reader a call means. */
  situation: string;
  /** The files and folders that would show a change, and how each looked. */
  watched: [path: string, look: string][];
  /** Between these moments. After them there is work to do even if no file has changed. */
  from: number;
  until: number;
}

export interface MarkPlace {
  path: string;
  situation: string;
}

/** A mark covers the session's own store, and a call that names one of these may mean another. */
const PROJECTIONS = /handoff\.md|canonical\.json/i;

/** Whether `hook file-changed` has certainly nothing to do. It may only err toward a full look. */
export function isQuiet(env: Environment, payload: Fields, agent?: string, root?: string): boolean {
  const { cwd = env.cwd, files, shell } = toolUseOf(payload);
  if (PROJECTIONS.test(String([files, shell?.command]))) return false;
  if (isStillQuiet(markPlace(env, payload, agent, root), Date.now())) return true;
  return !root && !env.variables.HANDOFF_STORE && hasNoStoreNear(cwd);
}

export function markPlace(
  env: Environment,
  payload: Fields,
  agent: string | undefined,
  root: string | undefined,
): MarkPlace {
  const { HANDOFF_STORE, HANDOFF_AUTHOR } = env.variables;
  // Not every event can carry news, so each has a mark of its own.
  const who = [agent, payload.hook_event_name, sessionOf(payload), payload.agent_id];
  const where = [env.cwd, toolUseOf(payload).cwd, root, HANDOFF_STORE];
  const name = who.join("_").replace(/[^\w-]/g, "_");
  return {
    path: `${stateFolder(env)}/quiet/${name.slice(-200)}`,
    situation: JSON.stringify([who, where, HANDOFF_AUTHOR]),
  };
}

/** It never opens the file, which for `steward.db` would drop the process's lock. */
export function lookOf(path: string): string {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  return stats ? `${stats.ino} ${stats.size} ${stats.ctimeMs}` : "";
}

function isStillQuiet({ path, situation }: MarkPlace, now: number): boolean {
  if (!existsSync(path)) return false;
  const mark: QuietMark = JSON.parse(readFileSync(path, "utf8"));
  return (
    mark.situation === situation &&
    mark.from <= now &&
    now < mark.until &&
    mark.watched.every(([file, look]) => lookOf(file) === look)
  );
}
