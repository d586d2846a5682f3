/** Journals repeat their sections for each session. Only the latest session says what is next. */

import { matchTitle } from "./titles.ts";
import { isLabel, type Topic } from "./topic.ts";

const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");
const MONTH = `(${MONTHS.join("|")})[a-z]*\\.?`;
const NUMERIC = /(\d{4})[-/.年]\s?(\d\d?)[-/.月]\s?(\d\d?)(?:日?[ T]+(\d\d?):(\d\d))?/;
const SPELT = new RegExp(
  `(?:(\\d\\d?) ${MONTH}|\\b${MONTH} (\\d\\d?)(?:st|nd|rd|th)?),? (\\d{4})`,
  "i",
);
const SESSION = /(?:session|сессия|sesión|セッション|会话|세션)\s*#?(\d{1,4})(?![\d/.-]\d)/i;
const CURRENT = /current|latest|this session|today|\bnow\b|当前|最新|現在/i;
const ARCHIVE = new RegExp(
  "^[^\\p{L}]*(?:(?:previous|earlier|prior|older|past|archived) (?:sessions?|" +
    "handoffs?|entries|state|status|next steps)|archive\\b|历史记录|過去の)",
  "iu",
);

/** The date in a title, as a number that sorts. */
export function dateIn(title: string): number | undefined {
  const sortable = (...fields: (string | number | undefined)[]): number =>
    fields.reduce<number>((total, field) => total * 100 + Number(field ?? 0), 0);
  const numeric = NUMERIC.exec(title);
  if (numeric) return sortable(...numeric.slice(1));
  const [, dayFirst, monthSecond, monthFirst, daySecond, year] = SPELT.exec(title) ?? [];
  const month = MONTHS.indexOf((monthFirst ?? monthSecond ?? "").toLowerCase()) + 1;
  return year ? sortable(year, month, dayFirst ?? daySecond, 0, 0) : undefined;
}

interface Session {
  topic: Topic;
  date: number;
  number: number;
}

export const sessionNumber = (title: string): number => Number(SESSION.exec(title)?.[1] ?? 0);

export function namesSession(title: string): boolean {
  return dateIn(title) !== undefined || SESSION.test(title);
}

export function isSession(topic: Topic): boolean {
  return !isLabel(topic) && namesSession(topic.title);
}

/** Those of these siblings that a later one has overtaken. */
export function earlierSessions(siblings: readonly Topic[]): Set<Topic> {
  const sessions = siblings.filter(isSession).map(
    (topic): Session => ({
      topic,
      date: dateIn(topic.title) ?? 0,
      number: sessionNumber(topic.title),
    }),
  );
  // Dated sections, such as two of "Next steps", each form a series of their own.
  const named = ({ topic }: Session): string | undefined =>
    topic.children.some(({ title }) => matchTitle(title)?.exact)
      ? undefined
      : matchTitle(topic.title)?.meaning;
  const earlier = [...Map.groupBy(sessions, named).values()].flatMap((series) => {
    const latest = latestOf(series);
    return series.flatMap(({ topic }) => (topic === latest ? [] : topic));
  });
  return new Set([
    ...earlier,
    ...undated(siblings),
    ...siblings.filter(({ title }) => ARCHIVE.test(title)),
  ]);
}

/** Whether a topic has the sections of a whole session: what was done, and what is next. */
function isWhole({ children }: Topic): boolean {
  const meanings = children.map(({ title }) => matchTitle(title)?.meaning);
  return meanings.includes("completed") && meanings.includes("next_actions");
}

/** In a dated journal, an undated session is an earlier one unless its title says it is current. */
function undated(siblings: readonly Topic[]): Topic[] {
  const isDated = (topic: Topic): boolean => isSession(topic) && isWhole(topic);
  const dated = siblings.filter((topic) => isDated(topic) || topic.children.some(isDated));
  const others = siblings.filter((topic) => isWhole(topic) && !isSession(topic));
  if (dated.length === 0) return [];
  return others.some(({ title }) => CURRENT.test(title)) ? dated : others;
}

/** Between sessions of one day, the file's order (newest first or last) decides. */
function latestOf(series: readonly Session[]): Topic | undefined {
  const compare = (one: Session, other: Session): number =>
    (one.date && other.date && one.date - other.date) || one.number - other.number;
  const [first, last] = [series[0], series.at(-1)];
  const newestFirst = first && last && compare(first, last) < 0 ? series.toReversed() : series;
  return newestFirst.reduce((best, session) => (compare(session, best) > 0 ? session : best)).topic;
}
