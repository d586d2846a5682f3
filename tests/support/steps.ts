import { chmodSync } from "node:fs";
import type { JevStandIn } from "./jev-stand-in.ts";
import { Sandbox } from "./sandbox.ts";

export const POSTGRES = "State storage uses PostgreSQL";
export const MONGO = "Use MongoDB for state";

export const range = (length: number) => Array.from({ length }, (_, index) => index);
export const texts = (entries: { text: string }[]) => entries.map(({ text }) => text);

/** A store with D-1 live and a contradiction of it held as E-1. */
export async function storeWithConflict() {
  const box = await Sandbox.withStore();
  await box.ok(["add", "decisions", POSTGRES, "--as", "claude"]);
  await box.run(["add", "decisions", MONGO, "--as", "codex"]);
  return box;
}

export function storeOnJev(jev: JevStandIn) {
  return Sandbox.withStore(jev.env);
}

/**
 * Permissions do not bind root, so there the product runs as nobody. Returns the options for `run`.
 */
export function unprivileged(box: Sandbox) {
  if (process.getuid?.() !== 0) return {};
  chmodSync(box.folder, 0o755);
  return { prefix: ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"] };
}

/** Repeatable numbers in [0, 1). */
export function seeded(seed: number) {
  let state = seed;
  return () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
}
