/**
 * Calling a model, with no lock held. Whoever calls takes along every proposal that is waiting, in
 * any process, and their writers wait for that one answer. So a crowd of writers starts few
 * children and spends little.
 */
import { setTimeout as sleep } from "node:timers/promises";
import { searchableText } from "../../document/fold.ts";
import { currentVersion, liveEntry, requireEntry, type Worded } from "../../document/queries.ts";
import { isCompared, type Section, sectionOf } from "../../document/sections.ts";
import type { Model } from "../../judge/model.ts";
import { type Note, sizeOf } from "../../judge/question.ts";
import { MOST_BYTES, type NotesToRead } from "../../judge/read-notes.ts";
import { headOf } from "../../store/log.ts";
import { AMONG, neighboursOf } from "../../store/search.ts";
import type { Sql } from "../../store/sql.ts";
import { systemCode } from "../../system/errors.ts";
import { numberOf } from "../../text/ids.ts";
import { maskSecrets } from "../../text/secrets.ts";
import { countUndecided, undecidedProposals } from "../fold/proposals.ts";
import type { Gate } from "../gate.ts";
import { planChange } from "../plan.ts";
import { modelKeyOf, noteOf, recall, type Subject, subjectOf } from "./answers.ts";
import { type CallAnswer, Calls, type ModelCall } from "./calls-table.ts";
import { BATCH, deadlineFor, GRACE_MS, lateMessage, problemOf, readInTime } from "./limits.ts";

const CALLS_AT_ONCE = 3;
/** Each look takes two locks, so a crowd looks more rarely: this often, per undecided proposal. */
const POLL_MS_EACH = 6;
const POLL_MS = { least: 25, most: 400 };
/**
 * A call starts once no proposal has arrived for `QUIET_MS`, so that it serves them all, or at the
 * latest after `GATHER_MS`.
 */
const QUIET_MS = 100;
const GATHER_MS = 1000;
const NEAREST = 200;
/** No more live notes than this can fit into a request. */
const MOST_LIVE = 1500;

interface Started {
  id: number;
  reading: NotesToRead;
  fingerprints: Map<string, string>;
  whole: boolean;
}

interface Job {
  subjects: readonly Subject[];
  /** Statements that will have gone live by the time that the subjects do. */
  earlier: readonly Subject[];
  until: number;
  /**
   * The calls whose answer the job has waited for. Their outcome is the job's, and nothing is asked
   * again.
   */
  awaited: Set<number>;
}

/**
 * Returns nothing once the model has read the subjects, or else why it has not. The answers are
 * stored, and `recall` reads them.
 */
export async function ensureModelRead(
  gate: Gate,
  model: Model,
  subjects: readonly Subject[],
  earlier: readonly Subject[] = [],
): Promise<string | undefined> {
  if (gate.obstacle) return gate.obstacle;
  const { store } = gate;
  const seconds = deadlineFor(gate, subjects.length);
  const job: Job = { subjects, earlier, until: Date.now() + seconds * 1000, awaited: new Set() };
  try {
    await letOthersArrive(gate, Math.min(GATHER_MS, seconds * 250));
    for (;;) {
      const next = store.read((sql) =>
        Calls.in(store.root, (calls) => nextStep(sql, calls, gate, job)),
      );
      if (next === "done") return undefined;
      if (next === "wait" && Date.now() > job.until + GRACE_MS) return lateMessage(seconds);
      if (next === "wait") await sleep(pollMs(store.read(countUndecided)));
      else if ("problem" in next) return next.problem;
      else await call(gate, model, next, job.until, seconds);
    }
  } catch (error) {
    return problemOf(gate, error);
  }
}

export function pollMs(undecided: number): number {
  return Math.min(Math.max(POLL_MS.least, undecided * POLL_MS_EACH), POLL_MS.most);
}

async function letOthersArrive({ store }: Gate, mostMs: number): Promise<void> {
  const end = Date.now() + mostMs;
  let [before, now] = [0, store.read(countUndecided)];
  while (now > before && Date.now() < end) {
    await sleep(Math.min(QUIET_MS, mostMs));
    [before, now] = [now, store.read(countUndecided)];
  }
}

function nextStep(
  sql: Sql,
  calls: Calls,
  gate: Gate,
  job: Job,
): "done" | "wait" | { problem: string } | Started {
  const running = calls.unfinished(Date.now()).filter(({ pid }) => isAlive(pid));
  const isRunning = ({ id }: ModelCall): boolean => running.some((other) => other.id === id);
  const hasPeers = job.subjects.length + job.earlier.length > 1;
  const unasked: Subject[] = [];
  let waits = false;
  for (const subject of job.subjects) {
    const recalled = recall(sql, calls, gate, subject);
    const { answer, problem } = recalled.calls.findLast(({ id }) => job.awaited.has(id)) ?? {};
    const isFirst =
      hasPeers && subject.since === undefined && !recalled.calls.some((one) => one.answer);
    if (answer || !(recalled.needsCall || isFirst)) continue;
    if (problem) return { problem };
    const underWay = recalled.calls.find(isRunning);
    if (underWay) job.awaited.add(underWay.id);
    else unasked.push(subject);
    waits = true;
  }
  if (unasked.length === 0) return waits ? "wait" : "done";
  if (running.length >= CALLS_AT_ONCE || Date.now() >= job.until) return "wait";

  const undecided = undecidedProposals(sql).flatMap(
    (proposal) => subjectOf(planChange(sql, proposal)) ?? [],
  );
  const others = undecided.filter((subject) => {
    const recalled = recall(sql, calls, gate, subject);
    // One whose call failed is about to be decided without the model.
    return recalled.needsCall && recalled.calls.length === 0;
  });
  const started = start(
    sql,
    calls,
    gate,
    job,
    [...unasked, ...others],
    [...job.subjects, ...undecided],
  );
  job.awaited.add(started.id);
  return started;
}

