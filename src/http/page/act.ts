/** The one way in which the page writes as the person. */
import type { ApiError } from "./api.ts";
import { type Child, h } from "./dom.ts";
import { announce, asApiError } from "./parts.ts";
import { requirePerson } from "./person.ts";
import type { PageState } from "./view.ts";

/** What to tell the person once a write is answered. */
export interface DeedReport {
  readonly text: string;
  readonly tone?: "good" | "held" | "bad";
  /** Offered as a button beside the text. */
  readonly undo?: Deed;
}

export interface Deed {
  /** Shown if the answer takes a moment, such as "Waiting for the judge…". */
  readonly waiting?: string;
  /** Writes under the name `by`. What it throws is announced, with its hint. */
  write(by: string): Promise<DeedReport | string>;
  /** Other words for an error, where the server's own do not suit the page. */
  explain?(error: ApiError): DeedReport | undefined;
}

/** A quicker answer needs no word of waiting. */
const MOMENT_MS = 300;

let busy = false;

/** True until a write is answered and the page shows its result. */
export function acting(): boolean {
  return busy;
}

/** Resolves to whether the write was made, once the page is drawn again. */
export async function act(shell: PageState, deed: Deed): Promise<boolean> {
  if (busy) return false;
  const by = requirePerson(shell);
  if (!by) {
    announce("Type your name first. It goes into the log with what you do.", "held");
    return false;
  }
  busy = true;
  shell.repaint();
  const slow = setTimeout(() => announce(deed.waiting ?? "Writing…", "waiting"), MOMENT_MS);
  let report: DeedReport;
  let made = false;
  try {
    const answer = await deed.write(by);
    report = typeof answer === "string" ? { text: answer } : answer;
    made = true;
  } catch (thrown) {
    const error = asApiError(thrown);
    report = deed.explain?.(error) ?? { text: `${error.message} ${error.hint ?? ""}`, tone: "bad" };
  }
  clearTimeout(slow);
  await shell.refresh();
  busy = false;
  shell.repaint();
  const { text, tone, undo } = report;
  announce(text, tone, undo && actButton("Undo", () => act(shell, undo)));
  return made;
}

/**
 * A button that writes. The second click of a double click does nothing, whichever button has come
 * under the pointer by then.
 */
export function actButton(
  label: Child,
  press: () => unknown,
  attributes: Record<string, string | boolean | undefined> = {},
): HTMLElement {
  const onclick = ({ detail, currentTarget }: MouseEvent): void => {
    // Left focused after a click, it would be pressed again by the next space.
    if (detail > 0) (currentTarget as HTMLElement).blur();
    if (detail <= 1) press();
  };
  return h("button", { type: "button", disabled: busy, ...attributes, onclick }, label);
}
