import { stem } from "porter2";
import type { ConflictAnswer, InstantJudge, Statement } from "../judge.ts";

const JUDGED: readonly string[] = ["decisions", "dead_ends", "evidence_log", "next_actions"];
const NEGATION = /\b(?:not|never|no|cannot)\b|n't\b/i;
const FILLER = /^(?:the|a|an|is|are|do|does|use|uses|for|in|on|we|not|never|no|cannot|doesn|don|t|with|to)$/;
const DATABASES = ["postgresql", "mongodb", "mysql", "sqlite", "dynamodb"].map(stem);

function wordsOf(text: string): string[] {
  const words = text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  return words.filter((word) => !FILLER.test(word)).map(stem);
}

function compare(one: Statement, other: Statement): ConflictAnswer {
  const [ours, theirs] = [wordsOf(one.text), wordsOf(other.text)];
  const onlyOurs = ours.filter((word) => !theirs.includes(word));
  const onlyTheirs = theirs.filter((word) => !ours.includes(word));
  if (onlyOurs.length === ours.length) return { probability: 0 };
  if (NEGATION.test(one.text) !== NEGATION.test(other.text)) {
    return onlyOurs.length + onlyTheirs.length === 0
      ? { probability: 0.9, why: "one denies what the other says" }
      : { probability: 0 };
  }
  const [our, their] = [onlyOurs, onlyTheirs].map((words) => words.find((word) => DATABASES.includes(word)));
  const sameSubject = Math.min(onlyOurs.length, onlyTheirs.length) === 1;
  return our && their && sameSubject ? { probability: 0.85, why: `${our} against ${their}` } : { probability: 0 };
}

export function createLocalJudge(): InstantJudge {
  return {
    name: "local",
    instant: true,
    weigh: ({ statement, candidates }) => ({
      conflicts: Object.fromEntries(
        candidates.map((candidate) => [
          candidate.id,
          JUDGED.includes(statement.section) ? compare(statement, candidate) : { probability: 0 },
        ]),
      ),
    }),
  };
}
