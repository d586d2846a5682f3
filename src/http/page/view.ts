import type { Reads } from "../reads/index.ts";
import type { Child } from "./dom.ts";

export type Overview = Reads["overview"]["result"];
export type ShownCase = NonNullable<Reads["docket"]["result"]["chosen"]>;

/** What a view may ask of the page around it. */
export interface PageState {
  readonly overview: Overview;
  /** The version that this browser had seen when it was last here. */
  readonly seen: number;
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
