/** One agent, who writes through one door and sends each request again until it is answered. */
import type { Chance } from "./chance.ts";
import type { Ledger } from "./ledger.ts";
import { decisionText, plainText } from "./texts.ts";

const JOBS = { note: 3, decide: 9, replace: 3, addTask: 1, doTask: 3 };
const LONGEST_PAUSE_MS = 1000;

/** Writers move on to a new service together, so that they race over the same few questions. */
const WRITES_PER_SERVICE = 10;

export class Writer {
  /** Its own decisions that went live, which it may replace without a person's word. */
  private readonly own = [];

  constructor(
    private readonly name: string,
    private readonly door,
    private readonly ledger: Ledger,
    private readonly chance: Chance,
  ) {}

  async work(isOver: () => boolean) {
    while (!isOver()) {
      await this[this.chance.weighted(JOBS)](this.ledger.serial++);
      await this.chance.pause(LONGEST_PAUSE_MS);
    }
  }

  note(serial: number) {
    return this.propose(serial, { section: "notes", content: plainText(serial) });
  }

  async decide(serial: number, old?) {
    const service = old?.service ?? Math.floor(serial / WRITES_PER_SERVICE) + this.chance.below(2);
    const stance = this.chance.below(2);
    const content = decisionText(service, stance, serial);
    const replaces = old && [old.id];
    const { entry } = await this.propose(serial, { section: "decisions", content, replaces });
    if (entry) this.own.push({ id: entry, service });
  }

  /** Rewords a decision or reverses it, which is a conflict if others have agreed meanwhile. */
  replace(serial: number) {
    return this.decide(serial, this.own.pop());
  }

  async addTask(serial: number) {
    const title = plainText(serial);
    const { id } = await this.send("task add", { title, request_id: `r${serial}` });
    this.ledger.tasks.push({ id, title, winners: [], losers: [], finishers: [] });
  }

  /** A claim has no request id. After a kill, the refusal says whether the first try won. */
  async doTask(serial: number) {
    const task = this.chance.pick(this.ledger.tasks.slice(-2));
    if (!task || task.winners.includes(this.name)) return this.addTask(serial);
    const { id } = task;
    const claimed = await this.send("task claim", { id }, ["already_claimed", "already_closed"]);
    if ((claimed.error ?? claimed).holder !== this.name) return task.losers.push(this.name);
    task.winners.push(this.name);
    const done = await this.send("task done", { id, result: "Done" }, ["already_closed"]);
    task.finishers.push((done.error ?? done).closed_by);
  }

  private async propose(serial: number, fields) {
    const request = { ...fields, request_id: `r${serial}` };
    const { content: text, replaces, ...rest } = request;
    const verdict = await this.send("submit", { ...rest, content: { text, replaces } });
    this.ledger.noteVerdict(this.door.name, request, verdict);
    return verdict;
  }

  private async send(command: string, fields, refusals: string[] = []) {
    const counts = this.ledger.counts[this.door.name];
    for (;;) {
      const answer = await this.door.send(this.name, command, fields);
      if (!answer) counts.retries += 1;
      else if (answer.error?.code === "busy") counts.busy += 1;
      else if (answer.error && !refusals.includes(answer.error.code))
        throw new Error(`${this.name}: ${JSON.stringify({ command, fields, answer })}`);
      else {
        counts.answers += 1;
        return answer;
      }
    }
  }
}
