/** The stores that the benchmark runs on, filled through the binary itself. */
import { mkdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Steward } from "../../src/index.ts";
import { BEFORE_FIRST, type EventRow, fromLine, rowWith, toLine } from "../../src/store/log.ts";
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
    this.env = { HOME: join(folder, "home"), HANDOFF_AUTHOR: "bench", PATH: "/usr/bin:/bin" };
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

  /**
   * The store's log, and then one note rewritten again and again, in three events each time. Only
   * the first rewrite passes the gate and the rest are copies, since judging them all takes minutes.
   */
  longLog(events: number): EventRow[] {
    const base = String(JSON.parse(this.run(["status"])).version);
    const text = (step: number): string => noteNumber(1e6 + step).content;
    this.run(["update", "R-1", text(0), "--base", base]);
    const rows = this.run(["export"])
      .split("\n")
      .flatMap((line) => fromLine(line) ?? []);
    const rewrite = rows.slice(-3);
    for (let step = 1; step <= events / 3; step++) {
      const counted = (_: string, name: string, number: string): string =>
        `${name}${+number + step}`;
      for (const { at, type, author, payload } of rewrite) {
        const next = payload.replace(/("P-|version":)(\d+)/g, counted).replace(text(0), text(step));
        rows.push(rowWith(rows.at(-1) ?? BEFORE_FIRST, { at, type, author, payload: next }));
      }
    }
    return rows;
  }

  withHistory(events: number): this {
    const file = join(this.cwd, "log.jsonl");
    writeFileSync(
      file,
      this.longLog(events)
        .map((row) => `${toLine(row)}\n`)
        .join(""),
    );
    this.run(["restore", file]);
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
