/** What is recorded of a piece of evidence once it has been tried. */
import * as z from "zod/mini";

/** How long a command or a URL may take, unless the caller says otherwise. */
export const DEFAULT_TIMEOUT_SECONDS = 120;

export const proofSchema = z.object({
  /** `other` is stored evidence that is no file, URL or `run:` command. It is never run. */
  kind: z.enum(["command", "file", "url", "other"]),
  value: z.string(),
  status: z.enum(["passed", "failed", "not_run"]),
  exit_code: z.optional(z.number()),
  sha256: z.optional(z.string()),
  /** The end of the command's output, or why it failed. */
  result: z.optional(z.string()),
});

export type Proof = z.output<typeof proofSchema>;

/** Something must bear a claim out, and nothing may speak against it. */
export function bearsOut(proofs: readonly Proof[]): boolean {
  return (
    proofs.some(({ status }) => status === "passed") &&
    !proofs.some(({ status }) => status === "failed")
  );
}
