/** What the writers were told, to be held against the log afterwards. */

const noCounts = () => ({
  answers: 0,
  commits: 0,
  holds: 0,
  outages: 0,
  kills: 0,
  kills_in_lock: 0,
  retries: 0,
  busy: 0,
});

export class Ledger {
  readonly counts = { cli: noCounts(), mcp: noCounts(), http: noCounts() };
  /** Each is the request's fields, with its `verdict`. */
  readonly proposals = [];
  /** Each has its `id` and `title`, and who was told that they had won, lost and finished it. */
  readonly tasks = [];
  /** The newest version that any writer has been told of. */
  version = 0;
  serial = 0;

  total(count: string) {
    return Object.values(this.counts).reduce((sum, counts) => sum + counts[count], 0);
  }

  noteVerdict(door: string, fields, verdict) {
    const { action, reason, gate, version } = verdict;
    const counts = this.counts[door];
    this.proposals.push({ ...fields, verdict });
    this.version = Math.max(this.version, version);
    if (verdict.entry) counts.commits += 1;
    if (action === "escalate" && reason === "conflict" && !gate.unreviewed) counts.holds += 1;
    if (gate.unreviewed || reason === "judge_unavailable") counts.outages += 1;
  }

  /** What has not happened yet, without which a pass would mean little. */
  lacking() {
    const atDoors = Object.entries(this.counts).flatMap(([door, counts]) =>
      ["commits", "holds", "outages", "kills", "retries"]
        .filter((name) => counts[name] === 0)
        .map((name) => `${name} through ${door}`),
    );
    const replaced = this.proposals.some(({ replaces, verdict }) => replaces && verdict.entry);
    const contested = this.tasks.some(({ losers }) => losers.length > 0);
    return atDoors.concat(replaced ? [] : "a replacement", contested ? [] : "a lost claim");
  }
}
