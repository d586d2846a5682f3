/** The stores that the benchmark runs on. */
import { cpSync, mkdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fromLine, toLine } from "../../src/store/log.ts";
import { noteNumber } from "./corpus.ts";
import { BenchLog } from "./logs.ts";
import { type Job, runOnce } from "./timing.ts";

/** What a store starts with. `history` is a number of events that leave no entry behind. */
export interface Contents {
  entries: number;
  history?: number;
  tasks?: number;
}

/** Far beyond the notes that any store starts with. */
const FIRST_ADDITION = 500_000;

export class BenchStore {
  readonly cwd: string;
  readonly env: Record<string, string>;
  private additions = 0;

  constructor(
    readonly binary: string,
    folder: string,
  ) {
    this.cwd = join(folder, "project");
    this.env = { HOME: join(folder, "home"), HANDOFF_AUTHOR: "bench", PATH: "/usr/bin:/bin" };
    mkdirSync(this.cwd, { recursive: true });
    this.git(["init", "--initial-branch=main"]);
    this.commit("README.md", "The video pipeline\n");
    this.run(["init", "--goal-id", "bench", "--goal", "Ship the video pipeline"]);
  }

  get root(): string {
    return join(this.cwd, ".handoff", "bench");
  }

  job(name: string, words: string[] | (() => string[]), input?: string): Job {
    const command = (): string[] => [this.binary, ...(Array.isArray(words) ? words : words())];
    return { name, command, cwd: this.cwd, env: this.env, input };
  }

  gitJob(name: string, words: string[], input?: string): Job {
    return { name, command: () => ["git", ...words], cwd: this.cwd, env: this.env, input };
  }

  run(words: string[], input?: string): string {
    return runOnce(this.job(words.join(" "), words, input)).output;
  }

  git(words: string[], input?: string): string {
    return runOnce(this.gitJob(`git ${words.join(" ")}`, words, input)).output;
  }

  commit(file: string, text: string): void {
    writeFileSync(join(this.cwd, file), text);
    this.git(["add", file]);
    this.git(["-c", "user.name=bench", "-c", "user.email=bench@localhost", "commit", "-m", file]);
  }

  /** Adds a decision that the store has not seen. */
  addition(): string[] {
    return ["add", "decisions", noteNumber(FIRST_ADDITION + this.additions++).content];
  }

  /** A job that has one piece of news to tell each time. Making the news is not timed. */
  newsJob(name: string, words: string[], input?: string): Job {
    const afterNews = (): string[] => {
      this.run([...this.addition(), "--as", "colleague"]);
      return words;
    };
    this.run(["brief"]);
    return { ...this.job(name, afterNews, input), says: "colleague" };
  }

  /** The log that would give this new store such contents. */
  logOf({ entries, history = 0, tasks = 0 }: Contents): BenchLog {
    const lines = this.run(["export"]).split("\n");
    const log = new BenchLog(lines.flatMap((line) => fromLine(line) ?? []));
    return log.addEntries(entries).addHistory(history).addTasks(tasks);
  }

  filled(contents: Contents): this {
    const file = join(this.cwd, "..", "log.jsonl");
    const lines = this.logOf(contents).rows.map((row) => `${toLine(row)}\n`);
    writeFileSync(file, lines.join(""));
    this.run(["restore", file]);
    rmSync(file);
    // The empty database that it replaced would be a finding of `doctor` and `redact`.
    for (const kept of new Bun.Glob("steward.db.kept-*").scanSync(this.root))
      rmSync(join(this.root, kept));
    return this;
  }

  bytesPerEvent(): number {
    const { events } = JSON.parse(this.run(["verify"]));
    return statSync(join(this.root, "steward.db")).size / events;
  }
}

/** Fills a store of each kind once, and hands out copies. */
export class Stock {
  private readonly originals = new Map<string, BenchStore>();

  constructor(
    private readonly binary: string,
    private readonly folder: string,
  ) {}

  copy(contents: Contents, folder: string): BenchStore {
    const copy = new BenchStore(this.binary, folder);
    cpSync(this.original(contents).root, copy.root, { recursive: true });
    // The first write in a new place makes the spare copy of the log.
    copy.run(copy.addition());
    return copy;
  }

  private original(contents: Contents): BenchStore {
    const { entries, history, tasks } = contents;
    const name = ["original", entries, history, tasks].join("-");
    const store =
      this.originals.get(name) ??
      new BenchStore(this.binary, join(this.folder, name)).filled(contents);
    this.originals.set(name, store);
    return store;
  }
}
