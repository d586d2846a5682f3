import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";

/** Close the store first: reading its file from this process would drop SQLite's locks. */
export function filesHolding(folder, word) {
  return readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) => {
    const path = join(folder, name);
    return statSync(path).isFile() && readFileSync(path).includes(word);
  });
}

export async function holders(crew, word) {
  await crew.stores.close();
  return filesHolding(crew.sandbox.folder, word);
}

export async function editByHand(crew, change, file = "handoff.md") {
  const name = `.handoff/demo/${file}`;
  crew.sandbox.write(name, change(crew.sandbox.read(name)));
  await crew.run("lead", "reconcile");
}

export const add = (crew, as, section, text, more = {}) =>
  crew.run(as, "add", { section, text, ...more });

export const HANDOFF = { next: "Carry on", check: "test -d ." };
