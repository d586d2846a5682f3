/** Everybody's messages and the journal, and one of either in full. */

import { visible } from "../../../text/text.ts";
import type { ShownPost } from "../../reads/messages.ts";
import { countParam, hrefOf, param, setParams } from "../address.ts";
import { read } from "../api.ts";
import { type Child, h } from "../dom.ts";
import {
  amount,
  badge,
  byline,
  codes,
  facts,
  idTag,
  moreButton,
  when,
  who,
  words,
} from "../parts.ts";
import type { PageView } from "../view.ts";
import { composer } from "./compose.ts";

const PAGE = 30;
const MOST_READERS = 5;

/** What was written by hand needs no label. */
const KINDS: Partial<Record<ShownPost["kind"], Parameters<typeof badge>>> = {
  handoff: ["handed on"],
  dispatch: ["dispatched"],
  return: ["returned"],
  freed: ["claim freed", "held"],
  cancelled: ["cancelled"],
  done: ["done", "good"],
  failed: ["failed", "bad"],
  gate_passed: ["gate passed", "good"],
  gate_failed: ["gate failed", "bad"],
};

export const messagesView: PageView = async (id, shell) => {
  if (id) {
    const post = await read("post", { id });
    return () => sheet(post);
  }
  const journal = param("list") === "journal";
  const { rows, totals, at_work } = await read("posts", {
    journal,
    limit: countParam("limit", PAGE),
  });
  const total = journal ? totals.journal : totals.messages;
  const link = (name: string, count: number, list?: "journal"): Child =>
    h(
      "a",
      {
        href: hrefOf("messages", undefined, { list }),
        "aria-current": journal === !!list && "true",
      },
      name,
      h("span.count", {}, amount(count)),
    );
  return () =>
    h(
      ".stack.reading",
      {},
      composer(shell, at_work),
      h(
        ".lists",
        {},
        link("Messages", totals.messages),
        link("Journal", totals.journal, "journal"),
      ),
      rows.length > 0
        ? h(".posts", {}, rows.map(row))
        : h("p.note", {}, journal ? "The journal is empty." : "No message has been sent."),
      total > rows.length &&
        moreButton(`Show more of ${amount(total)}`, () => setParams({ limit: rows.length + PAGE })),
    );
};

function head(post: ShownPost): Child {
  const kind = KINDS[post.kind];
  const from = "from" in post ? [who(post.from), " → ", who(post.to)] : who(post.author_ref);
  return h(
    ".row-head",
    {},
    h("span.id", {}, post.id),
    kind && badge(...kind),
    byline(from, when(post.at)),
  );
}

/** Hearing a message as news leaves no mark, so one that is not marked may well be known. */
function reading(readers: readonly string[], most: number): Child {
  if (readers.length === 0) return "not marked as read";
  return [
    readers.slice(0, most).map((reader, at) => [at ? ", " : "read by ", who(reader)]),
    readers.length > most && ` and ${amount(readers.length - most)} more`,
  ];
}

function row(post: ShownPost): Child {
  const { id, text, task } = post;
  const notes = [task && `about ${task}`, "readers" in post && reading(post.readers, MOST_READERS)];
  return h(
    "a.row.card",
    { href: hrefOf("messages", id), "data-key": id },
    head(post),
    text && h("p.clamp", { dir: "auto" }, visible(text)),
    notes.some(Boolean) && byline(...notes),
  );
}

function sheet(post: ShownPost): Child {
  const isMessage = "readers" in post;
  const back = hrefOf("messages", undefined, { list: isMessage ? undefined : "journal" });
  return h(
    ".stack.reading",
    { "data-key": post.id },
    h("a", { href: back }, isMessage ? "← Messages" : "← Journal"),
    h(
      "section.card.sheet",
      {},
      head(post),
      post.text && words(post.text),
      facts([
        ["About", post.task && [idTag(post.task), !isMessage && visible(post.title ?? "")]],
        ["Receipt", isMessage && post.receipt && codes([post.receipt])],
      ]),
      isMessage && byline(reading(post.readers, Number.POSITIVE_INFINITY)),
    ),
  );
}
