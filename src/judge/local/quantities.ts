/**
 * Telling a number that measures ("30 s", "port 80", "Python 3.12") from one that names ("worker
 * 3", "#512").
 */
import type { Word } from "../../language/words.ts";
import { dateAt, type Measured, type Quantity } from "./dates.ts";
import units from "./lexicons/units.json" with { type: "json" };
import { anyOf } from "./vocabulary.ts";

/** The dimension of a number that names a thing. */
export const LABEL = "label";

const UNITS = new Map<string, { dimension: string; size: number }>();
for (const [dimension, sizes] of Object.entries(units)) {
  for (const [names, size] of Object.entries(sizes))
    for (const name of names.split(" ")) UNITS.set(name, { dimension, size });
}
const SMALL = "zero one two three four five six seven eight nine ten eleven twelve".split(" ");
const SPELLED = new Map<string, number>([
  ...SMALL.map((name, amount): [string, number] => [name, amount]),
  ...Object.entries({
    fourteen: 14,
    fifteen: 15,
    sixteen: 16,
    twenty: 20,
    thirty: 30,
    forty: 40,
    fifty: 50,
  }),
  ...Object.entries({ sixty: 60, eighty: 80, ninety: 90, hundred: 100, thousand: 1000, twice: 2 }),
]);
const SCALES = new Map(
  Object.entries({ k: 1e3, thousand: 1e3, million: 1e6, billion: 1e9, 千: 1e3, 万: 1e4, 亿: 1e8 }),
);
const PERIODS = new Map(
  Object.entries({
    hourly: "h",
    daily: "d",
    nightly: "d",
    weekly: "w",
    monthly: "mo",
    quarterly: "quarter",
    yearly: "y",
    annually: "y",
  }),
);
const ORDINALS = ["first", "second", "third", "fourth", "fifth"];

const isOneOf = anyOf("a every per /");
const isVersioned = anyOf(
  "version ios android macos windows chrome safari firefox jdk sdk tls cuda xcode kernel net",
);
const takesValue = anyOf(
  "port size limit minimum default timeout expire threshold seed retry concurrent replica " +
    "factor rate depth width height " +
    "weight temperature priority budget quorum interval return response status code use " +
    "require learning_rate pin cost",
);
const isOftenNumbered = anyOf(
  "nth worker agent writer step sprint chapter issue shard node item entry task round wave",
);
const takesCount = anyOf(
  "allocate reserve spawn start send store retain fetch create train sample deploy accept render",
);
const isMeasureWord = anyOf("item times");

export function quantityAt(words: readonly Word[], at: number): Measured | undefined {
  if (!mayOpenQuantity(words[at] as Word, words[at + 1])) return undefined;
  return dateAt(words, at) ?? labelAt(words, at) ?? periodAt(words, at) ?? numberAt(words, at);
}

/** Most words fail this one look, which spares them the four above. */
function mayOpenQuantity(word: Word, next: Word | undefined): boolean {
  const { kind, plain, named } = word;
  if (
    kind === "number" ||
    named ||
    SPELLED.has(plain) ||
    PERIODS.has(plain) ||
    ORDINALS.includes(plain)
  )
    return true;
  return isOneOf(word) ? unitOf(next?.plain) !== undefined : /^v\d|days?$|^half$/.test(plain);
}

function unitOf(name: string | undefined): { dimension: string; size: number } | undefined {
  return name
    ? (UNITS.get(name) ?? (name.length > 2 ? UNITS.get(name.replace(/s$/, "")) : undefined))
    : undefined;
}

