/** Paths, commands and errors must be copied exactly, so they are fenced off instead of escaped. */
import { blockQuote, escapeInline } from "../../document/markdown.ts";
import { visible } from "../../text/text.ts";

function ticks(text: string, least: number): string {
  return "`".repeat(
    (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least),
  );
}

/** A path or name on one line: as a JSON string, if it has a line break or control character. */
export function spelling(name: string): string {
  return /[\n\t]|^[\s"]|\s$/.test(name) || visible(name) !== name
    ? visible(JSON.stringify(name))
    : name;
}

export function code(name: string): string {
  const text = spelling(name);
  const [fence, pad] = [ticks(text, 1), text.includes("`") ? " " : ""];
  return `${fence}${pad}${text}${pad}${fence}`;
}

/** Indented, so that no line of it starts where one of ours would. */
export function fenced(text: string, indent = "  "): string {
  const fence = ticks(text, 3);
  return [fence, ...visible(text).split("\n"), fence].map((line) => indent + line).join("\n");
}

/** Somebody's words, to follow something of ours on a line. Later lines are quoted beneath. */
export function prose(text: string, indent = "  "): string {
  const [first = "", ...rest] = text.split("\n");
  return [
    escapeInline(first),
    ...(rest.length > 0 ? [blockQuote(rest.join("\n"), indent)] : []),
  ].join("\n");
}

/** The same, but unchanged to the letter. */
export function exact(text: string): string {
  return !text.includes("\n") && escapeInline(text) === text ? text : `\n${fenced(text)}`;
}
