import type * as z from "zod/mini";
import type { ExitCode } from "../system/errors.ts";
import type { Style } from "../text/style.ts";
import type { Context, Door } from "./context.ts";

/** One thing that the product does, defined once for every front door. */
export interface Operation<Input = unknown, Result = unknown> {
  /** The command's words: "status", "task claim". */
  readonly name: string;
  /** One line, for lists of commands. */
  readonly summary: string;
  /** Further paragraphs, for the command's own help. */
  readonly details?: string;
  /** Command lines, without the program's name. */
  readonly examples: readonly string[];
  /** Each field is a flag (`blocked_by` is `--blocked-by`), unless it is named in `positionals`. */
  readonly input: z.ZodMiniObject & z.ZodMiniType<Input>;
  /** What to describe to callers, where `input` lets everything through for `run` to validate. */
  readonly published?: z.ZodMiniObject;
  /** The fields given by position. A list field comes last and takes the rest. */
  readonly positionals?: readonly string[];
  readonly access: "read" | "write";
  /** Whether this call of a write changes nothing, and so must not wait for a stuck writer. */
  onlyLooks?(input: Input): boolean;
  /** It concerns no store, makes one, or brings a replica up to date by itself. */
  readonly skipsCatchUp?: true;
  /** Where there is no store, it asks the git remote for one that the clone cannot see. */
  readonly asksRemote?: true;
  /**
   * Where it is offered; everywhere if left out. What installs, runs a command or takes a path is
   * for "cli" only.
   */
  readonly doors?: readonly Door[];
  /**
   * Fields that name a file or a command, which `run` refuses over HTTP. The API's description
   * leaves them out.
   */
  readonly notOverHttp?: readonly string[];
  /** The result is a document, which a pipe also gets as text unless it asks for JSON. */
  readonly document?: true;
  /** A stream of results is printed as it comes, one JSON object a line. */
  run(input: Input, context: Context): Result | Promise<Result> | AsyncIterable<Result>;
  /** The result as a person reads it. Users' words go through `style.quote` or `style.line`. */
  text(result: Result, style: Style): string;
  /** The exit code, where a result can mean something other than done. */
  exit?(result: Result): ExitCode;
}

export type InputOf<Op> = Op extends Operation<infer Input, infer _> ? Input : never;
export type ResultOf<Op> = Op extends Operation<infer _, infer Result> ? Result : never;

/** Infers the input's and the result's types, so that `run` and `text` need not repeat them. */
export function defineOperation<Input, Result>(
  operation: Operation<Input, Result>,
): Operation<Input, Result> {
  return operation;
}

/**
 * Operations by their first word. Each module is loaded only when one of its commands runs. Told
 * the second word, a large family may leave out operations that have another.
 */
export type Commands = Readonly<
  Record<string, (second?: string) => Promise<{ operations: readonly Operation[] }>>
>;

export function isOffered(operation: Operation, door: Door): boolean {
  return operation.doors?.includes(door) ?? true;
}

export function isStream(value: unknown): value is AsyncIterable<unknown> {
  return typeof value === "object" && value !== null && Symbol.asyncIterator in value;
}
