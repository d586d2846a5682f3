/**
 * This machine's agreement that a store may use a judge that spends the user's money.
 * It is kept outside the store, because a store's settings can come from a colleague or a clone.
 */
import { runtime } from "#runtime";
import type { Environment } from "../system/environment.ts";
import type { JudgeKind, Setup } from "./kind.ts";
import { deleteUserFile, readUserFile, saveUserFile } from "./user-files.ts";

function fileOf(storeId: string): string {
  return `consents/${runtime.sha256(storeId).slice(0, 32)}`;
}

/** The user has chosen this judge for the store. That ends the consent to any other. */
export function recordConsent(env: Environment, storeId: string, kind: JudgeKind): void {
  if (kind.needsConsent) saveUserFile(env, fileOf(storeId), kind.name);
  else if (readUserFile(env, fileOf(storeId))) deleteUserFile(env, fileOf(storeId));
}

/** Whether this machine may ask the judge about the store, and has what that takes. */
export function readiness(env: Environment, storeId: string, kind: JudgeKind): Setup {
  if (!kind.needsConsent || readUserFile(env, fileOf(storeId)) === kind.name)
    return kind.setup(env);
  return {
    ready: false,
    detail:
      `The store's judge is ${kind.title}, ` +
      "and the user of this machine has not agreed to send it these notes.",
    fix: `the user agrees with \`handoff-steward config set judge ${kind.name}\``,
  };
}

/** Why a judge cannot be asked, and what to do about it, as one text. */
export function obstacleIn(setup: Setup): string | undefined {
  return setup.ready ? undefined : `${setup.detail} To mend it: ${setup.fix}.`;
}
