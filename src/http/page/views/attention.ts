/** Which state of which case the person has seen, so that they rule on no other. */
import { actButton, acting } from "../act.ts";
import { address } from "../address.ts";
import { type Child, h } from "../dom.ts";
import { pick, pickedBy } from "../keys.ts";
import type { PageState, ShownCase } from "../view.ts";

/** What has just appeared takes no press for this long: the finger was already on its way. */
const SETTLE_MS = 350;

let drawn: { id: string; state: string; read: boolean } | undefined;
let ownChange: string | undefined;
let settling: number | undefined;

function stateOf({ revision, brief }: ShownCase): string {
  return `${revision} ${brief.status}`;
}

/** The person changed this case themselves, so its next state is no surprise. */
export function expectChange(id: string): void {
  ownChange = id;
}

function settle(shell: PageState): void {
  pick(undefined);
  clearTimeout(settling);
  settling = window.setTimeout(() => {
    settling = undefined;
    shell.repaint();
  }, SETTLE_MS);
}

/** Call before each drawing of the view. */
export function attend(chosen: ShownCase | undefined, shell: PageState): void {
  if (!chosen) return;
  const { id } = chosen.brief;
  const state = stateOf(chosen);
  const same = drawn?.id === id && document.querySelector<HTMLElement>(".case")?.dataset.key === id;
  if (same && (drawn?.state === state || acting())) return;
  drawn = { id, state, read: !same || ownChange === id };
  ownChange = undefined;
  settle(shell);
  queueMicrotask(present);
}

/** Shows a case from its top. Focus goes to it, which has a screen reader say its name. */
function present(): void {
  const card = document.querySelector<HTMLElement>(".case");
  if (!card) return;
  scrollTo(0, 0);
  const queue = document.querySelector(".queue");
  const row = queue?.querySelector("[aria-current]")?.getBoundingClientRect();
  if (queue && row) {
    const { top, bottom } = queue.getBoundingClientRect();
    const [above, below] = [row.top - top, row.bottom - Math.min(bottom, innerHeight)];
    queue.scrollBy(0, above < 0 ? above : Math.max(0, below));
  }
  // Whoever is typing keeps their field.
  if (document.activeElement?.matches("input, textarea")) return;
  card.focus({ preventScroll: true });
}

/** False while the page writes, goes to another case, or has only just drawn this one. */
export function pressable(id: string): boolean {
  return !acting() && settling === undefined && address().part === id;
}

export function changedUnread(id: string): boolean {
  return drawn?.id === id && !drawn.read;
}

export function changeWarning({ brief: { id, ruling } }: ShownCase): Child {
  const what = ruling
    ? `${id} was closed elsewhere while you had it open.`
    : `${id} changed while you had it open. Read it again: its choices may do something else now.`;
  return changedUnread(id) && h("p.changed", { role: "alert", "data-key": "changed" }, what);
}

/** Stands in place of every button that would write, until it is pressed. */
export function acknowledgeButton(id: string, shell: PageState): Child {
  const acknowledge = (): void => {
    if (!drawn || !pressable(id)) return;
    drawn.read = true;
    settle(shell);
    shell.repaint();
  };
  return actButton(
    [h("kbd", { "aria-hidden": "true" }, "r"), "I have read it again"],
    acknowledge,
    {
      ...pickedBy("r", `read ${id} ${drawn?.state}`),
      "data-key": "acknowledge",
      disabled: !pressable(id),
    },
  );
}
