/**
 * The input of a write that did not reach the database, kept so that it can be sent again and is
 * never doubled.
 */
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import { runtime } from "#runtime";
import { explain, StewardError } from "../../system/errors.ts";
import { readIfFile, replaceFile } from "../../system/files.ts";
import { refuseSecrets } from "../../text/secrets.ts";
import { FILES } from "../layout.ts";
import type { Store } from "../store.ts";

export const unsentSchema = z.object({
  operation: z.string(),
  door: z.enum(["cli", "mcp", "http", "library"]),
  input: z.record(z.string(), z.unknown()),
  author: z.string(),
  cwd: z.string(),
  /** The texts of the files that it read, standard input among them. */
  files: z.array(z.tuple([z.string(), z.string()])),
  attempt_id: z.string(),
  /** The append that was sent and never acknowledged. */
  unconfirmed: z.optional(z.object({ append_id: z.string(), seq: z.int() })),
});

export type Unsent = z.output<typeof unsentSchema>;
type Call = Pick<Unsent, "operation" | "door" | "input" | "author" | "cwd">;

/** One call of a writing operation. Made again, it finds what an earlier attempt left. */
export class Attempt {
  private readonly freshId = crypto.randomUUID();

  constructor(
    private readonly store: Store,
    private readonly call: Call,
    private readonly files: ReadonlyMap<string, string>,
  ) {}

  earlier(): Unsent | undefined {
    try {
      return unsentSchema.parse(JSON.parse(readIfFile(this.path()) ?? ""), { jitless: true });
    } catch {
      return undefined;
    }
  }

  id(): string {
    return this.earlier()?.attempt_id ?? this.freshId;
  }

  forget(): void {
    rmSync(this.path(), { force: true });
  }

  /** Saves the call, and returns the error with the way to send it again. */
  keep(error: StewardError): StewardError {
    const { append_id, seq } = error.details;
    const sent =
      typeof append_id === "string" && typeof seq === "number" ? { append_id, seq } : undefined;
    const unconfirmed = sent ?? this.earlier()?.unconfirmed;
    const unsent: Unsent = {
      ...this.call,
      files: [...this.files],
      attempt_id: this.id(),
      unconfirmed,
    };
    const message = sent ? error.message : `The write was not completed. ${error.message}`;
    const hinted = (hint: string, details = {}): StewardError =>
      new StewardError(error.exit, error.code, message, hint, details);
    if (!sent && Object.values(this.call.input).every((value) => value === undefined))
      return hinted(error.hint);
    refuseSecrets(unsent, this.store.ownKeys());
    const path = this.path();
    try {
      mkdirSync(join(this.store.root, FILES.unsent), { recursive: true });
      replaceFile(path, `${JSON.stringify(unsent, null, 2)}\n`, { mode: 0o600, locked: true });
    } catch (problem) {
      return hinted(`Its input could not be kept (${explain(problem).message}). ${error.hint}`);
    }
    const retry =
      `Its input is kept: repeat it later, or run \`handoff-steward resend ${this.name()}\`. ` +
      "Neither doubles it.";
    return hinted(`${retry} ${error.hint}`, { unsent: this.name(), kept: path });
  }

  private name(): string {
    const { operation, input, author } = this.call;
    const fields = Object.entries(input).filter(([, value]) => value !== undefined);
    return runtime
      .sha256(JSON.stringify([operation, author, fields.sort(), [...this.files]]))
      .slice(0, 12);
  }

  private path(): string {
    return unsentPath(this.store, this.name());
  }
}

export function unsentPath(store: Store, name: string): string {
  return join(store.root, FILES.unsent, `${name}.json`);
}
