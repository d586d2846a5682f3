/**
 * Keeps the reader's place in each entry of the browser's history. The browser cannot: it restores
 * a position before the view has been read, when there is nothing to scroll yet.
 */

/** The window's position, and that of the list which scrolls beside a view. */
type ScrollPlace = [page: number, list: number];

let arriving = 0;

/** The state that gives an entry of the history a place of its own. */
export function newEntry(): { entry: string } {
  return { entry: crypto.randomUUID() };
}

function entryKey(): string {
  if (!history.state?.entry) history.replaceState({ ...history.state, ...newEntry() }, "");
  return `scroll ${history.state.entry}`;
}

function list(): Element | null {
  return document.querySelector(".list");
}

function remember(): void {
  const place: ScrollPlace = [scrollY, list()?.scrollTop ?? 0];
  if (arriving === 0) sessionStorage.setItem(entryKey(), JSON.stringify(place));
}

export function keepScroll(): void {
  history.scrollRestoration = "manual";
  addEventListener("scroll", remember, { capture: true, passive: true });
}

/** Draws, then returns to the place that this entry had. `fresh` places one that had none. */
export async function arrive(draw: () => Promise<void>, fresh: () => void): Promise<void> {
  const saved = sessionStorage.getItem(entryKey());
  const turn = ++arriving;
  await draw();
  if (turn !== arriving) return;
  if (saved) {
    const [page, beside]: ScrollPlace = JSON.parse(saved);
    scrollTo(0, page);
    list()?.scrollTo(0, beside);
  } else fresh();
  arriving = 0;
  remember();
}
