/** Walks a handoff's outline and gives every piece of it a section. What fits nowhere is a note. */
import { basename } from "node:path";
import type { Section } from "../document/sections.ts";
import {
  asBullet,
  type Block,
  fieldsOf,
  isFinished,
  isOpen,
  itemsOf,
  labelOf,
  saysNothing,
  type TextItem,
} from "./blocks.ts";
import { isAnswered } from "./divide.ts";
import { inContext, isOneProblem } from "./in-context.ts";
import { earlierSessions, isSession } from "./journal.ts";
import type { SourcePart } from "./part.ts";
import {
  type DecisionRecord,
  idIn,
  isRationale,
  recordOfItem,
  recordOfTopic,
  stemOf,
} from "./records.ts";
import { isRuleFile } from "./rule-words.ts";
import {
  belongsElsewhere,
  goesStale,
  isGroup,
  isItemised,
  isNote,
  matchInScope,
  type TopicScope,
  under,
} from "./scope.ts";
import { takeRules } from "./standing.ts";
import { matchTitle } from "./titles.ts";
import { bodyOf, headOf, isLabel, type Outline, type Topic } from "./topic.ts";
import type { TitleMeaning } from "./vocabulary.ts";

const LOG_FILE = /^(?:\w+[-_ ])?(?:decisions?|adrs?)(?:[-_ ]?(?:log|records?))?$/;
const PROJECT_BRIEF = /^project[-_]?brief$/;
const NOTES = /^\W*(?:\w+ )?(?:notes|context)\W*$/i;

const titled = (titles: readonly string[], text: string): string =>
  `${titles.join(" › ")}\n${text}`.trim();

/** The section that an item's own label names. */
function labelled({ text }: TextItem): TitleMeaning | undefined {
  const match = matchTitle(labelOf(text)?.label ?? "");
  return match?.exact ? match.meaning : undefined;
}

export class Placement {
  readonly parts: SourcePart[] = [];
  readonly records: DecisionRecord[] = [];
  private readonly seen = new Set<string>();

  constructor(
    private readonly file: string,
    { root, frontMatter }: Outline,
  ) {
    const head = headOf(root);
    const named = head && matchTitle(head.title);
    const isTitledLog =
      named?.meaning === "decisions" && !/hand-?(?:off|over)/i.test(head?.title ?? "");
    const isLog = isTitledLog || LOG_FILE.test(stemOf(file));
    // The file's title names no section, and stays with the words under it.
    const hasTitle =
      head && (isLog || !named?.bare || isNote(named.meaning) || head.children.length > 0);
    const top = hasTitle
      ? {
          ...head,
          blocks: [...root.blocks, ...head.blocks],
          children: [...head.children, ...root.children.slice(1)],
        }
      : root;
    const standing = isRuleFile(file);
    const start: TopicScope = {
      trail: [],
      qualifiers: [],
      past: false,
      opening: !standing,
      standing,
    };
    const below: TopicScope = {
      ...start,
      meaning: isLog ? "decisions" : undefined,
      opening: false,
    };
    const isListed = isLog && top.children.length === 0;
    const { listed = [], opening = [] } = Object.groupBy(top.blocks, ({ items }) =>
      isListed && items.length > 0 ? "listed" : "opening",
    );
    if (frontMatter) this.add("notes", { line: 1, text: frontMatter }, start);
    this.placeWhole(
      { ...top, blocks: opening, children: [] },
      { ...start, trail: hasTitle ? [top.title] : [] },
    );
    for (const item of itemsOf(listed)) this.placeItem(item, below);
    this.placeAll(top.children, below);
    if (PROJECT_BRIEF.test(stemOf(file))) this.findGoal();
  }

  /** A memory bank's project brief opens with the goal, under whatever title. */
  private findGoal(): void {
    if (this.parts.some(({ section }) => section === "goal")) return;
    const first = this.parts.find(
      ({ section, content }) => section === "notes" && /\n\p{L}/u.test(content.text),
    );
    if (first) first.section = "goal";
  }

  private placeAll(topics: readonly Topic[], above: TopicScope): void {
    const earlier = isItemised(above.meaning) ? new Set() : earlierSessions(topics);
    for (const topic of topics)
      this.placeTopic(topic, { ...above, past: above.past || earlier.has(topic) });
  }

