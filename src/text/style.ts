import { oneLine, visible } from "./text.ts";

type Paint = (text: string) => string;

/** How a text view is dressed. Without colour, the paints leave their text as it is. */
export interface Style {
  readonly bold: Paint;
  readonly dim: Paint;
  readonly good: Paint;
  readonly warn: Paint;
  readonly bad: Paint;
  /** Somebody's words in full, with later lines indented so that they cannot pass for ours. */
  quote(text: string, indent?: string): string;
  /** Somebody's words on one line, cut to a length. */
  line(text: string, limit?: number): string;
}

export function createStyle(colour: boolean): Style {
  const paint = (code: number): Paint =>
    colour ? (text) => `\x1b[${code}m${text}\x1b[0m` : (text) => text;
  return {
    bold: paint(1),
    dim: paint(2),
    good: paint(32),
    warn: paint(33),
    bad: paint(31),
    quote: (text, indent = "    ") => visible(text).replaceAll("\n", `\n${indent}| `),
    line: (text, limit = 160) => oneLine(text, limit),
  };
}

/** Joins the lines of a text view, leaving out those that do not apply. */
export function lines(...parts: (string | false | null | undefined | readonly string[])[]): string {
  return parts
    .flat()
    .filter((part) => typeof part === "string")
    .join("\n");
}
