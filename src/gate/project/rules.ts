/** The project's standing rules, in AGENTS.md and CLAUDE.md, and the one that a decision breaks. */
import { runtime } from "#runtime";
import { type Content, plain } from "../../document/entry.ts";
import { createLocalJudge } from "../../judge/local/judge.ts";
import { technologyNamed } from "../../language/technologies.ts";
import { oneLine } from "../../text/text.ts";
import type { RuleFile } from "./rule-files.ts";

export interface StandingRule {
  file: string;
  line: number;
  text: string;
}

/** How many of the nearest rules the judge reads for one decision. */
const NEAREST = 4;
/** Up to this probability the judge is too often wrong about two rules of one project. */
const SURE = 0.7;
const ENOUGH_WORDS = 3;
const LONGEST_RULE = 600;

const ITEM = /^\s*(?:[-*+•]|\d+[.)])\s+(?:\[[ xX]\]\s+)?/;
const FENCE = /^\s*(?:```|~~~)/;
/** Headings, tables, rules and imports of other files state no rule of their own. */
const FURNITURE = /^\s*(?:#|\||@\S+\s*$|[-=*_]{3,}\s*$|$)/;
/** A title or a lead-in such as "Never:" turns the list below it around. */
const FORBIDS = /^\W*(?:never|do not|don['’]?ts?|avoid|forbidden|what not to do)(?: do)?\W*$/i;
const DENIES = /^\W*(?:never|no|not|do not|don['’]t|avoid)\b/i;

/** Each list item and each paragraph, outside code and comments. */
export function rulesIn({ file, text }: RuleFile): StandingRule[] {
  const rules: StandingRule[] = [];
  const lines = text.replace(/<!--.*?(?:-->|$)/gs, (gone) => gone.replace(/[^\n]/g, ""));
  let [inCode, forbidding] = [false, false];
  let open: StandingRule | undefined;
  for (const [at, line] of lines.split(/\r\n?|\n/).entries()) {
    if (FENCE.test(line)) inCode = !inCode;
    const isLeadIn = !inCode && line.length < 40 && FORBIDS.test(line);
    if (!inCode && (isLeadIn || /^(?:#|\*\*[^*]+\*\*:?\s*$|\w.*:\s*$)/.test(line)))
      forbidding = isLeadIn;
    if (inCode || isLeadIn || FENCE.test(line) || FURNITURE.test(line)) {
      open = undefined;
    } else if (open && !ITEM.test(line) && !/[.!。]$/.test(open.text)) {
      open.text += ` ${line.trim()}`;
    } else {
      const words = line.replace(ITEM, "").trim();
      const isTurned = forbidding && ITEM.test(line) && !DENIES.test(words);
      open = { file, line: at + 1, text: isTurned ? `Do not ${words}` : words };
      rules.push(open);
    }
  }
  return rules.filter((rule) => rule.text.length <= LONGEST_RULE);
}

const FILLER = new Set(
  `a an the and or but if then of to in on at by for from with as is are be it its we you our this
  that these not no do don never always must should will can may only all any each use uses used
  using when so into than has have`.split(/\s+/),
);

/** Reading a text properly is slow, so rules are first sifted by these cheap marks. */
function marksOf(text: string): Set<string> {
  const marks = new Set<string>();
  for (const word of text.toLowerCase().match(/\p{sc=Han}|[a-z\d]{2,}|\p{L}{2,}/gu) ?? []) {
    if (FILLER.has(word)) continue;
    marks.add(word.replace(/s$/, "").slice(0, 5));
    for (const role of technologyNamed(word)?.roles ?? []) marks.add(`:${role}`);
  }
  return marks;
}

function bare(text: string): string {
  return plain(text).replace(/[.。]$/, "");
}

export class Rulebook {
  private readonly judge = createLocalJudge();
  private readonly byMark = new Map<string, StandingRule[]>();
  private readonly sizes = new Map<StandingRule, number>();
  private readonly stated: Set<string>;

  constructor(files: readonly RuleFile[]) {
    const rules = files.flatMap(rulesIn);
    for (const rule of rules) {
      const marks = marksOf(rule.text);
      this.sizes.set(rule, marks.size);
      for (const mark of marks) {
        if (!this.byMark.get(mark)?.push(rule)) this.byMark.set(mark, [rule]);
      }
    }
    this.stated = new Set(rules.map(({ text }) => bare(text)));
  }

  /** The built-in rules decide, whatever the store's judge: these files stay on the machine. */
  brokenBy(
    { text, key, value, scope, refs }: Content,
    threshold: number,
  ): StandingRule | undefined {
    const nearest = this.nearest(text);
    if (nearest.length === 0) return undefined;
    const { conflicts } = this.judge.weigh({
      goal: "",
      operation: "append",
      statement: { section: "decisions", text, key, value, scope },
      candidates: nearest.map((rule, at) => ({
        id: `${at}`,
        section: "decisions",
        text: rule.text,
      })),
      changedSince: [],
    });
    const broken = nearest.find(
      (_, at) => (conflicts[at]?.probability ?? 0) > Math.max(threshold, SURE),
    );
    // A decision that only repeats a line of the file breaks none of the others.
    return broken && !this.isStated(text, refs) ? broken : undefined;
  }

  /** An imported rule names its file, and has the titles above it around its words. */
  private isStated(text: string, refs: readonly string[] = []): boolean {
    if (this.stated.has(bare(text))) return true;
    if (!refs.some((ref) => /^(?:AGENTS|CLAUDE)\.md$/.test(ref))) return false;
    const words = bare(text);
    return [...this.stated].some((rule) => words.includes(rule.replace(/^do not /, "")));
  }

  /** Those that name a rival technology, or share a good part of the shorter one's words. */
  private nearest(text: string): StandingRule[] {
    const marks = marksOf(text.slice(0, 2000));
    const shared = new Map<StandingRule, number>();
    for (const mark of marks) {
      const worth = mark.startsWith(":") ? ENOUGH_WORDS : 1;
      for (const rule of this.byMark.get(mark) ?? [])
        shared.set(rule, (shared.get(rule) ?? 0) + worth);
    }
    const needed = (rule: StandingRule): number =>
      Math.min(ENOUGH_WORDS, Math.min(marks.size, this.sizes.get(rule) ?? 0) / ENOUGH_WORDS);
    return [...shared]
      .filter(([rule, words]) => words >= needed(rule))
      .sort((one, other) => other[1] - one[1])
      .slice(0, NEAREST)
      .map(([rule]) => rule);
  }
}

export function describeRule({ file, line, text }: StandingRule): string {
  return `${file}:${line} ("${oneLine(text, 160)}")`;
}

/** Changes when the rule's words do, but not when it moves to another line. */
export function ruleFacts({ text }: StandingRule): string {
  return runtime.sha256(plain(text)).slice(0, 16);
}
