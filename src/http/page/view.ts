import type { Reads } from "../reads/index.ts";
import type { Child } from "./dom.ts";

export type Overview = Reads["overview"]["result"];
export type ShownCase = NonNullable<Reads["docket"]["result"]["chosen"]>;

/** What a view may ask of the page around it. */
export interface PageState {
  readonly overview: Overview;
  /** The version up to which this browser has dismissed the news. */
  readonly seen: number;
  /** How many things have happened that it has not dismissed. */
  readonly unseen: number;
  /** Draws again from what was last read. */
  repaint(): void;
  /** Reads again, then draws. */
  refresh(): Promise<void>;
}

/**
 * Reads what it shows, and returns what draws it. `part` is the rest of the address: E-1 in
 * #/escalations/E-1.
 */
export type PageView = (part: string | undefined, shell: PageState) => Promise<() => Child>;
