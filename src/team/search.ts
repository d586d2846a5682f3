/** The tasks, journal entries and messages that a search should weigh. */
import { eventAt } from "../store/log.ts";
import { likeliest, type Searchable } from "../store/search.ts";
import { parseStored, type Sql } from "../store/sql.ts";
import { numberOf } from "../text/ids.ts";
import type { StoredTask } from "./tasks/fold.ts";

export const TEAM_SECTIONS = ["tasks", "journal", "messages"] as const;
export type TeamSection = (typeof TEAM_SECTIONS)[number];

const SOURCES: Record<TeamSection, { letter: string; rows: string }> = {
  tasks: { letter: "T", rows: "SELECT number, json AS body, json AS found FROM tasks" },
  journal: {
    letter: "J",
    rows: "SELECT number, payload AS body, seq AS found FROM journal JOIN events ON seq = added",
  },
  messages: {
    letter: "M",
    rows: "SELECT number, payload AS body, seq AS found FROM messages JOIN events ON seq = sent",
  },
};

/** Those that have one of the ids, and those whose words hold some of the terms. */
export function teamCandidates(
  sql: Sql,
  section: TeamSection,
  terms: readonly string[],
  ids: readonly string[],
): Searchable[] {
  const { letter, rows } = SOURCES[section];
  const numbers = ids.filter((id) => id.startsWith(`${letter}-`)).map(numberOf);
  const named = `SELECT found FROM (${rows}) WHERE number IN (SELECT value FROM json_each(?))`;
  const found = [...sql.column(named, JSON.stringify(numbers)), ...likeliest(sql, rows, terms)];
  return found.map((one) => {
    if (typeof one === "string") return ofTask(parseStored<StoredTask>(one));
    const { id, text, author } = eventAt<"journal_added" | "message_sent">(sql, Number(one));
    return { id, text, author_ref: author, details: [] };
  });
}

function ofTask(task: StoredTask): Searchable {
  const { description, result, phase, last_attempt, verdict, refs, evidence, files = [] } = task;
  const remarks = [last_attempt?.text, verdict?.text];
  const details = [
    description,
    result,
    phase,
    remarks,
    refs,
    evidence,
    files.map(({ path }) => path),
  ];
  return {
    id: task.id,
    text: task.title,
    author_ref: task.created_by,
    details: details.flat().filter((detail) => detail !== undefined),
  };
}
