/** The product's promises. Each function lists the ways in which a run broke one. */
import type { Ledger } from "./ledger.ts";
import type { Replay } from "./replay.ts";
import { contradictoryPairs } from "./texts.ts";

const differs = (what: string, found: unknown, wanted: unknown) =>
  Bun.deepEquals(found, wanted)
    ? []
    : [`${what}: ${JSON.stringify(found)}, not ${JSON.stringify(wanted)}`];

/** Every request was sent until it was answered, so the log holds these and no others. */
export function lostOrDoubled({ proposals }: Ledger, log: Replay) {
  const submitted = Map.groupBy(log.all("proposal_submitted"), ({ content }) => content.text);
  const decided = Map.groupBy(log.all("proposal_decided"), ({ proposal }) => proposal);
  const changes = log.all("document_changed");
  const put = Map.groupBy(
    changes.flatMap((change) => change.put),
    ({ text }) => text,
  );
  const retired = new Map(
    changes.flatMap(({ retire }) => retire.map(({ id, superseded_by }) => [id, superseded_by])),
  );
  const idsOf = (items = []) => items.map(({ id }) => id);
  const outcome = ({ action, entry, escalation }) => [action, entry ?? null, escalation ?? null];
  const replacements = new Map();
  const faults = proposals.flatMap(({ content, replaces, verdict }) => {
    const [first = {}, ...later] = decided.get(verdict.proposal) ?? [];
    // What an outage held is decided again, and may go live then.
    const wasPutOff = ["judge_unavailable", "contended"].includes(first.reason);
    const entry = (wasPutOff ? later.at(-1) : verdict)?.entry;
    if (entry && replaces) replacements.set(replaces[0], entry);
    return [
      ...differs(`The proposals of "${content}"`, idsOf(submitted.get(content)), [
        verdict.proposal,
      ]),
      ...differs(`The verdict on ${verdict.proposal}`, outcome(first), outcome(verdict)),
      ...differs(`Later verdicts on ${verdict.proposal}`, wasPutOff ? [] : later, []),
      ...differs(`The entries of "${content}"`, idsOf(put.get(content)), entry ? [entry] : []),
    ];
  });
  return [
    ...faults,
    ...differs("The number of proposals", submitted.size, proposals.length),
    ...differs("What was retired", Object.fromEntries(retired), Object.fromEntries(replacements)),
  ];
}

export function taskFaults({ tasks }: Ledger, log: Replay) {
  const [added, claimed, done] = ["task_added", "task_claimed", "task_done"].map((type) =>
    log.all(type),
  );
  return tasks.flatMap(({ id, title, winners, losers, finishers }) => {
    const authors = (events) => events.filter((one) => one.id === id).map(({ author }) => author);
    const ids = added.filter((one) => one.title === title).map((one) => one.id);
    const wasWanted = winners.length + losers.length > 0;
    return [
      ...differs(`The tasks called "${title}"`, ids, [id]),
      ...differs(`The number of winners of ${id}`, winners.length, wasWanted ? 1 : 0),
      ...differs(`The claims of ${id}`, authors(claimed), winners),
      ...differs(`Who finished ${id}`, [authors(done), finishers], [winners, winners]),
    ];
  });
}

/** The entries in a handoff.md, and whether each is marked as challenged. */
function entriesOn(page: string) {
  const rows = page.matchAll(/^- \*\*([DR]-\d+)\*\* (.*) — `.*`((?:\n {2}.*)*)/gm);
  return [...rows].map(([, id, text, notes]) => ({
    id,
    text,
    isChallenged: notes.includes("challenged by"),
  }));
}

/** A copy of handoff.md is the log at its version, and no older than what was acknowledged. */
export function pageFaults({ page, acknowledged }, log: Replay) {
  const version = Number(/version=(\d+)/.exec(page)?.[1]);
  const put = log.all("document_changed").flatMap((change) => change.put);
  const texts = new Map(put.map(({ id, text }) => [id, text]));
  const logged = new Set(log.versions[version]?.map((id) => `${id} ${texts.get(id)}`));
  const shown = entriesOn(page).map(({ id, text }) => `${id} ${text}`);
  return [
    ...(version >= acknowledged ? [] : [`Version ${version} stood after ${acknowledged}`]),
    ...differs(`At version ${version}`, [...logged.symmetricDifference(new Set(shown))], []),
    ...differs(`The number of entries at version ${version}`, shown.length, logged.size),
  ];
}

export function unchallengedOn(page: string) {
  return contradictoryPairs(entriesOn(page))
    .filter((pair) => !pair.every(({ isChallenged }) => isChallenged))
    .map((pair) => pair.map(({ id }) => id).join(" and "));
}
