/**
 * How often a server tells readers that have fallen behind. Each telling goes over all that a
 * reader is owed, so clients that write faster than they can be told would leave time for little
 * else. Nothing is lost: what is not told now is told by a later call, or when asked for.
 */
import type { Store } from "../store/store.ts";
import type { News } from "../text/news.ts";
import { NO_NEWS } from "./item.ts";

/** Readers that are behind share a twentieth of the server's time. */
const REST_PER_MS = 19;

export class NewsPace {
  /** The readers whose last news said that there is more. */
  private readonly behind = new Set<string>();
  private restsUntil = 0;

  constructor(private readonly clock: () => number = () => performance.now()) {}

  tell(reader: string, take: () => News): News {
    const [start, wasBehind] = [this.clock(), this.behind.has(reader)];
    if (wasBehind && start < this.restsUntil) return NO_NEWS;
    const told = take();
    const end = this.clock();
    if (wasBehind) this.restsUntil = end + REST_PER_MS * (end - start);
    if (told.more > 0) this.behind.add(reader);
    else this.behind.delete(reader);
    return told;
  }
}

const paces = new WeakMap<Store, NewsPace>();

export function paceOf(store: Store): NewsPace {
  const pace = paces.get(store) ?? new NewsPace();
  paces.set(store, pace);
  return pace;
}
