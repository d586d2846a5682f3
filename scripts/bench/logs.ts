/** Long logs, written as the gate would have written them: judging each entry takes minutes. */
import { LIST_SECTIONS, type ListSection } from "../../src/document/sections.ts";
import { BEFORE_FIRST, type EventRow, rowWith } from "../../src/store/log.ts";
import { noteNumber } from "./corpus.ts";

const AUTHOR = "bench";

/** Continues the log of a store that has just been started. */
export class BenchLog {
  private version = 0;
  private readonly sizes = new Map<string, number>();

  constructor(readonly rows: EventRow[]) {}

  /** Adds the first notes of the corpus. */
  addEntries(amount: number): this {
    for (let number = 0; number < amount; number++) {
      const { section, content } = noteNumber(number);
      const size = (this.sizes.get(section) ?? 0) + 1;
      this.sizes.set(section, size);
      this.commit(section, `${LIST_SECTIONS[section].letter}-${size}`, content, {
        operation: "append",
      });
    }
    return this;
  }

  /** Rewrites one note again and again, in three events each time. */
  addHistory(events: number): this {
    for (let step = 0; step < events / 3; step++) {
      const { content } = noteNumber(1e6 + step);
      this.commit("notes", "R-1", content, { operation: "update", target: "R-1" });
    }
    return this;
  }

  /** Every second task waits for the one before it. */
  addTasks(amount: number): this {
    for (let number = 0; number < amount; number++) {
      this.append("task_added", {
        id: `T-${number + 1}`,
        title: noteNumber(number).content,
        priority: "normal",
        blocked_by: number % 2 ? [`T-${number}`] : [],
      });
    }
    return this;
  }

  private commit(section: ListSection, id: string, text: string, change: object): void {
    const base_version = this.version++;
    const { version } = this;
    const proposal = `P-${version}`;
    const proposed = { section, ...change, content: { text }, author_ref: AUTHOR, base_version };
    this.append("proposal_submitted", { id: proposal, ...proposed });
    const put = [{ id, text, author_ref: AUTHOR }];
    this.append("document_changed", { version, proposal, put, retire: [] });
    this.append("proposal_decided", {
      proposal,
      action: "auto_commit",
      reason: "compatible",
      version,
      entry: id,
      conflicts: [],
      related: [],
      gate: { judge: "local", model: null, checked: 0, candidates: 0 },
    });
  }

  private append(type: string, body: object): void {
    const stamp = { at: new Date().toISOString(), type, author: AUTHOR };
    const head = this.rows.at(-1) ?? BEFORE_FIRST;
    this.rows.push(rowWith(head, { ...stamp, payload: JSON.stringify(body) }));
  }
}
