/**
 * JSON with comments. The parser's own `modify` reformats neighbouring lines and drops their
 * comments, so this splices.
 */
import {
  findNodeAtLocation,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import { isRecord } from "../../text/json.ts";
import { lineEnd, type Syntax, wrapped } from "./syntax.ts";

/** Space and comments, then a comma. */
const TO_COMMA = /^(?:\s|\/\/[^\r\n]*[\r\n]|\/\*(?:[^*]|\*(?!\/))*\*\/)*,/;

function tree(text: string): Node | undefined {
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (!errors[0]) return root;
  const words = printParseErrorCode(errors[0].error).replace(/(?<=[a-z])(?=[A-Z])/g, " ");
  throw complaint(text, errors[0].offset, words.toLowerCase());
}

function complaint(text: string, offset: number, what: string): SyntaxError {
  return new SyntaxError(`line ${text.slice(0, offset).split("\n").length}: ${what}`);
}

/**
 * The host reads the last of two equal keys and the parser finds the first, so an edit there would
 * have no effect.
 */
function find(text: string, root: Node, path: readonly (string | number)[]): Node | undefined {
  const twin = findNodeAtLocation(root, path.slice(0, -1))?.children?.filter(
    ({ type, children }) => type === "property" && children?.[0]?.value === path.at(-1),
  )[1];
  if (twin) throw complaint(text, twin.offset, `"${path.at(-1)}" is given twice`);
  return findNodeAtLocation(root, [...path]);
}

function end({ offset, length }: Node): number {
  return offset + length;
}

function splice(text: string, start: number, stop: number, insert = ""): string {
  return text.slice(0, start) + insert + text.slice(stop);
}

function commaAfter(text: string, node: Node): number | undefined {
  const match = TO_COMMA.exec(text.slice(end(node)));
  return match ? end(node) + match[0].length - 1 : undefined;
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", offset) + 1))?.[0] ?? "";
}

function indentStep(text: string): string {
  return /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
}

function render(text: string, value: unknown, indent: string): string {
  return JSON.stringify(value, null, indentStep(text)).replaceAll("\n", lineEnd(text) + indent);
}

/** Adds a last member, after any comment that follows the one before it. */
function append(text: string, parent: Node, key: string | number, value: unknown): string {
  const label = typeof key === "string" ? `${JSON.stringify(key)}: ` : "";
  const last = parent.children?.at(-1);
  const at = text.slice(0, end(parent) - 1).trimEnd().length;
  const ownLines = text.slice(at, end(parent)).includes("\n");
  const outer = indentAt(text, parent.offset);
  const indent =
    last && text.slice(parent.offset, last.offset).includes("\n")
      ? indentAt(text, last.offset)
      : undefined;
  const inner = indent ?? outer + indentStep(text);
  const member =
    last && !ownLines
      ? ` ${label}${JSON.stringify(value)}`
      : lineEnd(text) + inner + label + render(text, value, inner);
  if (!last) return splice(text, at, at, ownLines ? member : member + lineEnd(text) + outer);
  if (commaAfter(text, last) !== undefined) return splice(text, at, at, `${member},`);
  return splice(splice(text, at, at, member), end(last), end(last), ",");
}

export const json: Syntax = {
  parse(text) {
    const root = tree(text);
    const value: unknown = root ? getNodeValue(root) : {};
    if (!isRecord(value)) throw complaint(text, root?.offset ?? 0, "object expected");
    // The parser's objects have no prototype, and would not equal ours.
    return structuredClone(value);
  },

  set(text, path, value) {
    const root = tree(text);
    if (!root)
      return json.set(
        `${text}${/[^\n]$/.test(text) ? lineEnd(text) : ""}{}${lineEnd(text)}`,
        path,
        value,
      );
    let node = root;
    for (const [index, key] of path.entries()) {
      const child = find(text, root, path.slice(0, index + 1));
      if (!child) return append(text, node, key, wrapped(path.slice(index + 1), value));
      node = child;
    }
    return splice(text, node.offset, end(node), render(text, value, indentAt(text, node.offset)));
  },

  remove(text, path) {
    const root = tree(text);
    const node = root && find(text, root, path);
    const member = node?.parent?.type === "property" ? node.parent : node;
    if (!member?.parent) return text;
    const siblings = member.parent.children ?? [];
    const previous = siblings[siblings.indexOf(member) - 1];
    const comma = commaAfter(text, member);
    const rest = comma === undefined ? text : splice(text, comma, comma + 1);
    // The line break before it goes too, unless what follows on its line would then join a comment.
    const closesLine = /^[ \t]*(?:[\r\n]|$)/.test(rest.slice(end(member)));
    const start = text.slice(0, member.offset).trimEnd().length;
    const keepsBreak = !closesLine && text.slice(start, member.offset).includes("\n");
    const without = splice(rest, keepsBreak ? member.offset : start, end(member));
    const spare = comma === undefined && previous ? commaAfter(text, previous) : undefined;
    const left = spare === undefined ? without : splice(without, spare, spare + 1);
    // A comment is something, and keeps the list that holds it.
    const holder = member.parent.parent?.type === "property" ? member.parent.parent : member.parent;
    const isBare = /^(?:"[^"]*"\s*:\s*)?[[{]\s*[\]}]/.test(left.slice(holder.offset));
    return isBare && path.length > 1 ? json.remove(left, path.slice(0, -1)) : left;
  },
};
