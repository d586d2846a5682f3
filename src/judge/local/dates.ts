/** Dates, weekdays and times of day, however they are written. */
import type { Word } from "../../language/words.ts";

export interface Quantity {
  /** Only quantities of one dimension are compared. */
  dimension: string;
  /** One amount, or the parts of a date or a version, of which any may be unsaid. */
  parts: readonly (number | undefined)[];
}

/** A quantity, and how many words it takes. */
export type Measured = [Quantity, number];

const MONTHS =
  "january february march april may june july august september october november december".split(
    " ",
  );
const WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split(" ");
const CHINESE_DATE = /(?:(\d{4}) ?年 ?)?(?<!\d)(\d\d?) ?月(?: ?(\d\d?) ?[日号])?/g;

/** Rewrites 2026 年 3 月 5 日 in the form that `dateAt` reads. */
export function withPlainDates(text: string): string {
  if (!text.includes("月")) return text;
  return text.replace(CHINESE_DATE, (whole, year = "", month, day = "") => {
    const name = MONTHS[month - 1];
    return name ? ` ${name.charAt(0).toUpperCase()}${name.slice(1)} ${day} ${year} ` : whole;
  });
}

export function dateAt(words: readonly Word[], at: number): Measured | undefined {
  const { plain, kind } = words[at] as Word;
  const weekday = plain.includes("day") ? WEEKDAYS.indexOf(plain.replace(/s$/, "")) : -1;
  if (weekday >= 0) return [{ dimension: "weekday", parts: [weekday] }, 1];
  const iso = kind === "number" && /^(\d{4})[-/](\d+)[-/](\d+)$/.exec(plain);
  if (iso) return [{ dimension: "date", parts: iso.slice(1).map(Number) }, 1];
  return (kind === "number" ? clockAt(words, at) : undefined) ?? spelledDateAt(words, at);
}

function clockAt(words: readonly Word[], at: number): Measured | undefined {
  const [, hour, minute, glued] =
    /^(\d\d?)(?::(\d\d)(?::\d\d)?)?(am|pm)?$/.exec(words[at]?.plain ?? "") ?? [];
  const next = /^(?:am|pm|oclock)$/.exec(words[at + 1]?.plain ?? "")?.[0];
  if (!hour || !(minute || glued || next)) return undefined;
  const half = [glued, next, words[at - 1]?.plain].find((word) => word === "am" || word === "pm");
  const hours = half ? (Number(hour) % 12) + (half === "pm" ? 12 : 0) : Number(hour);
  return [{ dimension: "clock", parts: [hours, Number(minute ?? 0)] }, next ? 2 : 1];
}

/** "March 3", "3 March", "the first of March", each with a year or not, and "March" alone. */
function spelledDateAt(words: readonly Word[], at: number): Measured | undefined {
  let day = dayOf(words[at]);
  let next = day === undefined ? at : at + (words[at + 1]?.plain === "of" ? 2 : 1);
  const name = words[next++];
  const month =
    name?.named && name.plain.length > 2
      ? MONTHS.findIndex((full) => isMonth(name.plain, full)) + 1
      : 0;
  if (month === 0) return undefined;
  if (day === undefined && dayOf(words[next]) !== undefined) day = dayOf(words[next++]);
  const yearAt = words[next]?.plain === "," ? next + 1 : next;
  const year = /^(?:19|20)\d\d$/.test(words[yearAt]?.plain ?? "")
    ? Number(words[yearAt]?.plain)
    : undefined;
  return [{ dimension: "date", parts: [year, month, day] }, (year ? yearAt + 1 : next) - at];
}

function isMonth(word: string, month: string): boolean {
  return word === month || (word.length <= 4 && month.startsWith(word));
}

function dayOf(word: Word | undefined): number | undefined {
  if (word?.plain === "first") return 1;
  return word?.kind === "number" && /^\d\d?(?:st|nd|rd|th)?$/.test(word.plain)
    ? Number.parseInt(word.plain, 10)
    : undefined;
}