/** "#512", "2.x", "the second", "plan B", and "v2" unless it is given as a value. */
function labelAt(words: readonly Word[], at: number): Measured | undefined {
  const [before, { plain, text, kind }] = [words[at - 1], words[at] as Word];
  const label = (...parts: number[]): Measured => [{ dimension: LABEL, parts }, 1];
  if (ORDINALS.includes(plain) && before?.plain !== "per")
    return label(ORDINALS.indexOf(plain) + 1);
  if (text.length === 1 && text >= "A" && text <= "F" && before?.kind === "content")
    return label(text.charCodeAt(0));
  if (kind !== "number" && !plain.startsWith("v")) return undefined;
  if (/^\d+$/.test(plain) && isNumbered(before, words[at - 2]) && !unitOf(words[at + 1]?.plain))
    return label(Number(plain));
  const digits = /^(?:#(\d+)|(\d+)(?:st|nd|rd|th|\.x)|v(\d+(?:\.\d+)*))$/.exec(plain)?.slice(1);
  const parts = digits?.find(Boolean)?.split(".").map(Number);
  if (!parts) return undefined;
  const isValue =
    digits?.[2] &&
    before &&
    (before.kind === "technology" || /^(?:to|is|at|use)$/.test(before.term));
  return isValue ? [{ dimension: "version", parts }, 1] : label(...parts);
}

/** The "Rule" of "Rule 3 applies": a noun that opens its sentence, or is commonly numbered. */
function isNumbered(noun: Word | undefined, before: Word | undefined): boolean {
  if (!noun || takesValue(noun) || isVersioned(noun)) return false;
  const opens =
    noun.kind === "content" && (!before || before.kind === "mark") && noun.text < "\u3000";
  return isOftenNumbered(noun) || (opens && !takesCount(noun));
}

/** "daily",  "every hour", "half an hour". */
function periodAt(words: readonly Word[], at: number): Measured | undefined {
  const half = words[at]?.plain === "half" ? periodAt(words, at + 1) : undefined;
  if (half) return [{ dimension: "time", parts: [(half[0].parts[0] as number) / 2] }, half[1] + 1];
  const single = PERIODS.get(words[at]?.plain ?? "");
  const unit = unitOf(single ?? (isOneOf(words[at]) ? words[at + 1]?.plain : undefined));
  return unit?.dimension === "time"
    ? [{ dimension: "time", parts: [unit.size] }, single ? 1 : 2]
    : undefined;
}

function numberAt(words: readonly Word[], at: number): Measured | undefined {
  const [before, word] = [words[at - 1], words[at] as Word];
  const written =
    word.kind === "number" ? /^([\d,.]+(?:e-?\d+)?)(\D*)$/.exec(word.plain) : undefined;
  const spelled =
    word.plain === "one" && !isCounted(words, at + 1, true) ? undefined : SPELLED.get(word.plain);
  if (!written && spelled === undefined) return undefined;
  const [, digits = `${spelled}`, suffix = ""] = written ?? [];
  const scaleWord = SCALES.get(words[at + 1]?.plain ?? "");
  const amount = Number(digits.replaceAll(",", "")) * (SCALES.get(suffix) ?? scaleWord ?? 1);
  const next = at + (scaleWord ? 2 : 1);
  const glued = unitOf(suffix === "m" && word.text.endsWith("m") ? "min" : suffix);
  const unit =
    glued ??
    unitOf(words[next]?.plain) ??
    ("$€£¥".includes(before?.plain ?? " ") ? unitOf("usd") : undefined);
  if (unit && !Number.isNaN(amount)) {
    const length = next - at + (!glued && unitOf(words[next]?.plain) ? 1 : 0);
    return [{ dimension: unit.dimension, parts: [amount * unit.size] }, length];
  }
  if (suffix && !SCALES.has(suffix)) return undefined;
  const parts = digits.split(".").map(Number);
  const counted = isCounted(words, next, false);
  if (
    Number.isNaN(amount) ||
    (!counted && (before?.kind === "technology" || isVersioned(before)))
  ) {
    return [{ dimension: "version", parts }, 1];
  }
  const followsNoun =
    before && before.kind !== "function" && before.kind !== "mark" && !takesValue(before);
  if (followsNoun && !counted && written && (!suffix || before.plain === "step")) {
    return [
      {
        dimension:
          parts.length > 1 && parts[0] !== 0 ? "version" : parts.length > 1 ? "number" : LABEL,
        parts: parts[0] === 0 ? [amount] : parts,
      },
      1,
    ];
  }
  return [
    { dimension: "number", parts: [amount] },
    next - at + (isMeasureWord(words[next]) ? 1 : 0),
  ];
}

/** Whether a plural or a measure word follows, as it does a count. */
function isCounted(words: readonly Word[], at: number, singular: boolean): boolean {
  const word = words[at];
  if (!word || word.kind === "function" || word.kind === "mark" || word.kind === "number")
    return false;
  if (singular || word.text > "\u3000" || /[^su]s$/.test(word.plain)) return true;
  const next = words[at + 1];
  return next !== undefined && next.kind !== "function" && /[^su]s$/.test(next.plain);
}

/** Whether two quantities can be compared. A bare number may be a version, or a share. */
export function areComparable(one: Quantity, other: Quantity): boolean {
  const kindOf = ({ dimension }: Quantity): string =>
    dimension === "version" ? "number" : dimension;
  return kindOf(one) === kindOf(other);
}

/**
 * Whether they can be the same: 1 h and 3600 s, 1 MB and 1000 KB, March 3 and 2026-03-03, Python 3
 * and 3.12.
 */
export function agree(one: Quantity, other: Quantity, slack = 0): boolean {
  if (!areComparable(one, other)) return false;
  if (one.dimension !== other.dimension)
    return (
      `${one.parts.join(".")}.`.startsWith(`${other.parts.join(".")}.`) ||
      `${other.parts.join(".")}.`.startsWith(`${one.parts.join(".")}.`)
    );
  const leeway = Math.max(
    slack,
    one.dimension === "bytes" ? 0.075 : one.dimension === "time" ? 0.02 : 1e-9,
  );
  return one.parts.every((ours, at) => {
    const theirs = other.parts[at];
    return (
      ours === undefined ||
      theirs === undefined ||
      Math.abs(ours - theirs) <= leeway * Math.max(ours, theirs)
    );
  });
}
