/** What a proposal would do to the document as it stands now. */
import {
  type Content,
  contentOf,
  type Entry,
  fingerprint,
  plain,
  sameContent,
  sameWords,
} from "../document/entry.ts";
import { mergeContent, withLists } from "../document/merge.ts";
import {
  entryAt,
  entryWithFingerprint,
  liveEntry,
  requireEntry,
  revisionsOf,
} from "../document/queries.ts";
import { isTextSection } from "../document/sections.ts";
import type { Statement } from "../judge/judge.ts";
import type { Sql } from "../store/sql.ts";
import type { Recorded } from "./fold/proposals.ts";

export interface Plan {
  proposal: Recorded;
  /** The content that would go live, or that would go. */
  content: Content;
  /** The live entry that it changes. */
  target?: Entry;
  /** What the judge is asked about, and its fingerprint. */
  statement: Statement;
  print: string;
  /** The target says all this already, so at most some evidence joins it. */
  duplicate: boolean;
  /** The target changed since the base, and code merged the two. */
  merged: boolean;
  /** Why the change cannot be merged. */
  collision?: string;
}

type Draft = Pick<Plan, "content"> &
  Partial<Pick<Plan, "target" | "duplicate" | "merged" | "collision">>;

const BLANK: Content = { text: "" };

const PLANNERS = { append: planAppend, update: planUpdate, remove: planRemoval, done: planRemoval };

export function planChange(sql: Sql, proposal: Recorded): Plan {
  const { section, operation } = proposal;
  const addsLines = operation === "append" && isTextSection(section);
  const draft = addsLines ? planLines(sql, proposal) : PLANNERS[operation](sql, proposal);
  const { text, key, value, scope } = addsLines ? contentOf(proposal.content) : draft.content;
  const statement = { section, text, key, value, scope };
  return {
    proposal,
    duplicate: false,
    merged: false,
    ...draft,
    statement,
    print: fingerprint(section, statement),
  };
}

/** Whether the plan would make the document say something that it does not say yet. */
export function addsWords({ proposal, content, target, duplicate }: Plan): boolean {
  if (duplicate || proposal.historical || leaves(proposal)) return false;
  return !target || !sameWords(target, content);
}

/** Whether the proposal takes its target out of the live document. */
export function leaves({ operation }: Pick<Recorded, "operation">): boolean {
  return operation === "remove" || operation === "done";
}

function planAppend(sql: Sql, proposal: Recorded): Draft {
  const content = withLists(contentOf(proposal.content), {});
  const twin = proposal.historical
    ? undefined
    : entryWithFingerprint(sql, fingerprint(proposal.section, content));
  return twin ? { content: withLists(twin, content), target: twin, duplicate: true } : { content };
}

/** An append to a text section adds lines at its end. */
function planLines(sql: Sql, { section, content: { text = "" } }: Recorded): Draft {
  const target = liveEntry(sql, section);
  if (!target) return { content: { text } };
  const asLines = (whole: string): string => `\n${whole.split("\n").map(plain).join("\n")}\n`;
  const duplicate = asLines(target.text).includes(asLines(text));
  return {
    target,
    duplicate,
    content: { text: duplicate ? target.text : `${target.text}\n${text}` },
  };
}

/**
 * The target as the proposal's author read it. An entry newer than the base was read in its first
 * state at best.
 */
function baseOf(sql: Sql, { target = "", base_version }: Recorded): Content {
  const read = entryAt(sql, target, base_version);
  if (isTextSection(target)) return read?.status === "active" ? read : BLANK;
  return read ?? revisionsOf(sql, target)[0] ?? BLANK;
}

function planUpdate(sql: Sql, proposal: Recorded): Draft {
  const base = baseOf(sql, proposal);
  const target = liveEntry(sql, proposal.target ?? "");
  if (!target && !isTextSection(proposal.section)) {
    return {
      content: mergeContent(base, base, proposal.content).content,
      collision: describeGone(sql, proposal),
    };
  }
  const current = target ?? BLANK;
  const { content, collisions } = mergeContent(base, current, proposal.content);
  if (collisions.length > 0) {
    const what = `The ${collisions.join(" and ")} of ${proposal.target}`;
    return {
      content,
      target,
      collision: `${what} changed in the same place since version ${proposal.base_version}.`,
    };
  }
  return {
    content,
    target,
    duplicate: sameContent(current, content),
    merged: !sameContent(base, current),
  };
}

function planRemoval(sql: Sql, proposal: Recorded): Draft {
  const base = baseOf(sql, proposal);
  const target = liveEntry(sql, proposal.target ?? "");
  if (!target && isTextSection(proposal.section)) return { content: BLANK, duplicate: true };
  if (!target) return { content: contentOf(base), collision: describeGone(sql, proposal) };
  const content = withLists(target, proposal.content);
  if (sameContent(base, target)) return { content, target };
  return {
    content,
    target,
    collision: `${target.id} changed since version ${proposal.base_version}.`,
  };
}

function describeGone(sql: Sql, { target = "" }: Recorded): string {
  const { status, superseded_by, version } = requireEntry(sql, target);
  const fate = status === "superseded" && superseded_by ? `replaced by ${superseded_by}` : status;
  return `${target} was ${fate} in version ${version}.`;
}
