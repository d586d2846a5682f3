/** The command line's commands: the catalog's, and those that start a door or describe the CLI. */
import { allOperations, GROUPS, operationsOf } from "../catalog/commands.ts";
import type { Commands, Operation } from "../operations/operation.ts";

const doors: Commands[string] = () => import("./doors.ts");
const completions: Commands[string] = async () => {
  const { completionsCommand } = await import("./completions.ts");
  return { operations: [completionsCommand(allCliOperations)] };
};

/** In the groups and the order that help shows. */
export const CLI_GROUPS: Readonly<Record<string, Commands>> = {
  ...GROUPS,
  Agents: { ...GROUPS.Agents, mcp: doors, hook: doors, serve: doors, completions },
};

export const CLI_COMMANDS: Commands = Object.assign(
  Object.create(null),
  ...Object.values(CLI_GROUPS),
);

/** The operations that begin with this word: at least those that go on with `second`. */
export function cliOperationsOf(word: string, second?: string): Promise<Operation[]> {
  return operationsOf(word, "cli", CLI_COMMANDS, second);
}

export function allCliOperations(): Promise<Operation[]> {
  return allOperations("cli", CLI_COMMANDS);
}
