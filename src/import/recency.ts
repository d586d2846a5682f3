/** Which of a journal's sessions each part belongs to, counted from the latest. */
import { dateIn, isSession, sessionNumber } from "./journal.ts";
import type { SourcePart } from "./part.ts";
import type { Topic } from "./topic.ts";

interface SessionSpan {
  line: number;
  end: number;
  date: number;
  number: number;
}

function spansIn({ children }: Topic, last: number, above = 0): SessionSpan[] {
  return children.flatMap((topic, at) => {
    const { line, title } = topic;
    const end = children[at + 1]?.line ?? last;
    if (!isSession(topic)) return spansIn(topic, end, above);
    const date = dateIn(title) ?? above;
    const inner = spansIn(topic, end, date);
    return inner.length > 0 ? inner : { line, end, date, number: sessionNumber(title) };
  });
}

/**
 * Agents add to one journal at both ends, so each run of a day's sessions takes its direction from
 * the days beside it. Where those disagree it was appended to, and a lone day is newest first.
 */
function latestFirst(spans: readonly SessionSpan[]): SessionSpan[] {
  const runs: SessionSpan[][] = [];
  for (const span of spans) {
    if (runs.at(-1)?.[0]?.date === span.date) runs.at(-1)?.push(span);
    else runs.push([span]);
  }
  const [falling, rising]: [SessionSpan[][], SessionSpan[][]] = [[], []];
  for (const [at, run] of runs.entries()) {
    const [before, own = 0, after] = [at - 1, at, at + 1].map((one) => runs[one]?.[0]?.date);
    const falls = (before ?? own) >= own && own >= (after ?? own);
    (falls ? falling : rising).push(run);
  }
  return [...falling.flat(), ...rising.flat().reverse()].sort(
    (one, other) => (one.date && other.date && other.date - one.date) || other.number - one.number,
  );
}

export function markSessions(root: Topic, parts: readonly SourcePart[]): void {
  const spans = spansIn(root, Infinity);
  if (spans.length < 2) return;
  const ages = new Map(latestFirst(spans).map((span, age) => [span, age]));
  let at = 0;
  // Both lists are in the file's order.
  for (const part of parts) {
    const line = part.line ?? 0;
    while ((spans[at]?.end ?? Infinity) <= line) at++;
    const span = spans[at];
    if (span && span.line < line) part.sessionAge = ages.get(span);
  }
}
