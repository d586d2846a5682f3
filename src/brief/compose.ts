/** Putting the session brief together, in the most generous form that fits. */

import {
  LISTS,
  type ListSection,
  sectionOf,
  type TextSection,
  titleOf,
} from "../document/sections.ts";
import type { BriefPart } from "../text/brief-part.ts";
import { count } from "../text/text.ts";
import { type BriefForm, entryItems } from "./entry-items.ts";
import type { BriefFacts } from "./facts.ts";
import { BRIEF_BYTES, type BriefBlock, listBlock, size, sum, textBlock } from "./fit.ts";
import { allOf, fillUp, layOut } from "./layout.ts";
import type { BriefEntry } from "./origin.ts";
import {
  HOW_TO_WRITE,
  HOW_TO_WRITE_SHORTLY,
  header,
  notShown,
  recordsPart,
  retiredPart,
  waitingLine,
} from "./text.ts";
import { warningsFirst } from "./warnings.ts";

/** A crowded brief that leaves more than these unused is laid out again. */
const SLACK_BYTES = 400;

/** The sections that get only the room that the others leave, unless they were just imported. */
const SPARE = ["evidence_log", "notes"] as const;

function blocksOf(parts: readonly BriefPart[], weight: number): BriefBlock[] {
  return parts
    .filter(({ lines }) => lines.length > 0)
    .map((part) => listBlock(part, part.weight ?? weight));
}

/** The brief's parts in one form. Their entries are read only when they are laid out. */
function partsOf(facts: BriefFacts, form: BriefForm) {
  const style = { form, isOtherBranch: facts.isOtherBranch };
  const text = (section: TextSection, weight: number): BriefBlock[] => {
    const part = { title: titleOf(section), text: facts[section], more: showCommand(section) };
    const mark = form === "dense" ? ">" : undefined;
    return part.text ? [textBlock({ ...part, mark }, weight)] : [];
  };
  const list = (section: ListSection, weight: number, onlyChallenged = false): BriefBlock[] => {
    const challenged = facts.challenged.filter(({ id }) => sectionOf(id) === section);
    const pinned = [...entryItems(challenged, style)];
    if (onlyChallenged && pinned.length === 0) return [];
    const isWeighed = form === "lean" && section === "notes" && pinned.length === 0;
    const entries = (): Iterable<BriefEntry> =>
      isWeighed ? warningsFirst(facts.foremost(section)) : facts.foremost(section);
    const lines = onlyChallenged ? pinned : entryItems(entries(), style);
    const total = facts.counts[section];
    const part = { title: titleOf(section), lines, total, more: showCommand(section) };
    return total > 0 ? [listBlock(part, weight, pinned)] : [];
  };
  const escalations: BriefPart = {
    title: `Pending escalations: ${count(facts.pending, "waits", "wait")} for a person`,
    lines: facts.waiting.map(waitingLine),
    total: facts.pending,
    more: "handoff-steward escalations",
  };
  const own = facts.team.filter(({ leads }) => leads);
  const others = facts.team.filter(({ leads }) => !leads);
  return {
    text,
    list,
    lead: [...text("goal", 3), ...blocksOf([...facts.handoffs, ...own], 3)],
    waiting: blocksOf([escalations], 3),
    retired: blocksOf(facts.since ? [retiredPart(facts.since)] : [], 4),
    body: [
      ...blocksOf(facts.kept ?? [], 4),
      ...blocksOf(others, 2),
      ...list("decisions", 8),
      ...list("dead_ends", 4),
      ...list("open_questions", 2),
      ...list("completed", facts.freshImport ? 1 : 2),
    ],
    records: () => blocksOf([recordsPart(facts.retiredRecords?.() ?? [], form)], 1),
  };
}

const showCommand = (section: ListSection | TextSection): string =>
  `handoff-steward show ${section}`;

function wholeBody(facts: BriefFacts, form: BriefForm, room: number): string | undefined {
  const { text, list, lead, waiting, retired, body, records } = partsOf(facts, form);
  const live = allOf(
    [
      ...[...lead, ...text("current_state", 4), ...waiting, ...list("blockers", 3), ...retired],
      ...[...list("next_actions", 4), ...body, ...SPARE.flatMap((section) => list(section, 2))],
    ],
    room,
  );
  if (live === undefined) return undefined;
  const left = room - size(live);
  const past = form === "lean" ? fillUp(records(), left) : allOf(records(), left);
  return past === undefined ? undefined : live + past;
}

/** Each part gets a share. Findings and notes wait for what the others leave. */
function crowdedBody(facts: BriefFacts, head: string, foot: string): string {
  const { text, list, lead, waiting, retired, body } = partsOf(facts, "lean");
  const sharesAll = facts.since !== undefined || facts.freshImport;
  const spare = SPARE.filter((section) => !sharesAll && facts.counts[section] > 0);
  const hidden = notShown(facts, spare);
  const room = BRIEF_BYTES - size(head) - size(foot);
  const last = SPARE.flatMap((section) =>
    list(section, facts.freshImport && section === "notes" ? 5 : 2, !sharesAll),
  );
  const [state, blockers] = [text("current_state", 6), list("blockers", 10)];
  const next = list("next_actions", facts.freshImport ? 10 : 4);
  const listed = LISTS.filter((section) => !spare.some((own) => own === section));
  const isLarge = sum(listed.map((section) => facts.counts[section])) > MOST_WHOLE;
  let laid = isLarge
    ? undefined
    : allOf(
        [...lead, ...state, ...waiting, ...blockers, ...retired, ...next, ...body, ...last],
        room - size(hidden),
      );
  if (laid === undefined && !facts.freshImport) {
    const opening = [...lead, ...text("current_state", 4), ...waiting, ...list("blockers", 3)];
    laid = layOut(head, opening, [...retired, ...next, ...body, ...last], hidden + foot);
    if (room - size(laid + hidden) > SLACK_BYTES) laid = undefined;
  }
  // Behind the next actions, a long state can have the room without pushing them out of sight.
  laid ??= layOut(
    head,
    [...lead, ...waiting],
    [...next, ...blockers, ...state, ...retired, ...body, ...last],
    hidden + foot,
  );
  const unlisted = spare.filter((section) => list(section, 2, true).length === 0);
  const blocks = unlisted.flatMap((section) => list(section, 2));
  const filled = fillUp(blocks, room - size(laid + hidden));
  const left = spare.filter((section) => !filled.includes(`\n## ${titleOf(section)}\n`));
  return laid + filled + notShown(facts, left);
}

/** More entries than these never fit whole, or twice as many if they are a file's short lines. */
const MOST_WHOLE = 400;

export function composeBrief(facts: BriefFacts, reader: string): string {
  const head = header(facts, reader);
  // Whoever knows an earlier version has been told how to write.
  const [foot, shortFoot] = facts.since ? ["", ""] : [HOW_TO_WRITE, HOW_TO_WRITE_SHORTLY];
  const attempts: [BriefForm, string][] = [
    ["roomy", foot],
    ["tight", foot],
    ["dense", shortFoot],
    ["lean", foot],
  ];
  const isLarge = sum(Object.values(facts.counts)) > MOST_WHOLE * (facts.freshImport ? 2 : 1);
  for (const [form, footer] of isLarge ? [] : attempts) {
    const body = wholeBody(facts, form, BRIEF_BYTES - size(head) - size(footer));
    if (body !== undefined) return head + body + footer;
  }
  return head + crowdedBody(facts, head, foot) + foot;
}
