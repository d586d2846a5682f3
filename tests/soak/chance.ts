/** Seeded choices. The seed fixes what each actor draws, but not how the system schedules them. */
import { createHash } from "node:crypto";

export class Chance {
  private draws = 0;

  constructor(private readonly seed: string) {}

  /** A stream of its own, which does not depend on how much the others have drawn. */
  of(actor: string) {
    return new Chance(`${this.seed} ${actor}`);
  }

  below(limit: number) {
    const digest = createHash("sha256")
      .update(`${this.seed} ${this.draws++}`)
      .digest();
    return digest.readUInt32BE() % limit;
  }

  pick<Item>(items: readonly Item[]) {
    return items[this.below(items.length)];
  }

  /** One of the keys, as often as its weight says. */
  weighted(weights: Record<string, number>) {
    return this.pick(Object.entries(weights).flatMap(([key, weight]) => Array(weight).fill(key)));
  }

  pause(mostMs: number) {
    return Bun.sleep(this.below(mostMs));
  }
}
