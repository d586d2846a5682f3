/**
 * A kept write that nothing shows to be this user's. Release 0.1.0 kept such ones, but a repository
 * can ship them too, so it may add to the log, and never run a command or reach a file.
 */
import type { Door } from "../operations/context.ts";
import type { Operation } from "../operations/operation.ts";
import type { Unsent } from "../store/replica/unsent.ts";
import { refusal, type StewardError } from "../system/errors.ts";

export type OperationNamed = (name: string, door: Door) => Promise<Operation | undefined>;

/** Not offered over HTTP, yet they read only the texts that were kept with them. */
const SELF_CONTAINED = ["submit", "import", "archive", "redact", "config set"];

/** Each of these says where something is sent or saved. Letters only, to match any spelling. */
const OWN_SETTINGS: string[] = ["judge", "model", "handoffdir"];

export function notOwn(why: string): StewardError {
  return refusal(
    "not_own",
    `Nothing shows that you kept this write, and ${why}, so it was not sent.`,
    "Read it with `handoff-steward resend`. If it is yours, type the command again.",
  );
}

/** The operation to run in its name. What HTTP is offered is what needs no command and no path. */
export async function harmlessOperation(
  { operation: name, door, input }: Unsent,
  named: OperationNamed,
): Promise<Operation> {
  const operation = await named(name, SELF_CONTAINED.includes(name) ? door : "http");
  const isAllowed = (key: string): boolean =>
    operation?.published !== undefined ||
    (key in (operation?.input.shape ?? {}) && !operation?.notOverHttp?.includes(key));
  const reaches =
    Object.entries(input).some(([key, value]) => isGiven(value) && !isAllowed(key)) ||
    (name === "config set" &&
      OWN_SETTINGS.includes(`${input.key}`.toLowerCase().replace(/[^a-z]/g, "")));
  if (operation?.access === "write" && !reaches) return operation;
  throw notOwn("it could run a command or reach a file");
}

function isGiven(value: unknown): boolean {
  return Array.isArray(value) ? value.length > 0 : value !== false;
}

/** Stands where files are read from, so that none is read from the disk. */
export class KeptTextsOnly extends Map<string, string> {
  override get(path: string): string {
    const text = super.get(path);
    if (text === undefined) throw notOwn("it names a file whose text was not kept with it");
    return text;
  }
}
