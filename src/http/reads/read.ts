import type * as z from "zod/mini";
import type { Context } from "../../operations/context.ts";
import type { Operation } from "../../operations/operation.ts";
import type { Sql } from "../../store/sql.ts";

/**
 * What one part of the page shows, from one state of the store, and no more of it than fits a
 * screen or two. These are the page's own, and no part of the API.
 */
export function pageRead<Input, Result>(
  name: string,
  input: z.ZodMiniObject & z.ZodMiniType<Input>,
  read: (sql: Sql, input: Input, context: Context) => Result,
): Operation<Input, Result> {
  return {
    name,
    summary: name,
    examples: [],
    input,
    access: "read",
    run: (given, context) => context.store().read((sql) => read(sql, given, context)),
    text: () => "",
  };
}