  private placeTopic(topic: Topic, above: TopicScope): void {
    const match = matchInScope(topic, above);
    const opens =
      isSession(topic) || (above.trail.length === 0 && /hand-?(?:off|over)/i.test(topic.title));
    const scope = {
      ...under(above, topic.title, match),
      opening: opens && !match && !above.meaning,
    };
    const { meaning, past } = scope;
    if (idIn(topic.title) && !isLabel(topic) && (above.meaning ?? "decisions") === "decisions") {
      this.addRecord(recordOfTopic(this.file, topic), above);
    } else if (!isItemised(meaning) || (past && (goesStale(meaning) || meaning === "completed"))) {
      // A label that names no section is part of the text around it.
      const { inline = [], apart = [] } = Object.groupBy(topic.children, (child) =>
        isLabel(child) && !belongsElsewhere(child, scope) ? "inline" : "apart",
      );
      if (topic.blocks.length + inline.length > 0 || apart.length === 0) {
        this.placeWhole({ ...topic, children: inline }, scope);
      }
      this.placeAll(apart, scope);
    } else if ((meaning === "blockers" || meaning === "dead_ends") && isOneProblem(topic)) {
      this.placeAsItem(topic, { ...above, meaning });
    } else if (match ? match.exact || !isOneItem(topic) : isGroup(topic, scope)) {
      this.placeList(topic, scope);
    } else {
      this.placeAsItem(topic, { ...above, meaning });
    }
  }

  private placeList(topic: Topic, scope: TopicScope): void {
    const { meaning, qualifiers } = scope;
    // A "Why:" belongs to what stands before it.
    const { rationale = [], children = [] } = Object.groupBy(topic.children, (child) =>
      topic.blocks.length > 0 && isLabel(child) && isRationale(child.title)
        ? "rationale"
        : "children",
    );
    const reasons = rationale.map((child): Block => {
      return {
        kind: "verbatim",
        line: child.line,
        text: bodyOf({ blocks: [], children: [child] }),
        items: [],
      };
    });
    const items = itemsOf([...topic.blocks, ...reasons], {
      introduced: meaning === "next_actions" || meaning === "completed",
    });
    if (items.length + children.length === 0 && qualifiers.length > 0) {
      this.addNote({ line: topic.line, text: "" }, scope);
    }
    const hasItems =
      children.some((child) => !belongsElsewhere(child, scope)) ||
      items.filter(({ prose }) => !prose).length > 1;
    // Under "Start here", the items around one that is labelled as the next actions say where
    // things stand.
    const isState =
      meaning === "next_actions" && items.some((item) => item.nested && labelled(item) === meaning);
    for (const item of items) {
      if (this.placeLabelled(item, scope)) continue;
      const isRemark =
        item.prose && hasItems && (meaning !== "decisions" || !item.text.startsWith("**"));
      if ((isState || isRemark) && this.placedAsRule(item, scope)) continue;
      if (isState) this.add("current_state", { ...item, text: asBullet(item) }, scope);
      else if (isRemark) this.addNote(item, scope);
      else this.placeItem(item, scope);
    }
    this.placeAll(children, scope);
  }

  private placeAsItem(topic: Topic, above: TopicScope): void {
    const { own = [], apart = [] } = Object.groupBy(topic.children, (child) => {
      const isField = isLabel(child) && above.meaning !== "completed";
      return !isField && belongsElsewhere(child, { ...above, past: false, opening: false })
        ? "apart"
        : "own";
    });
    const whole = { ...topic, children: own };
    if (above.meaning === "decisions") this.addRecord(recordOfTopic(this.file, whole), above);
    else this.placeItem({ line: topic.line, text: titled([topic.title], bodyOf(whole)) }, above);
    this.placeAll(apart, under(above, topic.title));
  }

  private placeItem(item: TextItem, scope: TopicScope): void {
    const { meaning } = scope;
    if (saysNothing(item.text) || (scope.past && goesStale(meaning))) this.addNote(item, scope);
    else if (meaning === "decisions" && item.checked === false)
      this.addItem("open_questions", item, scope);
    else if (meaning === "decisions") this.addRecord(recordOfItem(this.file, item), scope);
    else if (meaning === "completed" && isOpen(item))
      this.placeItem(item, { ...scope, meaning: "next_actions" });
    else if (goesStale(meaning) && isFinished(item)) this.addItem("completed", item, scope);
    else this.addItem(meaning as Section, item, scope);
  }

  /** Places an item by its label, as in `**Blockers:** no key`, if the label counts here. */
  private placeLabelled(item: TextItem, scope: TopicScope): boolean {
    const [meaning, field] = [labelled(item), labelOf(item.text)];
    if (!field || isNote(meaning) || item.checked !== undefined) return false;
    if (scope.meaning === "decisions" && isAnswered(item.text)) return false;
    if (isItemised(meaning) ? meaning === scope.meaning && !item.nested : !scope.opening)
      return false;
    if (!isItemised(meaning)) {
      this.add(
        meaning as Section,
        meaning === "goal" && field.rest ? { ...item, text: field.rest } : item,
        scope,
      );
    } else if (item.nested && !labelOf(item.text.split("\n", 1)[0] ?? "")?.rest) {
      for (const nested of item.nested)
        this.placeItem(nested, under(scope, field.label, matchTitle(field.label)));
    } else if (saysNothing(field.rest) || !field.rest) {
      this.addNote(item, scope);
    } else {
      this.placeItem(item, { ...scope, meaning });
    }
    return true;
  }

