/** The user's key. It appears in no log, brief or error. */
import { type Environment, variable } from "../../system/environment.ts";
import { readUserFile } from "../user-files.ts";

export const KEY_FILE = "key";

export function findKey(env: Environment): string | undefined {
  return variable(env, "TYPESAFE_API_KEY") ?? readUserFile(env, KEY_FILE);
}

/** A compatible server may need no key. */
export function isJevConfigured(env: Environment): boolean {
  return findKey(env) !== undefined || variable(env, "TYPESAFE_BASE_URL") !== undefined;
}
