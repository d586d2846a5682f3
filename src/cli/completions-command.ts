import * as z from "zod/mini";
import { allOperations } from "../catalog/commands.ts";
import { defineOperation, type Operation } from "../operations/operation.ts";
import * as field from "../text/fields.ts";
import { completionScript, SHELLS } from "./completions.ts";

export const completions = defineOperation({
  name: "completions",
  summary: "Print the completions for a shell",
  details:
    'In bash or zsh, add eval "$(handoff-steward completions bash)" to your profile, with the name of your shell.',
  examples: ["completions fish > ~/.config/fish/completions/handoff-steward.fish"],
  input: z.object({ shell: field.oneOf(SHELLS, "The shell") }),
  positionals: ["shell"],
  access: "read",
  doors: ["cli"],
  document: true,
  run: async ({ shell }): Promise<{ script: string }> => ({
    script: completionScript(shell, await allOperations("cli")),
  }),
  text: ({ script }) => script,
});

export const operations: readonly Operation[] = [completions];
