/** Walks a handoff's outline and gives every piece of it a section. What fits nowhere is a note. */
import type { Section } from "../document/sections.ts";
import { type Block, fieldsOf, type Item, itemsOf, labelOf } from "./blocks.ts";
import { dateIn, earlierSessions, isSession } from "./journal.ts";
import { isFinished, isOpen, saysNothing } from "./marks.ts";
import { bodyOf, headOf, isLabel, type Outline, type Topic } from "./outline.ts";
import type { Part } from "./part.ts";
import { type DecisionRecord, idIn, recordOfItem, recordOfTopic, stemOf } from "./records.ts";
import { onlyGroups, type Sense, senseOf } from "./titles.ts";
import type { Meaning } from "./vocabulary.ts";

/** What a topic takes from those above it. */
interface Setting {
  meaning?: Meaning;
  /** The titles that lead here, and those of them that say more than a section's name. */
  trail: string[];
  telling: string[];
  /** It is part of a session that a later one has overtaken. */
  past: boolean;
  /** It is the opening of the file or of a session, where a line such as `Status: green` speaks of the whole work. */
  opening: boolean;
}

/** The sections that hold an entry for each item. The others take a topic whole. */
const ITEMISED = new Set<Meaning | undefined>([
  "decisions",
  "dead_ends",
  "open_questions",
  "next_actions",
  "blockers",
  "completed",
]);
/** What an earlier session says of these no longer holds. */
const PERISHABLE = new Set<Meaning | undefined>([
  "goal",
  "current_state",
  "open_questions",
  "next_actions",
  "blockers",
]);
const isNote = (meaning?: Meaning): boolean => meaning === undefined || meaning === "notes" || meaning === "aside";

export class Placement {
  readonly parts: Part[] = [];
  readonly records: DecisionRecord[] = [];

  constructor(
    private readonly file: string,
    { root, frontMatter }: Outline,
  ) {
    const head = headOf(root);
    const named = head && senseOf(head.title);
    const isLog = /^(?:\w+[-_ ])?(?:decisions?|adrs?)(?:[-_ ]?(?:log|records?))?$/.test(stemOf(file));
    const logged = isLog || (named?.meaning === "decisions" && !/hand-?(?:off|over)/i.test(head?.title ?? ""));
    const top: Setting = { trail: [], telling: [], past: false, opening: true };
    if (frontMatter) this.add("notes", { line: 1, text: frontMatter });
    if (!head || (named?.bare && ITEMISED.has(named.meaning) && !logged)) {
      this.fill(root, top, logged);
    } else {
      // The file's title names no section, and stays with the words under it.
      const children = [...head.children, ...root.children.slice(1)];
      this.fill(
        { ...head, blocks: [...root.blocks, ...head.blocks], children },
        { ...top, trail: [head.title] },
        logged,
      );
    }
  }

  private fill(top: Topic, setting: Setting, isLog: boolean): void {
    const listed = isLog && top.children.length === 0 ? top.blocks.filter(({ items }) => items.length > 0) : [];
    this.placeWhole({ ...top, blocks: top.blocks.filter((block) => !listed.includes(block)), children: [] }, setting);
    const below: Setting = { ...setting, meaning: isLog ? "decisions" : undefined, trail: [], opening: false };
    for (const item of itemsOf(listed)) this.placeItem(item, below);
    this.placeAll(top.children, below);
  }

  private placeAll(topics: readonly Topic[], above: Setting): void {
    const earlier = ITEMISED.has(above.meaning) ? new Set() : earlierSessions(topics);
    for (const topic of topics) this.placeTopic(topic, { ...above, past: above.past || earlier.has(topic) });
  }

  private placeTopic(topic: Topic, above: Setting): void {
    const sense = this.senseUnder(topic, above);
    const setting: Setting = {
      meaning: sense?.meaning ?? above.meaning,
      trail: [...above.trail, topic.title],
      telling: sense?.bare ? above.telling : [...above.telling, topic.title],
      past: above.past,
      opening: !sense && !above.meaning && isSession(topic),
    };
    const isRecord = idIn(topic.title) !== undefined && above.meaning !== "aside" && !isLabel(topic);
    if (isRecord && (above.meaning === "decisions" || !above.meaning)) {
      this.addRecord(recordOfTopic(this.file, topic), above);
    } else if (!ITEMISED.has(setting.meaning) || (setting.past && PERISHABLE.has(setting.meaning))) {
      // A label that names no section is part of the text around it.
      const inline = topic.children.filter((child) => isLabel(child) && !this.leaves(child, setting));
      const own = { ...topic, children: inline };
      if (own.blocks.length + inline.length > 0 || topic.children.length === 0) this.placeWhole(own, setting);
      this.placeAll(
        topic.children.filter((child) => !inline.includes(child)),
        setting,
      );
    } else if (sense || this.isGroup(topic, setting)) {
      this.placeList(topic, setting);
    } else {
      this.placeAsItem(topic, above);
    }
  }

