/**
 * The input of a write that did not reach the database or the remote, kept so that it can be sent
 * again and is never doubled.
 */

import { join } from "node:path";
import * as z from "zod/mini";
import { runtime } from "#runtime";
import { explain, StewardError } from "../../system/errors.ts";
import { refuseSecrets } from "../../text/secrets.ts";
import type { LocalStore } from "../features.ts";
import { FILES } from "../layout.ts";
import { headOf } from "../log.ts";
import { isOwn, markAsOwn, unmark } from "../own-marks.ts";
import {
  dropReceipt,
  readReceipt,
  type SentReceipt,
  saveReceipt,
  unconfirmedSchema,
} from "../receipts.ts";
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
  unconfirmed: z.optional(unconfirmedSchema),
  /** For a git remote: when it was first kept, the log's end then, and if it goes by itself. */
  kept: z.optional(z.object({ at: z.number(), seq: z.int(), queued: z.boolean() })),
  /** The code of the error with which sending it ended for good. */
  failed: z.optional(z.string()),
});

export const QUOTES_REDACTED = "quotes_redacted";

export type Unsent = z.output<typeof unsentSchema>;
type Call = Pick<Unsent, "operation" | "door" | "input" | "author" | "cwd" | "checkout">;

/** A write for a git remote goes by itself later, or on request, or makes sense only now. */
export type Fate = "queued" | "kept" | "dropped";

const DROPPED = "It was not kept, since it must meet the latest state: run it again later.";

function nextStep(name: string, isQueued: boolean, isOnGit: boolean): string {
  if (isQueued) {
    return (
      "It is kept, and not yet live. The next contact sends it by itself, " +
      "or `handoff-steward sync` does. Repeating it does not double it."
    );
  }
  const kept = isOnGit ? "Its input is kept, but is not sent by itself" : "Its input is kept";
  return `${kept}: repeat it later, or run \`handoff-steward resend ${name}\`. Neither doubles it.`;
}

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

  /** What is left of an earlier attempt that no longer waits. */
  receipt(): SentReceipt | undefined {
    return readReceipt(this.store, this.name());
  }

  id(): string {
    return (this.earlier() ?? this.receipt())?.attempt_id ?? this.freshId;
  }

  forget(): void {
    dropUnsent(this.store, this.name());
    dropReceipt(this.store, this.name());
  }

  /** Saves the call, and returns the error with the way to send it again. */
  keep(error: StewardError, fate?: Fate): StewardError {
    const { append_id, seq } = error.details;
    const sent =
      typeof append_id === "string" && typeof seq === "number" ? { append_id, seq } : undefined;
    const earlier = this.earlier();
    const unconfirmed = sent ?? earlier?.unconfirmed;
    const unsent: Unsent = {
      ...this.call,
      files: [...this.files],
      attempt_id: this.id(),
      unconfirmed,
      kept: fate && {
        at: earlier?.kept?.at ?? Date.now(),
        seq: earlier?.kept?.seq ?? this.store.read(headOf).seq,
        queued: fate === "queued",
      },
    };
    const message = sent ? error.message : `The write was not completed. ${error.message}`;
    const hinted = (hint: string, details = {}): StewardError =>
      new StewardError(error.exit, error.code, message, hint, details);
    if (fate === "dropped") {
      if (!sent) return hinted(`${DROPPED} ${error.hint}`);
      const { attempt_id, author } = unsent;
      saveReceipt(this.store, this.name(), { attempt_id, author, unconfirmed });
      return hinted(`Run it again later, which does not double it. ${error.hint}`);
    }
    if (!sent && Object.values(this.call.input).every((value) => value === undefined))
      return hinted(error.hint);
    refuseSecrets(unsent, this.store.ownKeys());
    const path = this.path();
    const text = `${JSON.stringify(unsent, null, 2)}\n`;
    try {
      saveUnsent(this.store, this.name(), text, this.own);
    } catch (problem) {
      return hinted(`Its input could not be kept (${explain(problem).message}). ${error.hint}`);
    }
    // A sandbox may forbid the mark that shows it to be this user's.
    const isQueued = fate === "queued" && isOwnUnsent(this.store, text);
    const retry = nextStep(this.name(), isQueued, fate !== undefined);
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
