/** Walks a handoff's outline and gives every piece of it a section. What fits nowhere is a note. */
import type { Section } from "../document/sections.ts";
import { asBullet, type Block, fieldsOf, type Item, itemsOf, labelOf } from "./blocks.ts";
import { isGrounds } from "./divide.ts";
import { earlierSessions, isSession } from "./journal.ts";
import { isFinished, isOpen, saysNothing } from "./marks.ts";
import type { Part } from "./part.ts";
import { type DecisionRecord, idIn, recordOfItem, recordOfTopic, stemOf } from "./records.ts";
import {
  isGroup,
  isItemised,
  isNote,
  isPerishable,
  leaves,
  type Setting,
  senseUnder,
  under,
} from "./setting.ts";
import { senseOf } from "./titles.ts";
import { bodyOf, headOf, isLabel, type Outline, type Topic } from "./topic.ts";
import type { Meaning } from "./vocabulary.ts";

const LOG_FILE = /^(?:\w+[-_ ])?(?:decisions?|adrs?)(?:[-_ ]?(?:log|records?))?$/;
const NOTES = /^\W*(?:\w+ )?(?:notes|context)\W*$/i;

const titled = (titles: readonly string[], text: string): string =>
  `${titles.join(" › ")}\n${text}`.trim();

/** The section that an item's own label names. */
function labelled({ text }: Item): Meaning | undefined {
  const sense = senseOf(labelOf(text)?.label ?? "");
  return sense?.exact ? sense.meaning : undefined;
}

export class Placement {
  readonly parts: Part[] = [];
  readonly records: DecisionRecord[] = [];

  constructor(
    private readonly file: string,
    { root, frontMatter }: Outline,
  ) {
    const head = headOf(root);
    const named = head && senseOf(head.title);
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
    const start: Setting = { trail: [], telling: [], past: false, opening: true };
    const below: Setting = { ...start, meaning: isLog ? "decisions" : undefined, opening: false };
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
  }

  private placeAll(topics: readonly Topic[], above: Setting): void {
    const earlier = isItemised(above.meaning) ? new Set() : earlierSessions(topics);
    for (const topic of topics)
      this.placeTopic(topic, { ...above, past: above.past || earlier.has(topic) });
  }

  private placeTopic(topic: Topic, above: Setting): void {
    const sense = senseUnder(topic, above);
    const opens =
      isSession(topic) || (above.trail.length === 0 && /hand-?(?:off|over)/i.test(topic.title));
    const setting = {
      ...under(above, topic.title, sense),
      opening: opens && !sense && !above.meaning,
    };
    const { meaning, past } = setting;
    if (idIn(topic.title) && !isLabel(topic) && (above.meaning ?? "decisions") === "decisions") {
      this.addRecord(recordOfTopic(this.file, topic), above);
    } else if (
      !isItemised(meaning) ||
      (past && (isPerishable(meaning) || meaning === "completed"))
    ) {
      // A label that names no section is part of the text around it.
      const { inline = [], apart = [] } = Object.groupBy(topic.children, (child) =>
        isLabel(child) && !leaves(child, setting) ? "inline" : "apart",
      );
      if (topic.blocks.length + inline.length > 0 || apart.length === 0) {
        this.placeWhole({ ...topic, children: inline }, setting);
      }
      this.placeAll(apart, setting);
    } else if (sense ? sense.exact || !isOneItem(topic) : isGroup(topic, setting)) {
      this.placeList(topic, setting);
    } else {
      this.placeAsItem(topic, { ...above, meaning });
    }
  }

