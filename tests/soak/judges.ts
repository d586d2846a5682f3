/** The stand-in judges: never wrong, but slow, and failing in spells until they are mended. */
import { ChatStandIn } from "../support/chat-stand-in.ts";
import { JevStandIn } from "../support/jev-stand-in.ts";
import { down } from "../support/model-store.ts";
import type { Chance } from "./chance.ts";
import { contradict } from "./texts.ts";

const SLOWEST_MS = 600;

/** An outage lasts several calls, because the product tries a failed one again. */
class Moods {
  readonly counts = { calls: 0, failed: 0 };
  mended = false;
  private spell = { fault: undefined, calls: 0 };

  constructor(
    private readonly chance: Chance,
    private readonly faults: Record<string, number>,
  ) {}

  next() {
    const { chance } = this;
    this.counts.calls += 1;
    if (this.mended) return { delayMs: 0 };
    if (this.spell.calls === 0) {
      const fault = chance.below(5) === 0 ? chance.weighted(this.faults) : undefined;
      this.spell = { fault, calls: fault === "stall" ? 1 : 1 + chance.below(4) };
    }
    this.spell.calls -= 1;
    if (this.spell.fault) this.counts.failed += 1;
    return { fault: this.spell.fault, delayMs: 50 + chance.below(SLOWEST_MS) };
  }
}

function chat(chance: Chance) {
  const server = new ChatStandIn();
  const moods = new Moods(chance, { down: 4, nonsense: 4, stall: 1 });
  server.answer = async (notes) => {
    server.received.length = server.requests.length = 0;
    const { fault, delayMs } = moods.next();
    await (fault === "stall" ? new Promise(() => {}) : Bun.sleep(delayMs));
    if (fault) return fault === "down" ? down() : "They all look fine to me.";
    const conflicts = notes.new.flatMap((note, at) =>
      [...notes.live, ...notes.new.slice(0, at)]
        .filter((other) => contradict(note.text, other.text))
        .map((other) => ({ a: note.id, b: other.id, why: "The box or a bucket.", sure: true })),
    );
    return { conflicts };
  };
  return { server, moods };
}

function jev(chance: Chance) {
  const server = new JevStandIn();
  const moods = new Moods(chance, { unavailable: 4, cut_json: 2, missing_answer: 2, stall: 1 });
  server.conflict = (proposed, question) => (contradict(proposed, question) ? 0.95 : 0.02);
  server.fault = () => {
    server.requests.length = 0;
    const { fault, delayMs } = moods.next();
    server.delayMs = delayMs;
    return fault;
  };
  return { server, moods };
}

export const JUDGES = { chat, jev };
