/** The soak's own reading of an exported log. It shares no code with the product's folds. */
import { contradict } from "./texts.ts";

export class Replay {
  readonly live = new Map();
  /** The ids of the live entries, by version. */
  readonly versions = [[]];
  readonly unreviewed = new Set();
  /** The contradictory pairs that were ever live together. */
  readonly pairs = [];
  /** Each pair that was live and unmarked after some event. */
  readonly unmarked = new Map();
  private readonly disputes = new Map();

  constructor(readonly events) {
    for (const { seq, type, payload } of events) {
      this.apply(type, payload);
      for (const pair of this.pairs.filter((pair) => this.isUnmarked(pair)))
        if (!this.unmarked.has(pair)) this.unmarked.set(pair, `${pair.join(" and ")} at ${seq}`);
    }
  }

  /** The payloads of one type of event, with their authors. */
  all(wanted: string) {
    return this.events.flatMap(({ type, author, payload }) =>
      type === wanted ? { author, ...payload } : [],
    );
  }

  /** Only a dispute between these very two counts, not any case against one of them. */
  private isUnmarked(pair: string[]) {
    return (
      pair.every((id) => this.live.has(id) && !this.unreviewed.has(id)) &&
      !this.disputes.values().some((sides) => pair.every((id) => sides.includes(id)))
    );
  }

  private apply(type: string, payload) {
    if (type === "entry_rechecked") this.unreviewed.delete(payload.entry);
    if (type === "escalation_closed") this.disputes.delete(payload.id);
    if (type === "escalation_opened" && payload.kind === "dispute") {
      const sides = payload.conflicts.map(({ id }) => id);
      this.disputes.set(payload.id, sides);
    }
    if (type !== "document_changed") return;
    for (const { id } of payload.retire) this.live.delete(id);
    for (const { id, text } of payload.put) {
      for (const [other, words] of this.live)
        if (contradict(text, words)) this.pairs.push([other, id]);
      this.live.set(id, text);
      if (payload.unreviewed) this.unreviewed.add(id);
    }
    this.versions[payload.version] = this.live.keys().toArray();
  }
}
