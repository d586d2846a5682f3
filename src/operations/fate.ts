/** Which writes still make sense once the remote is back. */
import type { Fate, Unsent } from "../store/replica/unsent.ts";

/** Each has a request id, so the log itself sees to it that it lands once. None reads the disk. */
const QUEUED = [
  ...["add", "update", "replace", "remove", "done", "submit"],
  ...["journal add", "inbox send", "task add"],
];

/** Claims, rulings, and what acts on whatever is there at that moment. */
const MOMENTARY = [
  ...["task claim", "handoff accept", "inbox read"],
  ...["resolve", "reopen", "rollback", "withdraw", "task gate"],
  ...["reconcile", "recheck", "review", "use"],
];

export function fateOf({
  operation,
  input,
  files,
}: Pick<Unsent, "operation" | "input" | "files">): Fate {
  const isRuling =
    input.by !== undefined ||
    (operation === "submit" && files.some(([, text]) => /"resolves"\s*:\s*"/.test(text)));
  const isFiltered = operation === "remove" && (input.author ?? input.branch) !== undefined;
  if (isRuling || isFiltered || MOMENTARY.includes(operation)) return "dropped";
  return QUEUED.includes(operation) ? "queued" : "kept";
}
