import type { BriefPart } from "../document/brief.ts";
import type { Sql } from "../store/sql.ts";

export function handoffParts(_sql: Sql, _reader: string, _now: Date): BriefPart[] {
  return [];
}
