/** What an item needs of its surroundings to make sense when a brief shows it alone. */
import { labelOf, type TextItem } from "./blocks.ts";
import { namesSession } from "./journal.ts";
import { matchTitle } from "./titles.ts";
import { isLabel, type Topic } from "./topic.ts";

/** A title that names a section, and also says how pressing its items are. */
const RANKS = /in progress|future|backlog|roadmap|known|optional|已知|既知|进行中|\s[—–]\s/i;

/** The item with its number, after the nearest title that says more than its section does. */
export function inContext(item: TextItem, qualifiers: readonly string[]): TextItem {
  const title = qualifiers
    .slice(qualifiers.findLastIndex(namesSession) + 1)
    .findLast((one) => RANKS.test(one) || !matchTitle(one)?.exact);
  const number = item.number === undefined ? "" : `${item.number}. `;
  const heading = title ? `${title}: ` : "";
  return { ...item, text: `${heading}${number}${item.text}`, bare: item.text };
}

const PROBLEM_FIELD = new RegExp(
  "^(?:files?|location|error(?: message)?|symptoms?|problem|issue|(?:likely |root )?cause|" +
    "(?:what (?:was|we|i) )?tried|attempted|(?:\\w+ )?fix|solution|workaround|impact|expected|" +
    "actual|result|why(?: it failed)?|错误|现象|原因|已尝试|解决方案|エラー|症状|対処|오류|원인|" +
    "causa|solución|erreur|fehler|ursache|ошибка|причина)$",
  "i",
);

/** Whether a topic describes a single problem in fields, such as its error, cause and fix. */
export function isOneProblem({ blocks, children }: Topic): boolean {
  const nameOf = (text: string): string => labelOf(text)?.label.toLowerCase() ?? "";
  const names = [
    ...blocks.flatMap(({ kind, text, items }) =>
      kind === "prose" ? text.split("\n").map(nameOf) : items.map((item) => nameOf(item.text)),
    ),
    ...children.map(({ title }) => title.toLowerCase()),
  ];
  const fields = names.filter((name) => PROBLEM_FIELD.test(name));
  const listsSeveral = blocks[0]?.items.some(({ text }) => !PROBLEM_FIELD.test(nameOf(text)));
  return (
    fields.length > 1 &&
    new Set(fields).size === fields.length &&
    !listsSeveral &&
    children.every((child) => isLabel(child) || PROBLEM_FIELD.test(child.title))
  );
}
