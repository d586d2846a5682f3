/** A live entry: its words, what stands against it, and what the person can do with it. */
import type { Challenge } from "../../../document/entry.ts";
import { isTextSection, sectionOf } from "../../../document/sections.ts";
import type { AnnotatedEntry } from "../../reads/annotated.ts";
import { actButton } from "../act.ts";
import { hrefOf } from "../address.ts";
import { type Child, h } from "../dom.ts";
import { badge, byline, details, idTag, when, who, words } from "../parts.ts";
import type { PageState } from "../view.ts";
import { change } from "./entry-deeds.ts";
import { formLink } from "./entry-form.ts";

const CAN_BE_DONE = ["next_actions", "blockers", "open_questions"];

const ASKS: Record<Challenge["kind"], string> = {
  replacement: "would replace it",
  update: "would change it",
  removal: "would remove it",
  dispute: "says otherwise",
  conflict: "says otherwise",
};

/** A basis stands under the words that it was written for. Their successor only points to it. */
export function ownDetails({ basis_from, ...entry }: AnnotatedEntry): Child {
  return details(basis_from ? { ...entry, basis: `carried over from ${basis_from}` } : entry);
}

/** What puts the entry in doubt. */
export function doubts({ challenged_by = [], challenges = [], unreviewed }: AnnotatedEntry): Child {
  return [
    challenged_by.map((id) => {
      const quoted = challenges.find((challenge) => challenge.id === id);
      return h(
        ".challenge.held",
        { "data-key": id },
        byline(
          h("a", { href: hrefOf("escalations", id) }, `challenged by ${id}`),
          quoted && [who(quoted.author_ref), ` ${ASKS[quoted.kind]}`],
        ),
        quoted?.text && words(quoted.text),
      );
    }),
    unreviewed &&
      h("p.note", {}, badge("unreviewed", "held"), " The store's judge has not seen these words."),
  ];
}

/** `base` is the version at which the entry was read. */
export function entryActions(id: string, base: number, shell: PageState): Child {
  const retire = (label: string, command: "remove" | "done"): Child =>
    actButton(label, () => change(shell, { command, base, input: { ids: [id] } }));
  return h(
    ".entry-actions",
    { role: "group", "aria-label": `Change ${id}` },
    isTextSection(id)
      ? formLink(shell, "correct", id, "Edit")
      : [
          CAN_BE_DONE.includes(sectionOf(id) ?? "") && retire("Mark done", "done"),
          formLink(shell, "correct", id, "Correct"),
          formLink(shell, "replace", id, "Replace"),
          retire("Remove", "remove"),
        ],
  );
}

export function entryRow(entry: AnnotatedEntry, base: number, shell: PageState): Child {
  const { id, text, author_ref, updated_at, version, ruled_by, supersedes = [] } = entry;
  const href = hrefOf("document", id);
  return h(
    ".entry",
    { "data-key": id },
    !isTextSection(id) && idTag(id),
    h(
      "div",
      {},
      words(text),
      ownDetails(entry),
      doubts(entry),
      h(
        ".entry-foot",
        { "data-key": "foot" },
        byline(
          version > shell.seen && badge("new", "live"),
          who(author_ref),
          when(updated_at),
          ruled_by && ruled_by !== author_ref && ["ruled by ", who(ruled_by)],
          supersedes.length > 0 && h("a", { href }, `supersedes ${supersedes.join(", ")}`),
          isTextSection(id) && h("a", { href }, "history"),
        ),
        entryActions(id, base, shell),
      ),
    ),
  );
}
