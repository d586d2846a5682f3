/** The stores that the benchmark runs on, filled through the binary itself. */
import { mkdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { Steward } from "../../src/index.ts";
import { noteNumber } from "./corpus.ts";
import { type Job, runOnce } from "./timing.ts";

export class BenchStore {
  readonly cwd: string;
  readonly env: Record<string, string>;
  private notesUsed = 0;

  constructor(
    readonly binary: string,
    folder: string,
  ) {
    this.cwd = join(folder, "project");
    this.env = { HOME: join(folder, "home"), HANDOFF_AUTHOR: "bench" };
    mkdirSync(join(this.cwd, ".git"), { recursive: true });
    this.run(["init", "--goal-id", "bench", "--goal", "Ship the video pipeline"]);
  }

  job(name: string, words: string[] | (() => string[]), input?: string): Job {
    const command = (): string[] => [this.binary, ...(Array.isArray(words) ? words : words())];
    return { name, command, cwd: this.cwd, env: this.env, input };
  }

  /** Adds a decision that the store has not seen. */
  addition(): string[] {
    return ["add", "decisions", noteNumber(this.notesUsed++).content];
  }

  run(words: string[], input?: string): string {
    return runOnce(this.job(words.join(" "), words, input)).output;
  }

  withEntries(wanted: number): this {
    for (let missing = wanted; missing > 0; ) {
      const notes = Array.from({ length: missing }, () => noteNumber(this.notesUsed++));
      const verdicts = this.run(["submit", "--proposal", "-"], JSON.stringify(notes));
      missing -= verdicts.split('"action":"auto_commit"').length - 1;
    }
    return this;
  }

  /** Rewrites one note again and again. Each time is three events. */
  withHistory(events: number): this {
    const { version } = JSON.parse(this.run(["status"]));
    const updates = Array.from({ length: Math.ceil(events / 3) }, (_, step) => ({
      section: "notes",
      operation: "update",
      base_version: version + step,
      content: { id: "R-1", text: noteNumber(1e6 + step).content },
    }));
    this.run(["submit", "--proposal", "-"], JSON.stringify(updates));
    return this;
  }

  /** Every second task waits for the one before it. */
  async withTasks(amount: number): Promise<this> {
    const steward = new Steward({
      env: { cwd: this.cwd, variables: this.env, now: () => new Date() },
    });
    for (let number = 0; number < amount; number++) {
      await steward.taskAdd({
        title: noteNumber(number).content,
        blocked_by: number % 2 ? [`T-${number}`] : [],
      });
    }
    await steward.close();
    return this;
  }

  bytesPerEvent(): number {
    const { events } = JSON.parse(this.run(["verify"]));
    return statSync(join(this.cwd, ".handoff", "bench", "steward.db")).size / events;
  }
}
