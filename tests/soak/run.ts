/** Lets the writers, the killer and a reader of handoff.md loose on one store. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Sandbox } from "../support/sandbox.ts";
import type { Chance } from "./chance.ts";
import { CommandLine, HttpServer, McpServer } from "./doors.ts";
import { killUntilDone } from "./killer.ts";
import { Ledger } from "./ledger.ts";
import { Writer } from "./writer.ts";

/** How long a small run may go on after its last kill, for what has not happened yet. */
const OVERTIME_MS = 60_000;

export const pageOf = (box: Sandbox) => readFileSync(join(box.root, "handoff.md"), "utf8");

export async function run(box: Sandbox, chance: Chance, { writers, kills, minutes }) {
  const ledger = new Ledger();
  const http = new HttpServer(box);
  const doorOf = Array.from({ length: writers }, (_, at) =>
    at % 3 === 0 ? new CommandLine(box) : at % 3 === 1 ? new McpServer(box) : http,
  );
  const doors = [...new Set(doorOf)];
  const samples = [];
  let over = false;
  const isOver = () => over;

  async function kill() {
    await killUntilDone({ box, doors, ledger, isOver }, chance.of("killer"), kills);
    const limit = Date.now() + OVERTIME_MS;
    while (!over && ledger.lacking().length > 0 && Date.now() < limit) await Bun.sleep(100);
  }

  async function sample(moments: Chance) {
    while (!over) {
      samples.push({ acknowledged: ledger.version, page: pageOf(box) });
      await moments.pause(2000);
    }
  }

  async function keepTime() {
    for (let second = 1; !over && second <= minutes * 60; second++) {
      await Bun.sleep(1000);
      if (second % 30 === 0)
        console.log(`${ledger.total("answers")} answers, ${ledger.total("kills")} kills`);
    }
  }

  const work = doorOf.map((door, at) => {
    const name = `${door.name}:w${at}`;
    return new Writer(name, door, ledger, chance.of(name)).work(isOver);
  });
  // The first to end, by finishing or by failing, ends the run for all.
  const actors = [kill(), keepTime(), sample(chance.of("reader")), ...work];
  const ends = await Promise.allSettled(actors.map((actor) => actor.finally(() => (over = true))));
  await Promise.all(doors.map((door) => door.close()));
  return { ledger, samples, failures: ends.flatMap(({ reason }) => reason?.stack ?? []) };
}
