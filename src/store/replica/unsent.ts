/**
 * The input of a write that did not reach the database, kept so that it can be sent again and is
 * never doubled.
 */

import { join } from "node:path";
import * as z from "zod/mini";
import { runtime } from "#runtime";
import { explain, StewardError } from "../../system/errors.ts";
import { refuseSecrets } from "../../text/secrets.ts";
import type { LocalStore } from "../features.ts";
import { FILES } from "../layout.ts";
import { isOwn, markAsOwn, unmark } from "../own-marks.ts";
import type { Store } from "../store.ts";

export const unsentSchema = z.object({
  operation: z.string(),
  door: z.enum(["cli", "mcp", "http", "library"]),
  input: z.record(z.string(), z.unknown()),
  author: z.string(),
  cwd: z.string(),
  /** The branch and commit then, which may be others by the time it is sent again. */
  checkout: z.optional(
    z.object({ branch: z.optional(z.string()), commit: z.optional(z.string()) }),
  ),
  /** The texts of the files that it read, standard input among them. */
  files: z.array(z.tuple([z.string(), z.string()])),
  attempt_id: z.string(),
  /** The append that was sent and never acknowledged. */
  unconfirmed: z.optional(z.object({ append_id: z.string(), seq: z.int() })),
});

export type Unsent = z.output<typeof unsentSchema>;
type Call = Pick<Unsent, "operation" | "door" | "input" | "author" | "cwd" | "checkout">;

/** One call of a writing operation. Made again, it finds what an earlier attempt left. */
export class Attempt {
  private readonly freshId = crypto.randomUUID();

  constructor(
    private readonly store: Store,
    private readonly call: Call,
    private readonly files: ReadonlyMap<string, string>,
    /** False for an unproven write that is being sent again: failing again proves nothing. */
    private readonly own: boolean,
  ) {}

  earlier(): Unsent | undefined {
    try {
      return unsentSchema.parse(JSON.parse(this.store.folder.text(unsentName(this.name())) ?? ""), {
        jitless: true,
      });
    } catch {
      return undefined;
    }
  }

  id(): string {
    return this.earlier()?.attempt_id ?? this.freshId;
  }

  forget(): void {
    dropUnsent(this.store, this.name());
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
      saveUnsent(this.store, this.name(), `${JSON.stringify(unsent, null, 2)}\n`, this.own);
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
  return store.folder.path(unsentName(name));
}

/** Its name in the store's folder. */
export function unsentName(name: string): string {
  return join(FILES.unsent, `${name}.json`);
}

/** Whether this user kept a write with this very text, and has not sent it since. */
export function isOwnUnsent({ env }: LocalStore, text: string): boolean {
  return isOwn(env, ["unsent", text]);
}

export function saveUnsent(
  { env, folder }: LocalStore,
  name: string,
  text: string,
  own: boolean,
): void {
  const old = folder.text(unsentName(name));
  if (own) markAsOwn(env, ["unsent", text]);
  folder.write(unsentName(name), text, { mode: 0o600, locked: true });
  if (old && old !== text) unmark(env, ["unsent", old]);
}

export function dropUnsent({ env, folder }: LocalStore, name: string): void {
  const text = folder.text(unsentName(name));
  folder.remove(unsentName(name));
  if (text) unmark(env, ["unsent", text]);
}
