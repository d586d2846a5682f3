/**
 * The page's files, embedded. Each is served at its path under src/, so the script's imports work
 * in a browser as they stand, and it needs no build of its own on either runtime. A module that the
 * script imports must be listed here.
 */
import { runtime } from "#runtime";
import sections from "../document/sections.ts" with { type: "text" };
import errors from "../system/errors.ts" with { type: "text" };
import teamAddress from "../team/address.ts" with { type: "text" };
import text from "../text/text.ts" with { type: "text" };
import act from "./page/act.ts" with { type: "text" };
import address from "./page/address.ts" with { type: "text" };
import api from "./page/api.ts" with { type: "text" };
import dom from "./page/dom.ts" with { type: "text" };
import drafts from "./page/drafts.ts" with { type: "text" };
import frame from "./page/frame.ts" with { type: "text" };
import icon from "./page/icon.svg" with { type: "text" };
import index from "./page/index.html" with { type: "text" };
import keys from "./page/keys.ts" with { type: "text" };
import main from "./page/main.ts" with { type: "text" };
import parts from "./page/parts.ts" with { type: "text" };
import person from "./page/person.ts" with { type: "text" };
import scroll from "./page/scroll.ts" with { type: "text" };
import actingStyle from "./page/styles/acting.css" with { type: "text" };
import baseStyle from "./page/styles/base.css" with { type: "text" };
import caseStyle from "./page/styles/case.css" with { type: "text" };
import escalationsStyle from "./page/styles/escalations.css" with { type: "text" };
import frameStyle from "./page/styles/frame.css" with { type: "text" };
import recordStyle from "./page/styles/record.css" with { type: "text" };
import teamStyle from "./page/styles/team.css" with { type: "text" };
import amendmentDrafts from "./page/views/amendment-drafts.ts" with { type: "text" };
import attention from "./page/views/attention.ts" with { type: "text" };
import caseView from "./page/views/case.ts" with { type: "text" };
import caseResultView from "./page/views/case-result.ts" with { type: "text" };
import composeView from "./page/views/compose.ts" with { type: "text" };
import differenceView from "./page/views/difference.ts" with { type: "text" };
import dispatchView from "./page/views/dispatch.ts" with { type: "text" };
import documentView from "./page/views/document.ts" with { type: "text" };
import entryDeeds from "./page/views/entry-deeds.ts" with { type: "text" };
import entryForm from "./page/views/entry-form.ts" with { type: "text" };
import entryRow from "./page/views/entry-row.ts" with { type: "text" };
import escalationsView from "./page/views/escalations.ts" with { type: "text" };
import handoffsView from "./page/views/handoffs.ts" with { type: "text" };
import lineageView from "./page/views/lineage.ts" with { type: "text" };
import messagesView from "./page/views/messages.ts" with { type: "text" };
import momentView from "./page/views/moment.ts" with { type: "text" };
import newsView from "./page/views/news.ts" with { type: "text" };
import reviewView from "./page/views/review.ts" with { type: "text" };
import rollbackView from "./page/views/rollback.ts" with { type: "text" };
import rulingView from "./page/views/ruling.ts" with { type: "text" };
import rulingDeeds from "./page/views/ruling-deeds.ts" with { type: "text" };
import searchView from "./page/views/search.ts" with { type: "text" };
import sharingView from "./page/views/sharing.ts" with { type: "text" };
import taskView from "./page/views/task.ts" with { type: "text" };
import taskActionsView from "./page/views/task-actions.ts" with { type: "text" };
import taskPartsView from "./page/views/task-parts.ts" with { type: "text" };
import tasksView from "./page/views/tasks.ts" with { type: "text" };
import timelineView from "./page/views/timeline.ts" with { type: "text" };
import visit from "./page/visit.ts" with { type: "text" };
import { reply } from "./replies.ts";

const FILES: Record<string, string> = {
  "/document/sections.ts": sections,
  "/text/text.ts": text,
  "/system/errors.ts": errors,
  "/http/page/address.ts": address,
  "/http/page/act.ts": act,
  "/http/page/api.ts": api,
  "/http/page/dom.ts": dom,
  "/http/page/drafts.ts": drafts,
  "/http/page/frame.ts": frame,
  "/http/page/icon.svg": icon,
  "/": index,
  "/http/page/keys.ts": keys,
  "/http/page/main.ts": main,
  "/http/page/parts.ts": parts,
  "/http/page/person.ts": person,
  "/http/page/styles/acting.css": actingStyle,
  "/http/page/styles/base.css": baseStyle,
  "/http/page/styles/case.css": caseStyle,
  "/http/page/styles/escalations.css": escalationsStyle,
  "/http/page/styles/frame.css": frameStyle,
  "/http/page/styles/record.css": recordStyle,
  "/http/page/styles/team.css": teamStyle,
  "/http/page/views/amendment-drafts.ts": amendmentDrafts,
  "/http/page/views/attention.ts": attention,
  "/http/page/views/case.ts": caseView,
  "/http/page/views/case-result.ts": caseResultView,
  "/http/page/views/document.ts": documentView,
  "/http/page/views/entry-deeds.ts": entryDeeds,
  "/http/page/views/entry-form.ts": entryForm,
  "/http/page/views/entry-row.ts": entryRow,
  "/http/page/views/search.ts": searchView,
  "/http/page/views/escalations.ts": escalationsView,
  "/http/page/views/handoffs.ts": handoffsView,
  "/http/page/views/lineage.ts": lineageView,
  "/http/page/views/messages.ts": messagesView,
  "/http/page/views/review.ts": reviewView,
  "/http/page/views/ruling-deeds.ts": rulingDeeds,
  "/http/page/views/ruling.ts": rulingView,
  "/team/address.ts": teamAddress,
  "/http/page/views/compose.ts": composeView,
  "/http/page/views/dispatch.ts": dispatchView,
  "/http/page/views/task.ts": taskView,
  "/http/page/views/task-actions.ts": taskActionsView,
  "/http/page/views/task-parts.ts": taskPartsView,
  "/http/page/views/tasks.ts": tasksView,
  "/http/page/scroll.ts": scroll,
  "/http/page/visit.ts": visit,
  "/http/page/views/difference.ts": differenceView,
  "/http/page/views/moment.ts": momentView,
  "/http/page/views/news.ts": newsView,
  "/http/page/views/rollback.ts": rollbackView,
  "/http/page/views/sharing.ts": sharingView,
  "/http/page/views/timeline.ts": timelineView,
};

export const ASSET_PATHS: string[] = Object.keys(FILES);

const TYPES: Record<string, string> = {
  ts: "text/javascript",
  css: "text/css",
  svg: "image/svg+xml",
};

/**
 * Nothing comes from outside, nothing inline runs, no string can become markup, and no other site
 * can frame it.
 */
const POLICY: string = [
  "default-src 'none'",
  ...["script", "style", "img", "connect"].map((kind) => `${kind}-src 'self'`),
  ...["base-uri", "form-action", "frame-ancestors", "trusted-types"].map(
    (directive) => `${directive} 'none'`,
  ),
  "require-trusted-types-for 'script'",
].join("; ");

export function assetReply(path: string): Response {
  const [source = "", ending = ""] = [FILES[path], path.split(".").at(-1)];
  const body = ending === "ts" ? runtime.stripTypes(source) : source;
  return reply(200, TYPES[ending] ?? "text/html", body, { "content-security-policy": POLICY });
}
