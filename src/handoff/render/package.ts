/** The package as Markdown, in its two layouts. Both say all that the record holds. */
import type { Handoff } from "../record.ts";
import { Parts, paragraphs } from "./parts.ts";
import { code } from "./quoting.ts";

/** A heading and its body. One without a body is left out. */
type Block = [title: string, body: string | undefined];

type Blocks = Record<"progress" | "left" | "settled" | "ownership" | "ending", Block[]>;

/** A saved file's `status` stays `delivered`; `handoff show` gives the present one. */
export function renderPackage(handoff: Handoff, status = "delivered"): string {
  const parts = new Parts(handoff);
  const { words } = parts;
  const opening = paragraphs(
    parts.reconstruction(),
    parts.context(status),
    parts.terms(),
    `${parts.reading(words.thisPackage)} ` +
      `${words.accept(code(`handoff-steward handoff accept ${words.thisFile}`))}`,
    `${words.notAcceptance} ${words.quoted}`,
  );
  const layout = handoff.layout === "ledger" ? ledger : numbered;
  return paragraphs(`# ${words.title} ${handoff.id}`, ...layout(handoff, parts, opening, status));
}

function blocksOf(handoff: Handoff, parts: Parts): Blocks {
  const { words } = parts;
  const { snapshot, decisions, dead_ends } = handoff;
  const ifAny = (items: Handoff["blockers"], section?: string): string | undefined =>
    items.length > 0 ? parts.items(items, section) : undefined;
  const ruled = (rule: string, items: readonly unknown[], list: string): string =>
    paragraphs(items.length > 0 && rule, list);
  return {
    progress: [
      [words.state, parts.quotation(handoff.current_state)],
      [words.journal, ifAny(handoff.journal ?? [])],
      [words.sideEffects, ifAny(handoff.side_effects)],
      [words.evidenceChain, ifAny(handoff.evidence_chain)],
    ],
    left: [
      [words.fixPlan, parts.quotation(handoff.fix_plan)],
      [words.questions, ifAny(handoff.open_questions, "open_questions")],
    ],
    settled: [
      [
        words.decisions,
        ruled(words.decisionsRule, decisions, parts.items(decisions, "decisions", ["basis"])),
      ],
      [words.deadEnds, ruled(words.deadEndsRule, dead_ends, parts.items(dead_ends, "dead_ends"))],
    ],
    ownership: [
      [words.writable, paragraphs(parts.files(snapshot.writable), parts.patch())],
      [
        words.readOnly,
        ruled(words.readOnlyRule, snapshot.read_only, parts.files(snapshot.read_only)),
      ],
      [words.avoid, ruled(words.avoidRule, snapshot.avoid, parts.files(snapshot.avoid))],
    ],
    ending: [
      [words.check, parts.check()],
      [words.mergeBack, parts.quotation(handoff.merge_back)],
    ],
  };
}

function numbered(handoff: Handoff, parts: Parts, opening: string, status: string): string[] {
  const { words } = parts;
  const { progress, left, settled, ownership, ending } = blocksOf(handoff, parts);
  const section = (
    number: number,
    title: string,
    body: string | undefined,
    blocks: Block[] = [],
  ): string =>
    paragraphs(
      `## ${number}. ${title}`,
      body,
      ...blocks
        .filter(([, text]) => text)
        .map(([name, text], index) => `### ${number}.${index + 1} ${name}\n\n${text}`),
    );
  const governance = parts.governance(status);
  return [
    section(1, words.context, opening),
    section(2, words.progress, undefined, [
      [words.completed, parts.completed()],
      [words.unfinished, parts.unfinished()],
      [words.blockers, parts.blockers()],
      ...progress,
      ...left,
    ]),
    section(3, words.settled, undefined, settled),
    section(4, words.snapshot, paragraphs(words.snapshotRule, parts.position()), ownership),
    section(5, words.nextAction, parts.nextAction(), ending),
    ...(governance ? [section(6, words.governance, governance)] : []),
  ];
}

/** Exactly five sections and no heading beneath them, so the rest stands under bold labels. */
function ledger(handoff: Handoff, parts: Parts, opening: string, status: string): string[] {
  const { words } = parts;
  const { progress, left, settled, ownership, ending } = blocksOf(handoff, parts);
  const section = (title: string, body: string, blocks: Block[] = []): string =>
    paragraphs(
      `## ${title}`,
      body,
      ...blocks.map(([name, text]) => text && `**${name}**\n\n${text}`),
    );
  return [
    section(words.context, opening, [
      ...progress,
      ...settled,
      [words.snapshot, paragraphs(words.snapshotRule, parts.position())],
      ...ownership,
      [words.governance, parts.governance(status)],
    ]),
    section(words.completed, parts.completed()),
    section(words.unfinished, parts.unfinished(), left),
    section(words.blockers, parts.blockers()),
    section(words.nextAction, parts.nextAction(), ending),
  ];
}