/**
 * Draws up a call about as many of `due` as it has room for. The rest, and the `pending`, count as
 * live.
 */
function start(
  sql: Sql,
  calls: Calls,
  gate: Gate,
  job: Job,
  due: Subject[],
  pending: Subject[],
): Started {
  const added: Subject[] = [];
  for (const subject of distinct(due).slice(0, BATCH)) {
    if (added.length > 0 && sizeOf([...added, subject].map(({ note }) => note)) > MOST_BYTES / 2)
      break;
    added.push(subject);
  }
  const isAdded = (fingerprint: string): boolean =>
    added.some((subject) => subject.fingerprint === fingerprint);
  const waiting = distinct([...pending, ...job.earlier.toReversed()]).filter(
    ({ note, fingerprint, since }) =>
      since === undefined && isCompared(note.section) && !isAdded(fingerprint),
  );
  const unread = added.flatMap((subject) => recall(sql, calls, gate, subject).unread);
  const entries = nearestFirst(sql, added, unread).filter(
    ({ fingerprint }) => !isAdded(fingerprint),
  );

  // A proposal that is not recorded yet has the id that it would get now, which another writer may
  // have taken.
  const fingerprints = new Map(entries.map(({ id, fingerprint }) => [id, fingerprint]));
  const named = ({ note, fingerprint }: Subject): Note => {
    let id = note.id;
    while (fingerprints.has(id)) id = `P-${numberOf(id) + 1}`;
    fingerprints.set(id, fingerprint);
    return { ...note, id };
  };
  const reading: NotesToRead = {
    goal: liveEntry(sql, "goal")?.text ?? "",
    added: added.map(named),
    live: [
      ...waiting.map((subject) => ({ ...named(subject), since: Number.MAX_SAFE_INTEGER })),
      ...entries.slice(0, MOST_LIVE).map(({ id, worded }) => ({
        ...noteOf(id, sectionOf(id) as Section, requireEntry(sql, id)),
        since: worded,
      })),
    ],
  };
  const id = calls.start({
    asker: modelKeyOf(gate),
    head: headOf(sql),
    version: currentVersion(sql),
    added: added.map(({ fingerprint }) => fingerprint),
    waiting: waiting.map(({ fingerprint }) => fingerprint),
    pid: process.pid,
    until: job.until + GRACE_MS,
  });
  return { id, reading, fingerprints, whole: entries.length <= MOST_LIVE };
}

function distinct(subjects: readonly Subject[]): Subject[] {
  return [...Map.groupBy(subjects, ({ fingerprint }) => fingerprint).values()].flatMap((same) =>
    same.slice(0, 1),
  );
}

/** Each subject's nearest entry, then each one's second nearest, and so on. Then the newest. */
function nearestFirst(
  sql: Sql,
  subjects: readonly Subject[],
  entries: readonly Worded[],
): Worded[] {
  const ranks = new Map<string, number>();
  for (const { note } of subjects) {
    const nearest = neighboursOf(sql, searchableText(note))(AMONG.compared, NEAREST);
    for (const [rank, id] of nearest.entries())
      ranks.set(id, Math.min(rank, ranks.get(id) ?? rank));
  }
  const rankOf = ({ id }: Worded): number => ranks.get(id) ?? NEAREST;
  return [...new Map(entries.map((entry) => [entry.id, entry])).values()].sort(
    (one, other) => rankOf(one) - rankOf(other) || other.worded - one.worded,
  );
}

async function call(
  gate: Gate,
  model: Model,
  started: Started,
  until: number,
  seconds: number,
): Promise<void> {
  const { id, reading, fingerprints } = started;
  const outcome = await readInTime(gate, model, reading, seconds, until).then(
    ({ findings, model, compared }): { answer: CallAnswer } => {
      const conflicts = findings.map(({ a, b, why, sure }): CallAnswer["conflicts"][number] => ({
        fingerprints: [fingerprints.get(a) ?? "", fingerprints.get(b) ?? ""],
        why: maskSecrets(why, gate.store.ownKeys()),
        sure,
      }));
      return {
        answer: {
          model,
          compared,
          whole: started.whole && compared === reading.live.length,
          conflicts,
        },
      };
    },
    (error) => ({ problem: problemOf(gate, error) }),
  );
  Calls.in(gate.store.root, (calls) => calls.finish(id, outcome));
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return systemCode(error) === "EPERM";
  }
}
