/**
 * Keeps the page equal to the store: picks the view that the address names, and draws it again
 * after each change.
 */
import { address, PARAMS_CHANGED } from "./address.ts";
import { type ApiError, follow, read, rememberWanted, signIn } from "./api.ts";
import { type Child, h, patch } from "./dom.ts";
import { frame, lockedOut, type Tab } from "./frame.ts";
import { pressKey } from "./keys.ts";
import { asApiError, empty } from "./parts.ts";
import { arrive, keepScroll } from "./scroll.ts";
import type { PageState, PageView } from "./view.ts";
import { documentView } from "./views/document.ts";
import { escalationsView } from "./views/escalations.ts";
import { handoffsView } from "./views/handoffs.ts";
import { messagesView } from "./views/messages.ts";
import { newsView } from "./views/news.ts";
import { reviewView } from "./views/review.ts";
import { sharingView } from "./views/sharing.ts";
import { tasksView } from "./views/tasks.ts";
import { timelineView } from "./views/timeline.ts";
import { countNews, VISIT_KEY } from "./visit.ts";

const VIEWS: Record<Tab, PageView> = {
  escalations: escalationsView,
  document: documentView,
  review: reviewView,
  timeline: timelineView,
  tasks: tasksView,
  handoffs: handoffsView,
  messages: messagesView,
  news: newsView,
  sharing: sharingView,
};
/** However fast agents write, the page reads no more often than this. */
const CALM_MS = 250;
/** Times age, and leases lapse, without any event. */
const CLOCK_MS = 15_000;

let shown: { shell: PageState; tab: Tab; draw: () => Child } | undefined;
let trouble: ApiError | undefined;
let latest = 0;

function repaint(): void {
  const body =
    shown && trouble?.code !== "unauthorized"
      ? frame(shown.shell, shown.tab, shown.draw(), trouble)
      : lockedOut(trouble);
  patch(document.getElementById("page") as HTMLElement, h("div", { id: "page" }, body));
  const { counts, goal_id } = shown?.shell.overview ?? {};
  const waiting = counts?.escalations ? `(${counts.escalations}) ` : "";
  document.title = `${waiting}${goal_id ? `${goal_id} · ` : ""}handoff-steward`;
}

let newest: Promise<void>;

/** Resolves once the page is drawn, by this reading or by a later one that overtook it. */
function refresh(): Promise<void> {
  newest = readAndDraw();
  return newest;
}

async function readAndDraw(): Promise<void> {
  const turn = ++latest;
  const { tab: name, part } = address();
  const tab = Object.hasOwn(VIEWS, name) ? (name as Tab) : "escalations";
  try {
    const overview = await read("overview", {});
    const { version: seen, total: unseen } = await countNews(overview);
    const shell: PageState = { overview, seen, unseen, repaint, refresh };
    const draw = await VIEWS[tab](part, shell).catch((thrown) => {
      const error = asApiError(thrown);
      if (error.code === "offline") throw error;
      return () => empty(error.message, h("a", { href: `#/${tab}` }, `Back to the ${tab}`));
    });
    if (turn !== latest) return newest;
    [shown, trouble] = [{ shell, tab, draw }, undefined];
  } catch (error) {
    if (turn !== latest) return newest;
    const wasLockedOut = trouble?.code === "unauthorized";
    trouble = asApiError(error);
    if (trouble.code === "unauthorized" && !wasLockedOut) rememberWanted();
  }
  repaint();
}

let stale = false;
let catchingUp = false;

async function catchUp(): Promise<void> {
  stale = true;
  if (catchingUp) return;
  catchingUp = true;
  while (stale) {
    stale = false;
    await refresh();
    await new Promise((resolve) => setTimeout(resolve, CALM_MS));
  }
  catchingUp = false;
}

addEventListener("keydown", pressKey);
window.addEventListener("hashchange", async ({ oldURL }) => {
  const before = shown?.tab;
  await signIn(new URL(oldURL).hash);
  await arrive(refresh, () => {
    if (shown?.tab !== before || shown?.tab === "document") scrollTo(0, 0);
    else document.querySelector(".detail")?.scrollIntoView({ block: "nearest" });
  });
});
window.addEventListener("storage", ({ key }) => key?.startsWith(VISIT_KEY) && catchUp());
addEventListener(PARAMS_CHANGED, refresh);
// A tab that nobody looks at must not keep a shared store's database awake.
setInterval(() => document.hidden || catchUp(), CLOCK_MS);
keepScroll();
await signIn();
await arrive(refresh, () => {});
follow(catchUp);
