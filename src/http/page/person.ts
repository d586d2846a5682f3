/** The name that this tab acts under. A name typed in another tab never changes it. */
import { h } from "./dom.ts";
import { stopTyping } from "./keys.ts";
import type { PageState } from "./view.ts";

const MAX_NAME = 200;

/** A new tab starts with the name last typed in this browser, and keeps it from then on. */
export function person(shell: PageState): string {
  const name =
    sessionStorage.getItem("person") ?? localStorage.getItem("person") ?? shell.overview.person;
  sessionStorage.setItem("person", name);
  return name;
}

function remember(name: string): void {
  sessionStorage.setItem("person", name);
  localStorage.setItem("person", name);
}

/** The name to write under. Without one, it is asked for: in its field, if that is on the page. */
export function requirePerson(shell: PageState): string | undefined {
  const known = person(shell).trim();
  if (known) return known;
  const field = document.getElementById("person");
  field?.focus();
  const typed = field ? undefined : prompt("Your name, for the log")?.trim().slice(0, MAX_NAME);
  if (typed) remember(typed);
  return typed || undefined;
}

/** At most one on a page. */
export function personField(shell: PageState, label = "Acting as"): HTMLElement {
  const field = h("input", {
    id: "person",
    value: person(shell),
    "data-bound": true,
    placeholder: "your name",
    maxlength: MAX_NAME,
    oninput: ({ target }: Event) => remember((target as HTMLInputElement).value),
    // Enter gives the keys back to the page.
    onkeydown: (event: KeyboardEvent) => {
      if (event.key !== "Enter" || event.isComposing) return;
      event.preventDefault();
      (event.target as HTMLElement).blur();
      stopTyping();
    },
  });
  return h("label.person", { "data-key": "person" }, label, field);
}
