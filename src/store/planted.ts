/** What a stranger can put into a database so that it runs there, and that we never create. */
import { oneLine } from "../text/text.ts";
import type { Sql } from "./sql.ts";

/** Only what has pages of its own is a plain table or an index. */
const PLANTED = `SELECT type, name FROM main.sqlite_schema
  WHERE (type NOT IN ('table', 'index') OR coalesce(rootpage, 0) < 1 OR name GLOB '*[^a-z0-9_]*')`;

/** Names a trigger, a view or an odd table. With `name`, only one that stands in for that table. */
export function findPlanted(sql: Sql, name?: string): string | undefined {
  type Row = { type: string; name: string };
  const found = name
    ? sql.get<Row>(`${PLANTED} AND lower(name) = ?`, name)
    : sql.get<Row>(`${PLANTED} AND type <> 'index'`);
  return found && `a ${oneLine(found.type, 20)} that is not ours, "${oneLine(found.name, 60)}"`;
}
