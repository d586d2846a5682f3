import * as z from "zod/mini";
import { HOOKS } from "../agents/hosts/host.ts";
import { defineOperation } from "../operations/operation.ts";
import { badInput } from "../system/errors.ts";
import * as field from "../text/fields.ts";

/**
 * Hosts reach src/hooks/run.ts directly. This serves the help, and a command line that
 * begins with a flag.
 */
export const hook = defineOperation({
  name: "hook",
  summary: "Answer a coding agent's hook, whose payload comes on standard input",
  details: `guard denies a direct write into a store, with exit 2. session-start prints the brief. file-changed reconciles.
A fault exits 0, so that it never blocks an edit. install-hooks wires all three.`,
  examples: ["hook guard --agent claude < payload.json", "hook session-start"],
  input: z.object({
    event: field.oneOf(HOOKS, "The hook"),
    agent: z.optional(field.label("The host, where the payload does not tell")),
  }),
  positionals: ["event"],
  access: "write",
  doors: ["cli"],
  document: true,
  async run({ event, agent }, { env, root }) {
    const { readPayload } = await import("./run.ts");
    const { answer } = await import("./answer.ts");
    const { output, denial } = await answer(
      { hook: event, agent, root, input: readPayload() },
      env,
    );
    if (denial) throw badInput("denied", denial, "The file was not touched.");
    return output || undefined;
  },
  text: (output) => output ?? "",
});

export const operations = [hook];
