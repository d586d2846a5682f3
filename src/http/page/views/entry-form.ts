/** The form in which the person adds, corrects or replaces an entry. */
import type { Entry } from "../../../document/entry.ts";
import { isTextSection, sectionOf } from "../../../document/sections.ts";
import type { Verdict } from "../../../gate/verdict.ts";
import { act, actButton } from "../act.ts";
import { hrefOf, param, setParams } from "../address.ts";
import { type Child, h } from "../dom.ts";
import { draft, draftField, draftsUnder, dropDraft, keepDraft } from "../drafts.ts";
import { asApiError, message } from "../parts.ts";
import { personField } from "../person.ts";
import type { PageState } from "../view.ts";
import { caseLink, isLive, type OwnChange, reportOf, send } from "./entry-deeds.ts";

export interface FormSubject {
  /** A correction starts from the entry's fields. A replacement keeps none of them. */
  mode: "add" | "correct" | "replace";
  /** A list to add to, or the entry to change. */
  target: string;
  title: string;
  /** The entry, while it is live, and the version at which it was read. */
  entry?: Entry;
  version: number;
}

/** What was on screen when the form was opened. It stays, whatever is written meanwhile. */
type Opening = Pick<FormSubject, "entry" | "version">;

interface Setback {
  text: string;
  escalation?: string | null;
}

const DETAILS = {
  basis: "Basis",
  key: "Key",
  value: "Value",
  scope: "Scope",
  environment: "Seen in",
  alternative: "Instead",
  reopen_when: "Reopen if",
  evidence: "Evidence, one a line",
} as const;

type Detail = keyof typeof DETAILS;
type FormField = Detail | "text" | "summary";

/** Besides these, a form has whichever fields its entry has. */
const USUAL: Record<string, Detail[]> = {
  decisions: ["basis", "key", "value"],
  dead_ends: ["alternative"],
  evidence_log: ["evidence"],
};

function prefixOf(mode: FormSubject["mode"], target: string): string {
  return `entry ${mode} ${target} `;
}

function forget(shell: PageState, prefix: string): void {
  for (const [name] of draftsUnder(shell, prefix)) dropDraft(shell, prefix + name);
}

/** Leads to a form, which starts afresh unless something was typed in it. */
export function formLink(
  shell: PageState,
  mode: FormSubject["mode"],
  target: string,
  label: string,
): HTMLElement {
  const prefix = prefixOf(mode, target);
  const isBegun = (): boolean => draftsUnder(shell, prefix).some(([name]) => name !== "opening");
  const onclick = (): void => {
    if (!isBegun()) forget(shell, prefix);
  };
  const href = hrefOf("document", target, { do: mode });
  return h("a", { href, onclick }, label, isBegun() && " (draft)");
}

function openingOf(shell: PageState, prefix: string, { entry, version }: Opening): Opening {
  const kept = draft(shell, `${prefix}opening`);
  if (kept) return JSON.parse(kept);
  keepDraft(shell, `${prefix}opening`, JSON.stringify({ entry, version }));
  return { entry, version };
}

function changeFrom(
  { mode, target }: FormSubject,
  { entry, version: base }: Opening,
  typed: Partial<Record<FormField, string>>,
): OwnChange {
  const { evidence: lines = "", summary, ...fields } = typed;
  const cited = lines.split("\n").flatMap((line) => line.trim() || []);
  const had = entry?.evidence ?? [];
  const input = {
    // In an update, an empty field clears the entry's.
    ...Object.fromEntries(
      Object.entries(fields).filter(
        ([name, text]) => text || name === "text" || entry?.[name as Detail],
      ),
    ),
    summary: summary || undefined,
    evidence: cited.filter((item) => !had.includes(item)),
  };
  if (mode === "add") return { command: "add", base, input: { ...input, section: target } };
  const drop_evidence = had.filter((item) => !cited.includes(item));
  return { command: "update", base, input: { ...input, target, drop_evidence } };
}

export function entryForm(subject: FormSubject, shell: PageState): Child {
  const { mode, target, title } = subject;
  const prefix = prefixOf(mode, target);
  // Once the form is left, one more repaint may come before the next view is read.
  if (param("do") !== mode) return undefined;
  const opening = openingOf(shell, prefix, subject);
  const usual = USUAL[sectionOf(target) ?? target] ?? [];
  const details = (Object.keys(DETAILS) as Detail[]).filter(
    (name) => usual.includes(name) || opening.entry?.[name],
  );
  const initial = (name: FormField): string =>
    mode === "correct" && name !== "summary" ? [opening.entry?.[name] ?? []].flat().join("\n") : "";
  const field = (name: FormField, label: string, rows = 1): Child =>
    h(
      `label.field-${name}`,
      {},
      h("span.note", {}, label),
      draftField(shell, prefix + name, "textarea", { rows, "aria-label": label }, initial(name)),
    );
  const setBack = (setback: Setback): void =>
    keepDraft(shell, `${prefix}setback`, JSON.stringify(setback));

  const save = async (): Promise<void> => {
    const typed = ["text" as const, "summary" as const, ...details].map((name) => [
      name,
      (draft(shell, prefix + name) ?? initial(name)).trim(),
    ]);
    const write = async (by: string): Promise<Verdict> => {
      const verdict = await send(changeFrom(subject, opening, Object.fromEntries(typed)), by);
      if (!isLive(verdict))
        setBack({ escalation: verdict.escalation, text: reportOf(verdict).text });
      else leave(mode === "add" ? target : (verdict.entry ?? target));
      return verdict;
    };
    await act(shell, {
      waiting: "Waiting for the judge…",
      write: (by) =>
        write(by).then(reportOf, (thrown) => {
          setBack({ text: `Not saved. ${asApiError(thrown).message}` });
          throw thrown;
        }),
    });
  };
  const here = location.hash;
  const leave = (part: string): void => {
    forget(shell, prefix);
    // The person may have moved on while the judge was at work.
    if (location.hash === here) location.replace(hrefOf("document", part));
  };
  const discard = (): void => {
    forget(shell, prefix);
    setParams({ do: undefined });
  };

  const setback: Setback | undefined = JSON.parse(draft(shell, `${prefix}setback`) ?? "null");
  return h(
    "section.card.entry-form",
    { "data-key": prefix, "aria-label": title },
    h("h2.card-title", {}, title),
    field("text", "Text", isTextSection(target) ? 6 : 3),
    details.map((name) => field(name, DETAILS[name])),
    field("summary", "Reason for the change"),
    subject.entry?.version !== opening.entry?.version &&
      h(
        "p.form-note.held",
        { "data-key": "moved" },
        `${target} has changed since you began, as shown below. Saving keeps that change, ` +
          "or is held for your ruling where the two collide.",
      ),
    setback &&
      h(
        `p.form-note.${setback.escalation ? "held" : "bad"}`,
        { "data-key": "setback", role: "alert" },
        message(`${setback.text} Your words are kept. `),
        setback.escalation && caseLink(setback.escalation),
      ),
    h(
      ".form-foot",
      { "data-key": "foot" },
      actButton("Save", save, { class: "save" }),
      h("button", { type: "button", onclick: discard }, "Discard"),
      personField(shell),
    ),
  );
}
