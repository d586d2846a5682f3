import * as z from "zod/mini";
import { settleEditsFor } from "../../gate/open.ts";
import { defineOperation } from "../../operations/operation.ts";
import * as field from "../../text/fields.ts";
import { lines } from "../../text/style.ts";
import type { UndoneImport } from "./undo.ts";

const LISTS = ["removed", "restored", "withdrawn", "cancelled"] as const;

export const undoImport = defineOperation({
  name: "undo-import",
  summary: "Take back all that an import did, and leave others' work alone",
  details: "What others have changed, claimed or ruled on since stays, and is named.",
  examples: ["undo-import 3fa9c1-12", "undo-import"],
  input: z.object({ id: z.optional(field.label("The import; by default the store's latest")) }),
  positionals: ["id"],
  access: "write",
  doors: ["cli", "library"],
  async run({ id }, context): Promise<UndoneImport> {
    const store = context.store();
    await settleEditsFor(context, store);
    const { takeImportBack } = await import("./undo.ts");
    return store.write(context.author, (tx) => takeImportBack(tx, id));
  },
  text: (result, style) =>
    lines(
      result.already_undone
        ? `The import ${result.import} is already undone.`
        : `The import ${result.import} is undone in version ${result.version}.`,
      LISTS.filter((name) => result[name].length > 0).map(
        (name) => `  ${result[name].length} ${name}: ${style.line(result[name].join(", "), 200)}`,
      ),
      result.left.map(({ id, why }) => style.warn(`Left as it is: ${id}, as ${style.line(why)}.`)),
    ),
});

export const operations = [undoImport];
