/** The error for an id that is not an entry's, naming the commands that do take it. */
import { badInput } from "../system/errors.ts";
import { unknownId } from "./queries.ts";

const OTHERS: Readonly<Record<string, readonly [kind: string, ...commands: string[]]>> = {
  T: ["a task", "task done ID", "task update ID", "task cancel ID --reason TEXT"],
  H: ["a handoff", "handoff close ID", "handoff show ID"],
  E: ["an escalation", "escalations ID", "withdraw ID"],
};

export function notAnEntry(id: string): Error {
  const [kind, ...commands] = OTHERS[/^([A-Z])-\d+$/.exec(id)?.[1] ?? ""] ?? [];
  if (!kind) return unknownId(id);
  const named = commands.map((command) => `handoff-steward ${command.replace("ID", id)}`);
  return badInput(
    "unknown_id",
    `${id} names ${kind}, not an entry.`,
    `Use: ${named.join(", or ")}`,
  );
}
