/** The page's Undo for a change to the document. Like its reads, it is no part of the API. */
import * as z from "zod/mini";
import { gateFor } from "../gate/open.ts";
import { undoVersion } from "../gate/rulings/undo-version.ts";
import { defineOperation } from "../operations/operation.ts";
import * as field from "../text/fields.ts";

export const undo = defineOperation({
  name: "undo",
  summary: "Undo one version, unless what it changed has changed again",
  examples: [],
  input: z.object({
    id: field.id("An entry that the version changed"),
    version: field.whole("The version", 1),
    by: field.label("The person who undoes it"),
  }),
  access: "write",
  async run(input, context): Promise<{ message: string }> {
    const { store } = await gateFor(context);
    const request = { ...input, via: context.via };
    return { message: await store.write(input.by, (tx) => undoVersion(tx, request)) };
  },
  text: ({ message }) => message,
});