  /** Adds a topic as one text, less the tasks and labelled lines in it that belong elsewhere. */
  private placeWhole(topic: Topic, scope: TopicScope): void {
    const { meaning, past, trail, qualifiers } = scope;
    const unplaced = topic.blocks.flatMap((block) => this.without(block, scope));
    const before = this.parts.length;
    const blocks = this.placeRules(unplaced, scope);
    const children = topic.children.flatMap((child) => {
      const rest = this.placeRules(child.blocks, under(scope, child.title));
      const isSpent = rest.length + child.children.length === 0 && child.blocks.length > 0;
      return isSpent ? [] : { ...child, blocks: rest };
    });
    const body = bodyOf({ blocks, children });
    // The rules have taken the titles with them.
    if (!body && this.parts.length > before) return;
    const isBare = trail.length === 0 || (meaning !== undefined && qualifiers.length === 0);
    if (!body && isBare) return;
    const isList = topic.children.length === 0 && blocks.every(({ kind }) => kind === "list");
    if (isBare && isList && NOTES.test(topic.title)) {
      for (const item of blocks.flatMap(({ items }) => items)) {
        this.add(
          "notes",
          item.checked === undefined ? item : { ...item, text: asBullet(item) },
          scope,
        );
      }
      return;
    }
    const holds = !isNote(meaning) && body && !saysNothing(body) && !(past && goesStale(meaning));
    const section = holds ? (meaning as Section) : "notes";
    const titles = section === "notes" || section === "evidence_log" ? trail : qualifiers;
    this.add(section, { line: topic.line, text: titled(titles, body) }, scope);
  }

  /** Adds the standing rules among these blocks as decisions, and returns what is left. */
  private placeRules(blocks: Block[], scope: TopicScope): Block[] {
    const { meaning = "notes", past } = scope;
    if (past || (meaning !== "notes" && meaning !== "current_state")) return blocks;
    const { rules, rest } = takeRules(blocks, scope);
    for (const rule of rules)
      this.add("decisions", rule, scope, [basename(this.file)]).isRule = true;
    return rest;
  }

  private placedAsRule(item: TextItem, scope: TopicScope): boolean {
    const block: Block = item.prose
      ? { ...item, kind: "prose", items: [] }
      : { ...item, kind: "list", items: [item] };
    const meaning = item.prose ? "notes" : "current_state";
    return this.placeRules([block], { ...scope, meaning }).length === 0;
  }

  /** What is left of a block once its tasks and labelled lines are placed. */
  private without(block: Block, scope: TopicScope): Block[] {
    const { meaning, opening, past } = scope;
    const readsLabels = !past && (opening || meaning === "current_state");
    const readsBoxes =
      !past && !scope.standing && (meaning === undefined || meaning === "current_state");
    const isPlaced = (item: TextItem): boolean => {
      if (item.checked === undefined) return readsLabels && this.placeLabelled(item, scope);
      if (readsBoxes) this.placeItem(item, { ...scope, meaning: "next_actions" });
      return readsBoxes;
    };
    const items =
      block.kind === "prose" ? fieldsOf(block) : block.kind === "list" ? block.items : [];
    const kept = items.filter((item) => !isPlaced(item));
    if (kept.length === items.length) return [block];
    const text = kept
      .map((item) => (block.kind === "list" ? asBullet(item) : item.text))
      .join("\n");
    return kept.length === 0 ? [] : [{ ...block, items: kept, text }];
  }

  private addNote({ line, text }: TextItem, scope: TopicScope): void {
    this.add("notes", { line, text: titled(scope.trail, text) }, scope);
  }

  private addRecord(record: DecisionRecord, { trail, qualifiers }: TopicScope): void {
    Object.assign(record.part, {
      under: trail,
      content: { ...record.part.content, refs: refsOf(qualifiers) },
    });
    this.records.push(record);
    this.parts.push(record.part);
  }

  private addItem(section: Section, item: TextItem, scope: TopicScope): void {
    const shown = section === "completed" ? item : inContext(item, scope.qualifiers);
    this.add(section, shown, scope, refsOf(scope.qualifiers));
  }

  private add(
    section: Section,
    { line, text, bare }: TextItem,
    { trail }: TopicScope,
    refs?: string[],
  ): SourcePart {
    const part: SourcePart = {
      file: this.file,
      line,
      under: trail,
      section,
      content: { text, refs },
    };
    // The same words under two titles are two parts.
    if (bare && !this.seen.has(bare)) part.knownAs = bare;
    if (bare) this.seen.add(bare);
    this.parts.push(part);
    return part;
  }
}

/** An item keeps the titles above it, if they say more than its section does. */
function refsOf(qualifiers: readonly string[]): string[] | undefined {
  return qualifiers.length > 0 ? [qualifiers.join(" › ")] : undefined;
}

/**
 * Under a title such as "Phase 4: split the parser (next step)", with no list of its own, stands a
 * single item.
 */
function isOneItem({ blocks, children }: Topic): boolean {
  return (
    blocks.length > 0 && blocks.every(({ items }) => items.length === 0) && children.every(isLabel)
  );
}
