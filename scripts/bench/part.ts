/** What a part of the benchmark is given, and how it prints its figures. */
import type { Stock } from "./stores.ts";

export interface Bench {
  binary: string;
  /** The same program as the other platforms and the npm package get it. */
  bytecode: string;
  /** An empty program, compiled by the same Bun. */
  floor: string;
  stock: Stock;
  /** The part's own, and deleted after it. */
  folder: string;
}

/** Returns lines of Markdown. */
export type Part = (bench: Bench) => string[] | Promise<string[]>;

/** A heading that ends in a colon is of a column of numbers. */
export function table(headings: readonly string[], rows: readonly string[][]): string[] {
  const line = (cells: readonly string[]): string => `| ${cells.join(" | ")} |`;
  return [
    line(headings.map((heading) => heading.replace(/:$/, ""))),
    `|${headings.map((heading) => (heading.endsWith(":") ? "--:" : "---")).join("|")}|`,
    ...rows.map(line),
  ];
}

export const FIGURES: readonly string[] = ["Work", "Measured", "Target"];

export function target(words: string, isMet: boolean): string {
  return isMet ? words : `${words}: **missed**`;
}

export function atMost(limit: number, unit: string, measured: number): string {
  return target(`${limit.toLocaleString("en")} ${unit}`, measured <= limit);
}

export function whole(number: number): string {
  return Math.round(number).toLocaleString("en");
}
