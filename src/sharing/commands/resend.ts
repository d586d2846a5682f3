import * as z from "zod/mini";
import type { Door } from "../../operations/context.ts";
import { Context } from "../../operations/context.ts";
import { defineOperation, isStream, type Operation } from "../../operations/operation.ts";
import { perform } from "../../operations/perform.ts";
import { keptIds } from "../../store/kept-writes.ts";
import { outcomeText, readReceipt, saveReceipt } from "../../store/receipts.ts";
import { keptInOrder } from "../../store/replica/queue.ts";
import {
  dropUnsent,
  isOwnUnsent,
  type Unsent,
  unsentName,
  unsentPath,
  unsentSchema,
} from "../../store/replica/unsent.ts";
import type { Store } from "../../store/store.ts";
import { badInput, EXIT, explain, messageOf, StewardError } from "../../system/errors.ts";
import * as field from "../../text/fields.ts";
import { isRecord } from "../../text/json.ts";
import { lines } from "../../text/style.ts";
import { decode } from "../../text/text.ts";
import { harmlessOperation, KeptTextsOnly, notOwn, type OperationNamed } from "../unproven.ts";

/** The catalog hands this in, since `resend` is itself in the catalog. */
export type OperationsOf = (word: string, door: Door) => Promise<Operation[]>;

interface Listing {
  unsent: ({ id: string } & Pick<Unsent, "operation" | "author" | "input">)[];
}

/** The operation that gave each result, which knows how to show it. */
const origins = new WeakMap<object, Operation>();

function readKept(store: Store, id: string): Unsent & { own: boolean } {
  const path = unsentPath(store, id);
  const text = decode(store.folder.read(unsentName(id)) ?? Buffer.alloc(0), path);
  try {
    return { ...field.parse(unsentSchema, JSON.parse(text), ""), own: isOwnUnsent(store, text) };
  } catch (error) {
    throw badInput("bad_input", `${path} is not a kept write: ${messageOf(error)}`, "Mend it.");
  }
}

/** Release 0.1.0 kept its writes so, and git checks out no file so. */
function isPrivate({ folder }: Store, id: string): boolean {
  const stats = folder.stat(unsentName(id));
  return stats !== undefined && stats.uid === process.getuid?.() && (stats.mode & 0o077) === 0;
}

export async function* sendAgain(
  store: Store,
  { id, byName }: { id: string; byName: boolean },
  context: Context,
  operationsOf: OperationsOf,
): AsyncGenerator<object> {
  const kept = readKept(store, id);
  const { door, input, author, cwd, files, own, attempt_id } = kept;
  const named: OperationNamed = async (name, through) =>
    (await operationsOf(name.split(" ")[0] ?? "", through)).find((known) => known.name === name);
  const operation = await (own ? named(kept.operation, door) : harmlessOperation(kept, named));
  if (!own && !byName && !isPrivate(store, id))
    throw notOwn("it may have come with the project (to send it, give its id)");
  if (!operation) throw badInput("bad_input", "It names no command.", "Mend it.");
  const env = own
    ? { ...context.env, cwd, inputs: new Map(files) }
    : { ...context.env, inputs: new KeptTextsOnly(files) };
  const again = new Context({
    ...context.caller,
    env,
    door,
    root: store.root,
    as: author,
    resending: true,
    unproven: !own,
    checkout: (own && kept.checkout) || {},
  });
  const results = await perform(operation, field.parse(operation.input, input, "Mend it."), again);
  for await (const result of isStream(results) ? results : [results]) {
    if (!isRecord(result)) continue;
    origins.set(result, operation);
    yield result;
  }
  if (store.home === "git") saveReceipt(store, id, { attempt_id, author, saved: true });
  dropUnsent(store, id);
}

export const resendWith = (operationsOf: OperationsOf): Operation =>
  defineOperation({
    name: "resend",
    summary: "Send writes again that did not reach the database or the remote",
    details:
      "Without an id it lists them. " +
      "Each runs as its first author, and what was saved already is not doubled.",
    examples: ["resend", "resend 3f2a9c81d07e", "resend --all"],
    input: z.object({
      id: z.optional(field.label("The kept write, as the error named it")),
      all: field.flag("Send every kept write, oldest first"),
    }),
    positionals: ["id"],
    access: "write",
    skipsCatchUp: true,
    doors: ["cli"],
    async *run({ id, all }, context): AsyncGenerator<object> {
      const store = context.store();
      store.mayAsk = context.mayAsk();
      // A redaction that has yet to arrive must reach the kept writes before they are read.
      if (store.home === "git" && (id || all)) await store.catchUp(undefined, "now");
      const queue = store.home === "git" ? keptInOrder(store).map((kept) => kept.id) : [];
      const ids = [...new Set([...queue, ...keptIds(store)])];
      if (id && !ids.includes(id)) {
        const outcome = /^\w+$/.test(id) && readReceipt(store, id)?.outcome;
        const since = outcome
          ? `has been sent: ${outcomeText(outcome)}`
          : "may have been sent since";
        throw badInput(
          "unknown_id",
          `No write is kept as ${id}. It ${since}.`,
          "List them with: handoff-steward resend",
        );
      }
      if (!id && !all) return yield listing(store, ids);
      let refused: StewardError | undefined;
      for (const one of id ? [id] : ids) {
        try {
          yield* sendAgain(store, { id: one, byName: one === id }, context, operationsOf);
        } catch (error) {
          const named = naming(explain(error), store, one);
          // A stranger's file must not hold up the user's own writes.
          if (named.code !== "not_own") throw named;
          refused ??= named;
        }
      }
      if (refused) throw refused;
    },
    text(result, style) {
      const origin = origins.get(result);
      if (origin) return origin.text(result, style);
      const rows = (result as Listing).unsent.map(
        ({ id, operation, author, input }) =>
          `${style.bold(id)}  ${style.line(`${author}: ${operation} ${JSON.stringify(input)}`)}`,
      );
      return lines(rows) || "No write waits to be sent.";
    },
    exit: (result) => origins.get(result)?.exit?.(result) ?? EXIT.done,
  });

/** Among several, a person must learn which one failed, and how to get past it. */
function naming(
  { exit, code, message, hint, details }: StewardError,
  store: Store,
  id: string,
): StewardError {
  const path = unsentPath(store, id);
  const next = store.folder.has(unsentName(id))
    ? `To drop it, delete ${path}`
    : "Send any others with: handoff-steward resend --all";
  return new StewardError(exit, code, `${id}: ${message}`, `${hint}\n${next}`, details);
}

function listing(store: Store, ids: readonly string[]): Listing {
  const unsent: Listing["unsent"] = [];
  for (const id of ids) {
    const { operation, author, input } = readKept(store, id);
    unsent.push({ id, operation, author, input });
  }
  return { unsent };
}