  /** A title that only hints at a section counts where no list has begun. One that names a section always counts. */
  private senseUnder(topic: Topic, { meaning, opening, trail }: Setting): Sense | undefined {
    const sense = senseOf(topic.title);
    if (!sense || meaning === "aside") return undefined;
    if (!sense.exact) {
      const isFree = meaning === undefined || meaning === "current_state" || meaning === "goal";
      const isEntry = isSession(topic) && topic.children.some(({ title }) => senseOf(title)?.exact);
      return isFree && !isEntry && (!isLabel(topic) || opening || trail.length === 0 || meaning) ? sense : undefined;
    }
    // "Decision 2: Use queues" and "Blocker: no key" are items, and "Goal" within a task is that task's.
    const isItem = sense.meaning === meaning && !sense.bare && /[:：—–]\s*\p{L}/u.test(topic.title);
    return isItem || (sense.meaning === "goal" && ITEMISED.has(meaning)) ? undefined : sense;
  }

  /** Whether a topic belongs to another section than the text around it. */
  private leaves(topic: Topic, setting: Setting): boolean {
    const { meaning } = this.senseUnder(topic, setting) ?? {};
    if (isNote(meaning) || meaning === setting.meaning) return meaning === "aside" && !isLabel(topic);
    if (setting.past && PERISHABLE.has(meaning)) return false;
    return ITEMISED.has(meaning) || setting.opening;
  }

  /** Whether a topic within a list holds several items, and is not one itself. */
  private isGroup({ title, blocks, children }: Topic, { meaning }: Setting): boolean {
    const items = blocks.flatMap((block) => block.items);
    if (items.some(({ checked }) => checked !== undefined) && meaning !== "decisions") return true;
    const headings = children.filter((child) => !isLabel(child) && !senseOf(child.title)?.exact);
    const isRecord = children.some((child) => /^(?:decision|status)\W*$/i.test(child.title));
    if (isRecord || (meaning === "decisions" && blocks.some(({ text }) => labelOf(text.replace(/^[-*] /, "")))))
      return false;
    const isDay = dateIn(title) !== undefined && !/\p{L}{4}/u.test(title);
    return headings.length > 0 || ((onlyGroups(title) || isDay) && items.length + children.length > 0);
  }

  private placeList(topic: Topic, setting: Setting): void {
    const { blocks, children, line } = topic;
    if (blocks.length + children.length === 0 && setting.telling.includes(topic.title)) {
      this.placeItem({ line, text: topic.title }, { ...setting, telling: setting.telling.slice(0, -1) });
    }
    const hasItems =
      children.some((child) => !this.leaves(child, setting)) || blocks.some(({ items }) => items.length > 1);
    const prose = new Set(blocks.flatMap((block) => (block.items.length === 0 ? block.line : [])));
    const items = itemsOf(blocks, {
      splitAnnounced: setting.meaning === "next_actions" || setting.meaning === "completed",
    });
    // Under "Start here", the items around one that is labelled as the next actions say where things stand.
    const inner =
      setting.meaning === "next_actions" && items.some((item) => item.nested && this.labelled(item) === "next_actions");
    for (const item of items) {
      const isRemark =
        hasItems && prose.has(item.line) && !item.text.includes("\n- ") && setting.meaning !== "decisions";
      if (this.placeLabelled(item, setting)) continue;
      if (inner) this.add("current_state", { ...item, text: `- ${item.text.replaceAll("\n", "\n  ")}` }, setting);
      else if (isRemark) this.addNote(item, setting);
      else this.placeItem(item, setting);
    }
    // Fields such as "Why:" under a decision that is written as prose belong to it.
    this.placeAll(children, setting);
  }

  private placeAsItem(topic: Topic, above: Setting): void {
    const leaving = topic.children.filter((child) => {
      const { meaning } = this.senseUnder(child, above) ?? {};
      const isField = isLabel(child) && above.meaning !== "completed";
      return !isField && meaning !== above.meaning && (ITEMISED.has(meaning) || meaning === "aside");
    });
    const own = { ...topic, children: topic.children.filter((child) => !leaving.includes(child)) };
    if (above.meaning === "decisions") this.addRecord(recordOfTopic(this.file, own), above);
    else this.placeItem({ line: topic.line, text: `${topic.title}\n${bodyOf(own)}`.trim() }, above);
    this.placeAll(leaving, {
      ...above,
      trail: [...above.trail, topic.title],
      telling: [...above.telling, topic.title],
    });
  }

