import { existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import type { Door } from "../../operations/context.ts";
import { Context } from "../../operations/context.ts";
import { readInput } from "../../operations/input-file.ts";
import { defineOperation, isStream, type Operation } from "../../operations/operation.ts";
import { perform } from "../../operations/perform.ts";
import { FILES } from "../../store/layout.ts";
import { type Unsent, unsentPath, unsentSchema } from "../../store/replica/unsent.ts";
import type { Store } from "../../store/store.ts";
import { badInput, EXIT, explain, messageOf, StewardError } from "../../system/errors.ts";
import * as field from "../../text/fields.ts";
import { isRecord } from "../../text/json.ts";
import { lines } from "../../text/style.ts";

const KEPT_BYTES = 256 << 20;

/** The catalog hands this in, since `resend` is itself in the catalog. */
type OperationsOf = (word: string, door: Door) => Promise<Operation[]>;

interface Listing {
  unsent: ({ id: string } & Pick<Unsent, "operation" | "author" | "input">)[];
}

/** The operation that gave each result, which knows how to show it. */
const origins = new WeakMap<object, Operation>();

/** Oldest first. */
function keptIds(store: Store): string[] {
  const folder = join(store.root, FILES.unsent);
  const ids = (existsSync(folder) ? readdirSync(folder) : []).flatMap(
    (name) => /^(\w+)\.json$/.exec(name)?.[1] ?? [],
  );
  const age = (id: string): number => statSync(unsentPath(store, id)).mtimeMs;
  return ids.sort((one, other) => age(one) - age(other));
}

async function readKept(store: Store, id: string): Promise<Unsent> {
  const path = unsentPath(store, id);
  const text = await readInput(store.env, path, KEPT_BYTES);
  try {
    return field.parse(unsentSchema, JSON.parse(text), "");
  } catch (error) {
    throw badInput("bad_input", `${path} is not a kept write: ${messageOf(error)}`, "Mend it.");
  }
}

async function* send(
  store: Store,
  id: string,
  context: Context,
  operationsOf: OperationsOf,
): AsyncGenerator<object> {
  const { operation: name, door, input, author, cwd, files } = await readKept(store, id);
  const operation = (await operationsOf(name.split(" ")[0] ?? "", door)).find(
    (known) => known.name === name,
  );
  if (!operation) throw badInput("bad_input", "It names no command.", "Mend it.");
  const env = { ...context.env, cwd, inputs: new Map(files) };
  const again = new Context({ ...context.caller, env, door, root: store.root, as: author });
  const results = await perform(operation, field.parse(operation.input, input, "Mend it."), again);
  for await (const result of isStream(results) ? results : [results]) {
    if (!isRecord(result)) continue;
    origins.set(result, operation);
    yield result;
  }
  rmSync(unsentPath(store, id), { force: true });
}

export const resendWith = (operationsOf: OperationsOf): Operation =>
  defineOperation({
    name: "resend",
    summary: "Send writes again that did not reach the shared database",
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
      const ids = keptIds(store);
      if (id && !ids.includes(id)) {
        throw badInput(
          "unknown_id",
          `No write is kept as ${id}. It may have been sent since.`,
          "List them with: handoff-steward resend",
        );
      }
      if (!id && !all) return yield await listing(store, ids);
      for (const one of id ? [id] : ids) {
        try {
          yield* send(store, one, context, operationsOf);
        } catch (error) {
          throw naming(explain(error), store, one);
        }
      }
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
  const next = existsSync(path)
    ? `To drop it, delete ${path}`
    : "Send any others with: handoff-steward resend --all";
  return new StewardError(exit, code, `${id}: ${message}`, `${hint}\n${next}`, details);
}

async function listing(store: Store, ids: readonly string[]): Promise<Listing> {
  const unsent: Listing["unsent"] = [];
  for (const id of ids) {
    const { operation, author, input } = await readKept(store, id);
    unsent.push({ id, operation, author, input });
  }
  return { unsent };
}
