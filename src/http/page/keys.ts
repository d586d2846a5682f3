/**
 * The keyboard. A key works the control that names it in `data-hotkey`. Two rules keep prose from
 * doing anything, however it is timed:
 *
 * - A control that writes has `data-pick`. Its key only picks it, and Ctrl+Enter presses it.
 * - Once somebody is typing, in a field or at the bare page, no key is a shortcut until they say
 *   that they have stopped: with Escape, with a click, or by tabbing out of the field.
 */
import { announce } from "./parts.ts";

const FIELDS = "textarea, select, input:not([type=checkbox], [type=radio])";

let typing: "in a field" | "at the page" | undefined;
let picked: string | undefined;

/**
 * The attributes of a control that `key` picks. `meaning` names all that the person agrees to, so
 * that a pick never passes to a control that means something else.
 */
export function pickedBy(key: string, meaning: string): Record<string, string | boolean> {
  return {
    "data-hotkey": key,
    "data-pick": meaning,
    "data-picked": meaning === picked,
    "aria-keyshortcuts": key,
  };
}

export function pick(meaning: string | undefined): void {
  picked = meaning;
  for (const control of document.querySelectorAll<HTMLElement>("[data-pick]"))
    control.toggleAttribute("data-picked", control.dataset.pick === meaning);
}

function setTyping(where: typeof typing): void {
  typing = where;
  document.documentElement.toggleAttribute("data-typing", where === "at the page");
  pick(undefined);
}

/** For a field that the person has just finished with, by sending it. */
export function stopTyping(): void {
  setTyping(undefined);
}

function isField(target: EventTarget | null): boolean {
  return target instanceof Element && target.matches(FIELDS);
}

function controlFor(key: string): HTMLElement | null {
  return document.querySelector(`[data-hotkey~="${CSS.escape(key.toLowerCase())}"]:not(:disabled)`);
}

function work(control: HTMLElement): void {
  pick(control.dataset.pick);
  // A picked button gets no focus, or a space would press it.
  if (picked) control.scrollIntoView({ block: "nearest" });
  // Unlike a click, this changes the address before the next key in every browser.
  else if (control instanceof HTMLAnchorElement) location.hash = control.hash;
  else control.click();
}

/** Space and Enter press a focused button, and prose is full of both. */
function swallow(event: KeyboardEvent): void {
  setTyping("at the page");
  const onControl = event.target instanceof Element && event.target.matches("a, button");
  if (event.key !== " " && event.key !== "Enter") return;
  event.preventDefault();
  if (onControl) announce("That looked like typing. Press Esc to use the keys again.", "held");
}

export function pressKey(event: KeyboardEvent): void {
  const { key, target, ctrlKey, metaKey, altKey, repeat } = event;
  if (event.defaultPrevented || event.isComposing) return;
  if (key === "Escape" || (key === "Tab" && typing === "in a field")) stopTyping();
  if (isField(target)) {
    if (key.length === 1) setTyping("in a field");
    return;
  }
  if (key === "Enter" && (ctrlKey || metaKey)) {
    event.preventDefault();
    const control = document.querySelector<HTMLElement>("[data-picked]");
    pick(undefined);
    if (!repeat) control?.click();
    return;
  }
  if (ctrlKey || metaKey || altKey) return;
  const control = controlFor(key);
  const presses = key === " " || key === "Enter";
  // Going to a field is harmless, and is what somebody who is typing needs.
  if (control instanceof HTMLInputElement) {
    event.preventDefault();
    control.focus();
  } else if (presses) {
    if (typing || picked) swallow(event);
  } else if (control && !typing && !(picked && key.length === 1 && !control.dataset.pick)) {
    event.preventDefault();
    if (!repeat) work(control);
  } else if (key.length === 1) swallow(event);
  else if (key === "Tab") pick(undefined);
}

addEventListener("pointerdown", stopTyping);
addEventListener("focusin", ({ target }) => isField(target) && setTyping("in a field"));
