/**
 * Entries as items of the brief. Who said a thing stands before it, and every further line of it is
 * quoted, so that no text can add an author, a ruling or an entry.
 */
import { challengeNotes, codeSpan, escapeInline } from "../document/markdown.ts";
import { oneLine } from "../text/text.ts";
import { excerpt } from "./excerpt.ts";
import { BRIEF_BYTES, type BriefItem } from "./fit.ts";
import type { BriefEntry } from "./origin.ts";
import { quote } from "./quote.ts";

/**
 * From the most generous: `roomy` names every author, `tight` names one for a file's run of
 * entries, `dense` makes that run one quotation, and `lean` is `tight` without reasons or evidence.
 */
export type BriefForm = "roomy" | "tight" | "dense" | "lean";

export interface ItemStyle {
  form: BriefForm;
  isOtherBranch?(branch: string): boolean;
}

export const words = (text: string): string =>
  escapeInline(oneLine(text.slice(0, BRIEF_BYTES).toWellFormed()));
export const name = (author: string): string => codeSpan(oneLine(author, 24));

function bylineOf({ author_ref, ruled_by, branch }: BriefEntry, style: ItemStyle): string {
  const on = branch && style.isOtherBranch?.(branch) ? ` on ${codeSpan(oneLine(branch, 80))}` : "";
  return ` by ${name(author_ref)}${on}${ruled_by ? `, ruled by ${name(ruled_by)}` : ""}`;
}

/** An import keeps the headings above an entry in its `refs`. */
const headingOf = ({ file, refs = [], text }: BriefEntry): string =>
  file ? oneLine(refs.filter((ref) => !text.includes(ref)).join("; ")) : "";

function bodyOf(entry: BriefEntry, form: BriefForm): string {
  const { text, key, value, scope, alternative, file } = entry;
  const details = [
    key && value && `${key} = ${value}`,
    scope && `in ${scope}`,
    alternative && `try: ${alternative}`,
  ].filter(Boolean);
  const gap = text.includes("\n") ? "\n" : " ";
  const statement = details.length > 0 ? `${text}${gap}(${details.join("; ")})` : text;
  if (form === "lean") return statement;
  const grounds = Object.entries({
    Basis: entry.basis,
    "Reopen when": entry.reopen_when,
    Environment: entry.environment,
    Evidence: entry.evidence?.join("; "),
    Refs: file ? undefined : entry.refs?.join("; "),
  }).flatMap(([label, said]) =>
    said ? `${label}:${said.includes("\n") ? "\n" : " "}${said}` : [],
  );
  return [statement, ...grounds].join("\n");
}

function itemText(lead: string, body: string): string {
  const [first = "", ...rest] = /^\s*(```|~~~|\|)/.test(body) ? ["", body] : body.split("\n");
  const line = `${lead} ${words(first)}`.trimEnd();
  return rest.length > 0 ? `${line}\n${quote(rest.join("\n"), "  > ")}` : line;
}

function itemOf(entry: BriefEntry, style: ItemStyle, above?: BriefEntry): BriefItem {
  const [byline, heading] = [bylineOf(entry, style), headingOf(entry)];
  const follows = above && style.form !== "roomy" && entry.file && !entry.ruled_by;
  const by = follows && bylineOf(above, style) === byline ? "" : byline;
  const under = follows && headingOf(above) === heading ? "same" : heading;
  const shown = style.form === "lean" ? oneLine(under, 70) : under;
  const lead = `${entry.id}${by}:${heading && ` [${words(shown)}]`}`;
  const body = bodyOf(entry, style.form);
  // A challenge has a line of its own, which no entry's text can imitate.
  const challenges = challengeNotes(entry, name);
  if (challenges.length > 0 && style.form === "lean")
    return [`${lead} ${words(body)}`, ...challenges].join("\n  - ");
  const text = [itemText(lead, body), ...challenges].join("\n  - ");
  if (!entry.file && !body.includes("\n")) return text;
  return { text, cut: (bytes) => excerpt(body, bytes, (kept) => itemText(lead, kept)) };
}

function runItem(run: readonly BriefEntry[], style: ItemStyle): BriefItem {
  const [first, last] = [run[0], run.at(-1)] as [BriefEntry, BriefEntry];
  const ids = first === last ? first.id : `${first.id} to ${last.id}`;
  const heading = headingOf(first);
  const bodies = run.map((entry) => {
    const body = bodyOf(entry, style.form);
    return quote(first === last || /^\s*(```|~~~)/.test(body) ? body : `- ${body}`, ">");
  });
  const lead = `${ids}${bylineOf(first, style)}:${heading && ` [${words(heading)}]`}`;
  return { text: [lead, ...bodies].join("\n"), entries: run.length };
}

function* denseItems(entries: Iterable<BriefEntry>, style: ItemStyle): Generator<BriefItem> {
  const keyOf = (entry: BriefEntry): string => bylineOf(entry, style) + headingOf(entry);
  let run: BriefEntry[] = [];
  let length = 0;
  for (const entry of entries) {
    const joins = entry.file && !entry.challenged_by;
    // The length bounds how much of a large file is read before it is known not to fit.
    if (run[0] && (!joins || keyOf(run[0]) !== keyOf(entry) || length > BRIEF_BYTES)) {
      yield runItem(run, style);
      [run, length] = [[], 0];
    }
    if (joins) run.push(entry);
    else yield itemOf(entry, style);
    length += entry.text.length;
  }
  if (run[0]) yield runItem(run, style);
}

export function* entryItems(entries: Iterable<BriefEntry>, style: ItemStyle): Generator<BriefItem> {
  if (style.form === "dense") return yield* denseItems(entries, style);
  let above: BriefEntry | undefined;
  for (const entry of entries) {
    yield itemOf(entry, style, above);
    above = entry;
  }
}
