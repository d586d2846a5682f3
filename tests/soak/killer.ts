/** Sends SIGKILL at random moments, and counts a kill only if the process died of it. */
import { lockHolder } from "./processes.ts";

/** A kill of the HTTP server hits a third of the writers, who need time to get anything done. */
const SHARES = { cli: 14, mcp: 5, http: 1 };
const LONGEST_PAUSE_MS = 120;
const MOST_PER_ANSWER = 2;

const isLive = ({ process }) =>
  process?.child.exitCode === null && !process.child.signalCode && !process.child.killed;

export async function killUntilDone({ box, doors, ledger, isOver }, chance, wanted: number) {
  const deaths = [];
  let dying = 0;
  while (!isOver() && ledger.total("kills") < wanted) {
    await chance.pause(LONGEST_PAUSE_MS);
    const kills = ledger.total("kills") + dying;
    // On a slow machine, kills that outran the answers would leave nothing to check.
    if (kills >= wanted || kills > MOST_PER_ANSWER * ledger.total("answers")) continue;
    const name = chance.weighted(SHARES);
    const live = () => doors.filter((door) => door.name === name && isLive(door));
    // Most processes are waiting at any moment, so chance alone would seldom hit a commit.
    const aimed = chance.below(3) === 0 && (await nextToLock(box, live, chance));
    const door = aimed || chance.pick(live());
    if (!door) continue;
    const { child, finished } = door.process;
    const hadLock = lockHolder(box) === child.pid;
    child.kill("SIGKILL");
    dying += 1;
    const count = () => {
      dying -= 1;
      if (child.signalCode !== "SIGKILL") return;
      ledger.counts[name].kills += 1;
      if (hadLock) ledger.counts[name].kills_in_lock += 1;
    };
    deaths.push(finished.then(count));
  }
  await Promise.all(deaths);
}

async function nextToLock(box, live, chance) {
  for (let looks = 0; looks < 20; looks++) {
    const pid = lockHolder(box);
    const door = live().find(({ process }) => process.child.pid === pid);
    if (door) return door;
    await chance.pause(5);
  }
}