  private placeList(topic: Topic, setting: Setting): void {
    const { meaning, telling } = setting;
    // A "Why:" belongs to what stands before it.
    const { grounds = [], children = [] } = Object.groupBy(topic.children, (child) =>
      topic.blocks.length > 0 && isLabel(child) && isGrounds(child.title) ? "grounds" : "children",
    );
    const reasons = grounds.map((child): Block => {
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
    if (items.length + children.length === 0 && telling.length > 0) {
      this.addNote({ line: topic.line, text: "" }, setting);
    }
    const hasItems =
      children.some((child) => !leaves(child, setting)) ||
      items.filter(({ prose }) => !prose).length > 1;
    // Under "Start here", the items around one that is labelled as the next actions say where
    // things stand.
    const isState =
      meaning === "next_actions" && items.some((item) => item.nested && labelled(item) === meaning);
    for (const item of items) {
      if (this.placeLabelled(item, setting)) continue;
      const isRemark =
        item.prose && hasItems && (meaning !== "decisions" || !item.text.startsWith("**"));
      if (isState) this.add("current_state", { ...item, text: asBullet(item) }, setting);
      else if (isRemark) this.addNote(item, setting);
      else this.placeItem(item, setting);
    }
    this.placeAll(children, setting);
  }

  private placeAsItem(topic: Topic, above: Setting): void {
    const { own = [], apart = [] } = Object.groupBy(topic.children, (child) => {
      const isField = isLabel(child) && above.meaning !== "completed";
      return !isField && leaves(child, { ...above, past: false, opening: false }) ? "apart" : "own";
    });
    const whole = { ...topic, children: own };
    if (above.meaning === "decisions") this.addRecord(recordOfTopic(this.file, whole), above);
    else this.placeItem({ line: topic.line, text: titled([topic.title], bodyOf(whole)) }, above);
    this.placeAll(apart, under(above, topic.title));
  }

  private placeItem(item: Item, setting: Setting): void {
    const { meaning } = setting;
    if (saysNothing(item.text) || (setting.past && isPerishable(meaning)))
      this.addNote(item, setting);
    else if (meaning === "decisions" && item.checked === false)
      this.addItem("open_questions", item, setting);
    else if (meaning === "decisions") this.addRecord(recordOfItem(this.file, item), setting);
    else if (meaning === "completed" && isOpen(item))
      this.placeItem(item, { ...setting, meaning: "next_actions" });
    else if (isPerishable(meaning) && isFinished(item)) this.addItem("completed", item, setting);
    else this.addItem(meaning as Section, item, setting);
  }

  /** Places an item by its label, as in `**Blockers:** no key`, if the label counts here. */
  private placeLabelled(item: Item, setting: Setting): boolean {
    const [meaning, field] = [labelled(item), labelOf(item.text)];
    if (!field || isNote(meaning) || item.checked !== undefined) return false;
    if (isItemised(meaning) ? meaning === setting.meaning && !item.nested : !setting.opening)
      return false;
    if (!isItemised(meaning)) {
      this.add(
        meaning as Section,
        meaning === "goal" && field.rest ? { ...item, text: field.rest } : item,
        setting,
      );
    } else if (item.nested && !labelOf(item.text.split("\n", 1)[0] ?? "")?.rest) {
      for (const nested of item.nested)
        this.placeItem(nested, under(setting, field.label, senseOf(field.label)));
    } else if (saysNothing(field.rest) || !field.rest) {
      this.addNote(item, setting);
    } else {
      this.placeItem(item, { ...setting, meaning });
    }
    return true;
  }

  /**
   * A topic as one text under its titles, less the tasks and labelled lines in it that belong
   * elsewhere.
   */
  private placeWhole(topic: Topic, setting: Setting): void {
    const { meaning, past, trail, telling } = setting;
    const blocks = topic.blocks.flatMap((block) => this.without(block, setting));
    const body = bodyOf({ ...topic, blocks });
    const isBare = trail.length === 0 || (meaning !== undefined && telling.length === 0);
    if (!body && isBare) return;
    const isList = topic.children.length === 0 && blocks.every(({ kind }) => kind === "list");
    if (isBare && isList && NOTES.test(topic.title)) {
      for (const item of blocks.flatMap(({ items }) => items)) {
        this.add(
          "notes",
          item.checked === undefined ? item : { ...item, text: asBullet(item) },
          setting,
        );
      }
      return;
    }
    const holds =
      !isNote(meaning) && body && !saysNothing(body) && !(past && isPerishable(meaning));
    const section = holds ? (meaning as Section) : "notes";
    const titles = section === "notes" || section === "evidence_log" ? trail : telling;
    this.add(section, { line: topic.line, text: titled(titles, body) }, setting);
  }

  /** What is left of a block once its tasks and labelled lines are placed. */
  private without(block: Block, setting: Setting): Block[] {
    const { meaning, opening, past } = setting;
    const readsLabels = !past && (opening || meaning === "current_state");
    const readsBoxes = !past && (meaning === undefined || meaning === "current_state");
    const isPlaced = (item: Item): boolean => {
      if (item.checked === undefined) return readsLabels && this.placeLabelled(item, setting);
      if (readsBoxes) this.placeItem(item, { ...setting, meaning: "next_actions" });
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

  private addNote({ line, text }: Item, setting: Setting): void {
    this.add("notes", { line, text: titled(setting.trail, text) }, setting);
  }

  private addRecord(record: DecisionRecord, { trail, telling }: Setting): void {
    Object.assign(record.part, {
      under: trail,
      content: { ...record.part.content, refs: refsOf(telling) },
    });
    this.records.push(record);
    this.parts.push(record.part);
  }

  private addItem(section: Section, item: Item, setting: Setting): void {
    this.add(section, item, setting, refsOf(setting.telling));
  }

  private add(section: Section, { line, text }: Item, { trail }: Setting, refs?: string[]): void {
    this.parts.push({ file: this.file, line, under: trail, section, content: { text, refs } });
  }
}

/** An item keeps the titles above it, if they say more than its section does. */
function refsOf(telling: readonly string[]): string[] | undefined {
  return telling.length > 0 ? [telling.join(" › ")] : undefined;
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
