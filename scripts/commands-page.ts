/**
 * `npm run docs` writes docs/commands.md from the operations, so that the page and `--help` cannot
 * disagree.
 */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { CLI_GROUPS, cliOperationsOf } from "../src/cli/commands.ts";
import { explainFlag, spell, usageOf } from "../src/cli/help.ts";
import { flagsOf } from "../src/operations/flags.ts";
import type { Operation } from "../src/operations/operation.ts";
import { lines } from "../src/text/style.ts";

export const PAGE: string = join(import.meta.dirname, "..", "docs", "commands.md");

const OPENING = `# Commands

Written by \`npm run docs\` from what \`--help\` prints, which also gives examples.
[Using the gateway](gateway.md) explains the flags that go with every command, the output and the exit codes.
`;

function describe(operation: Operation): string {
  const flags = flagsOf(operation).map((flag) => `- \`${spell(flag)}\`: ${explainFlag(flag)}`);
  return lines(
    `### \`${usageOf(operation).replace("handoff-steward ", "")}\`\n`,
    `${operation.summary}.`,
    operation.details,
    flags.length > 0 && ["", ...flags],
    "",
  );
}

export async function commandsPage(): Promise<string> {
  const parts = [OPENING];
  for (const [group, commands] of Object.entries(CLI_GROUPS)) {
    const operations = await Promise.all(
      Object.keys(commands).map((word) => cliOperationsOf(word)),
    );
    parts.push(`## ${group}\n`, ...operations.flat().map(describe));
  }
  return parts.join("\n");
}

if (import.meta.main) writeFileSync(PAGE, await commandsPage());
