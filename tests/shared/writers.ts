/** Writers whose every write can be accounted for. */
import type { Sandbox } from "../support/sandbox.ts";

/** Adds notes one process after another, and records those that were acknowledged. */
export async function write(
  one: Sandbox,
  name: string,
  acknowledged: string[],
  more: (turn: number) => boolean,
  running = new Set(),
) {
  const failed = [];
  for (let turn = 0; more(turn); turn++) {
    const text = `${name} step ${turn}`;
    const { child, finished } = one.start(["--as", name, "add", "current_state", text]);
    running.add(child);
    const outcome = await finished;
    running.delete(child);
    if (outcome.code === 0) acknowledged.push(text);
    else failed.push({ text, outcome });
  }
  return failed;
}

/** Lines of the current state are never merged as duplicates, so a doubled write shows. */
export async function linesOf(one: Sandbox): Promise<string[]> {
  return (await one.ok(["show"])).current_state.split("\n");
}
