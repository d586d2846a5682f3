/** The user's key. It appears in no log, brief or error. */
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { configFolder, type Environment, variable } from "../../environment.ts";

export function keyPath(env: Environment): string {
  return join(configFolder(env), "key");
}

/** The key that `login` saved. A sandbox may forbid the file, which is the same as having none. */
export function savedKey(env: Environment): string | undefined {
  try {
    return readFileSync(keyPath(env), "utf8").trim() || undefined;
  } catch {
    return undefined;
  }
}

export function findKey(env: Environment): string | undefined {
  return variable(env, "TYPESAFE_API_KEY") ?? savedKey(env);
}

/** The user's own credentials, which must never be stored or shown. */
export function ownKeysOf(env: Environment): string[] {
  return [findKey(env) ?? []].flat();
}

/** A compatible server may need no key. */
export function isJevConfigured(env: Environment): boolean {
  return findKey(env) !== undefined || variable(env, "TYPESAFE_BASE_URL") !== undefined;
}

export function saveKey(env: Environment, key: string): void {
  mkdirSync(configFolder(env), { recursive: true, mode: 0o700 });
  const draft = `${keyPath(env)}.${crypto.randomUUID()}`;
  writeFileSync(draft, `${key}\n`, { mode: 0o600 });
  renameSync(draft, keyPath(env));
}

export function forgetKey(env: Environment): void {
  rmSync(keyPath(env), { force: true });
}
