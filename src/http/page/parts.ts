/** The small things that every view is made of. */
import type { Content } from "../../document/entry.ts";
import { sectionOf } from "../../document/sections.ts";
import { visible } from "../../text/text.ts";
import type { Piece } from "../../text/word-marks.ts";
import { ApiError } from "./api.ts";
import { type Child, h } from "./dom.ts";

/** Somebody's words. Characters that would hide or reorder them are spelt out. */
export function words(text: string | readonly Piece[]): HTMLElement {
  const pieces = typeof text === "string" ? [{ text, marked: false }] : text;
  return h(
    "p.words",
    { dir: "auto" },
    pieces.map(({ text, marked }) => (marked ? h("mark", {}, visible(text)) : visible(text))),
  );
}

/** The view that opens an id, by the id's letter. A dispatch has the id of its task. */
const VIEW_OF: Record<string, string> = {
  E: "escalations",
  T: "tasks",
  H: "handoffs",
  M: "messages",
  J: "messages",
};

export function hrefOfId(id: string): string | undefined {
  const view = sectionOf(id) ? "document" : VIEW_OF[id.charAt(0)];
  return view && `#/${view}/${id}`;
}

export function idTag(id: string): HTMLElement {
  const href = hrefOfId(id);
  return h(href ? "a.id" : "span.id", { href }, id);
}

export function who(author: string): HTMLElement {
  return h("bdi.who", { title: author }, visible(author));
}

const RELATIVE = new Intl.RelativeTimeFormat("en", { style: "short" });
/** Each with its length, and the span from which it is used: "80 min" says more than "1 hr". */
const UNITS = [
  ["day", 86_400, 129_600],
  ["hour", 3600, 5400],
  ["minute", 60, 60],
] as const;

/** What has happened is never "in 5 min", even if another machine's clock stamped it so. */
export function when(at: string, tense: "past" | "future" = "past"): HTMLElement {
  const ahead = (Date.parse(at) - Date.now()) / 1000;
  const seconds = tense === "past" ? Math.min(0, ahead) : ahead;
  const span = Math.abs(seconds);
  const unit = UNITS.find(([, , from]) => span >= from);
  const near = seconds > 0 ? "in under a minute" : "just now";
  const text = unit
    ? RELATIVE.format(Math.sign(seconds) * Math.round(span / unit[1]), unit[0])
    : near;
  return h("time", { datetime: at, title: new Date(at).toLocaleString() }, text.replace(".", ""));
}

/** Small facts in a row, such as an author and a time. */
export function byline(...facts: Child[]): HTMLElement {
  return h(
    "p.byline",
    {},
    facts.filter(Boolean).map((fact) => h("span", {}, fact)),
  );
}

export function badge(
  text: string,
  tone: "plain" | "held" | "good" | "bad" | "live" = "plain",
): HTMLElement {
  return h(`span.badge.${tone}`, {}, text.replaceAll("_", " "));
}

export function amount(number: number): string {
  return number.toLocaleString("en");
}

/** Labelled values, without those that are empty. */
export function facts(rows: readonly (readonly [label: string, value: Child])[]): Child {
  const filled = rows.filter(([, value]) => (Array.isArray(value) ? value.length > 0 : value));
  return (
    filled.length > 0 &&
    h(
      "dl.facts",
      {},
      filled.map(([label, value]) => [h("dt", {}, label), h("dd", {}, value)]),
    )
  );
}

/** Evidence is shown and never linked: the page leads nowhere that an agent chose. */
export function codes(values: readonly string[] = []): HTMLElement[] {
  return values.map((value) => h("code", {}, visible(value)));
}

/** What an entry says besides its text. */
export function details(entry: Partial<Content> & { summary?: string; branch?: string }): Child {
  const { key, value, scope, evidence, refs } = entry;
  const prose = (text?: string): Child => text && visible(text);
  return facts([
    ["Sets", (key || value) && codes([[key, value].filter(Boolean).join(" = ")])],
    ["Scope", prose(scope)],
    ["Why", prose(entry.summary)],
    ["Basis", prose(entry.basis)],
    ["Seen in", prose(entry.environment)],
    ["Instead", prose(entry.alternative)],
    ["Reopen if", prose(entry.reopen_when)],
    ["Evidence", codes(evidence)],
    ["Refs", codes(refs)],
    ["Branch", entry.branch && codes([entry.branch])],
  ]);
}

const UTC_TIME = /(\d{4}-\d\d-\d\dT\d\d:\d\d(?::\d\d(?:\.\d+)?)?Z)/;

/** For our own words only: the UTC times in them, by the reader's clock. */
export function withLocalTimes(text: string): Child {
  const style = { dateStyle: "medium", timeStyle: "short" } as const;
  return visible(text)
    .split(UTC_TIME)
    .map((part, index) =>
      index % 2 && Date.parse(part)
        ? h("time", { datetime: part }, new Date(part).toLocaleString("en", style))
        : part,
    );
}

/** One of our own messages, in which backquotes stand around a command. */
export function message(text: string): Child {
  return visible(text)
    .split("`")
    .map((part, index) => (index % 2 ? h("code", {}, part) : withLocalTimes(part)));
}

export function empty(title: string, text: Child, command?: string): HTMLElement {
  return h(".empty", {}, h("h2", {}, title), h("p", {}, text), command && h("pre", {}, command));
}

export function moreButton(label: string, onclick: () => void): HTMLElement {
  return h("button.more", { type: "button", onclick }, label);
}

let noticeTimer: number | undefined;

/** Says for a few seconds what just happened. Word of waiting stays until the next notice. */
export function announce(
  text: string,
  tone: "good" | "held" | "bad" | "waiting" = "good",
  button?: HTMLElement,
): void {
  const notice = document.getElementById("notice");
  notice?.replaceChildren(h(`p.${tone}`, {}, h("span", {}, message(text.trim())), button));
  clearTimeout(noticeTimer);
  if (tone === "waiting") return;
  const lasts = tone === "good" && !button ? 5000 : 12_000;
  noticeTimer = window.setTimeout(() => notice?.replaceChildren(), lasts);
}

export function asApiError(error: unknown): ApiError {
  return error instanceof ApiError
    ? error
    : new ApiError("unexpected", String(error), "Reload the page.");
}
