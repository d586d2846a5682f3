import { newsText } from "../../text/news.ts";
import { lines, type Style } from "../../text/style.ts";
import { visible } from "../../text/text.ts";
import type { ConflictSummary, Verdict } from "../verdict.ts";

export function conflictLines(conflicts: readonly ConflictSummary[], style: Style): string[] {
  return conflicts.flatMap(({ id, text, author_ref, probability, why }) => [
    `  ${style.bold(id)}  ${style.line(text)}`,
    style.dim(
      `       by ${style.line(author_ref)}; ${style.line(why)} (${Math.round(probability * 100)}%)`,
    ),
  ]);
}

export function verdictText(
  { action, message, conflicts, check, warnings, news, more_news: more = 0 }: Verdict,
  style: Style,
): string {
  const paint = action === "escalate" ? style.warn : action === "reject" ? style.bad : style.good;
  return lines(
    paint(visible(message)),
    conflictLines(conflicts, style),
    check.map(({ id, text }) => `  ${style.bold(id)}  ${style.line(text)}`),
    warnings.map((warning) => style.warn(`Warning: ${visible(warning)}`)),
    news && newsText({ news, more }),
  );
}
