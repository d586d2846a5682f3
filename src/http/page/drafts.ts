/**
 * Words that were typed and not yet sent, by key. They belong to this tab and this store, and
 * outlive a repaint, a change of view, a reload and whatever they were written about.
 */
import { type Attributes, h } from "./dom.ts";
import type { PageState } from "./view.ts";

const STORED = "drafts";
const drafts = new Map<string, string>(JSON.parse(sessionStorage.getItem(STORED) ?? "[]"));

function fullKey(shell: PageState, key: string): string {
  return `${shell.overview.store_id} ${key}`;
}

function save(): void {
  try {
    sessionStorage.setItem(STORED, JSON.stringify([...drafts]));
  } catch {
    // A paste too large for the browser's storage still lasts until a reload.
  }
}

export function draft(shell: PageState, key: string): string | undefined {
  return drafts.get(fullKey(shell, key));
}

export function keepDraft(shell: PageState, key: string, text: string): void {
  drafts.set(fullKey(shell, key), text);
  save();
}

export function dropDraft(shell: PageState, key: string): void {
  drafts.delete(fullKey(shell, key));
  save();
}

/** The drafts whose keys start with `prefix`, each under the rest of its key. */
export function draftsUnder(shell: PageState, prefix: string): [rest: string, text: string][] {
  const start = fullKey(shell, prefix);
  return [...drafts]
    .filter(([key]) => key.startsWith(start))
    .map(([key, text]) => [key.slice(start.length), text]);
}

/** A field that shows the draft under `key`, or `initial` while there is none. */
export function draftField(
  shell: PageState,
  key: string,
  tag: "input" | "textarea",
  attributes: Attributes = {},
  initial = "",
): HTMLElement {
  const text = draft(shell, key) ?? initial;
  const bound = {
    dir: "auto",
    ...attributes,
    "data-key": key,
    "data-bound": true,
    oninput: ({ target }: Event) => keepDraft(shell, key, (target as HTMLInputElement).value),
  };
  return tag === "input" ? h(tag, { ...bound, value: text }) : h(tag, bound, text);
}