  private placeItem(item: Item, setting: Setting): void {
    const { meaning } = setting;
    if (saysNothing(item.text) || (setting.past && PERISHABLE.has(meaning))) this.addNote(item, setting);
    else if (meaning === "decisions" && !isOpen(item)) this.addRecord(recordOfItem(this.file, item), setting);
    else if (meaning === "decisions") this.add("open_questions", item, setting);
    else if (meaning === "completed" && isOpen(item)) this.placeItem(item, { ...setting, meaning: "next_actions" });
    else if (PERISHABLE.has(meaning) && isFinished(item)) this.add("completed", item, setting);
    else this.add(meaning as Section, item, setting);
  }

  /** The section that an item's own label names. */
  private labelled({ text }: Item): Meaning | undefined {
    const sense = senseOf(labelOf(text)?.label ?? "");
    return sense?.exact ? sense.meaning : undefined;
  }

  /** Places an item by its label, as in `**Blockers:** no key`, if the label counts here. */
  private placeLabelled(item: Item, setting: Setting): boolean {
    const [meaning, field] = [this.labelled(item), labelOf(item.text)];
    if (!field || !meaning || isNote(meaning) || item.checked !== undefined) return false;
    if (!ITEMISED.has(meaning) && (!setting.opening || setting.past)) return false;
    if (ITEMISED.has(setting.meaning) && meaning === setting.meaning && !item.nested) return false;
    const inner = { ...setting, meaning };
    if (!ITEMISED.has(meaning)) {
      this.add(meaning as Section, meaning === "goal" && field.rest ? { ...item, text: field.rest } : item);
    } else if (item.nested && !labelOf(item.text.split("\n", 1)[0] ?? "")?.rest) {
      const titled = { ...inner, trail: [...inner.trail, field.label], telling: [...inner.telling, field.label] };
      for (const nested of item.nested) this.placeItem(nested, titled);
    } else if (saysNothing(field.rest) || !field.rest) {
      this.addNote(item, setting);
    } else {
      this.placeItem(item, inner);
    }
    return true;
  }

  /** A topic as one text under its titles, less the tasks and labelled lines in it that belong elsewhere. */
  private placeWhole(topic: Topic, setting: Setting): void {
    const { meaning, past, trail } = setting;
    const blocks = topic.blocks.flatMap((block) => this.without(block, setting));
    const body = bodyOf({ ...topic, blocks });
    const isBare = topic.title === "" || (senseOf(topic.title)?.bare === true && setting.telling.length === 0);
    const line = topic.line;
    if (!body && isBare) return;
    if (
      meaning === "notes" &&
      isBare &&
      !past &&
      topic.children.length === 0 &&
      blocks.every(({ kind }) => kind === "list")
    ) {
      if (/^\W*(?:\w+ )?(?:notes|context)\W*$/i.test(topic.title)) {
        for (const item of itemsOf(blocks.filter(({ items }) => items.length > 0))) this.add("notes", item);
        return;
      }
    }
    const isKept = !isNote(meaning) && body && !saysNothing(body) && !(past && PERISHABLE.has(meaning));
    const section = isKept ? (meaning as Section) : "notes";
    const titles = section === "goal" || section === "current_state" ? setting.telling : trail;
    this.add(section, { line, text: [titles.join(" › "), body].filter(Boolean).join("\n") });
  }

  /** What is left of a block once its open tasks and labelled lines are placed. */
  private without(block: Block, setting: Setting): Block[] {
    const { meaning, opening, past } = setting;
    const readsLabels = !past && (opening || meaning === "current_state");
    const readsBoxes = !past && (meaning === undefined || meaning === "current_state");
    const isTask = (item: Item): boolean => {
      if (!readsBoxes || item.checked === undefined) return false;
      this.placeItem(item, { ...setting, meaning: "next_actions" });
      return true;
    };
    const items = block.kind === "prose" ? fieldsOf(block) : block.kind === "list" ? block.items : [];
    const kept = items.filter((item) => !isTask(item) && !(readsLabels && this.placeLabelled(item, setting)));
    if (kept.length === items.length) return [block];
    const written = ({ text, checked }: Item): string =>
      block.kind === "list"
        ? `- ${checked === undefined ? "" : checked ? "[x] " : "[ ] "}${text.replaceAll("\n", "\n  ")}`
        : text;
    return kept.length === 0 ? [] : [{ ...block, items: kept, text: kept.map(written).join("\n") }];
  }

  private addNote({ line, text }: Item, { trail }: Setting): void {
    this.add("notes", { line, text: [trail.join(" › "), text].filter(Boolean).join("\n") });
  }

  private addRecord(record: DecisionRecord, setting: Setting): void {
    record.part.content.refs = this.refsOf(setting);
    this.records.push(record);
    this.parts.push(record.part);
  }

  private add(section: Section, { line, text }: Item, setting?: Setting): void {
    this.parts.push({ file: this.file, line, section, content: { text, refs: setting && this.refsOf(setting) } });
  }

  /** An item keeps the titles above it, if they say more than its section does. */
  private refsOf({ telling }: Setting): string[] | undefined {
    return telling.length > 0 ? [telling.join(" › ")] : undefined;
  }
}
