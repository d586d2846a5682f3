/**
 * Results and errors as HTTP answers. The bodies are the command line's; the status takes the place
 * of its exit code.
 */

import { isStream, type Operation } from "../operations/operation.ts";
import { EXIT, type ExitCode, explain } from "../system/errors.ts";
import { isRecord } from "../text/json.ts";
import { jsonLine } from "../text/output.ts";

export const JSON_TYPE = "application/json";
export const LINES_TYPE = "application/x-ndjson";
/**
 * A long listing is sent in pieces of about this many characters, and other requests are served in
 * between.
 */
const PIECE = 1 << 16;

const STATUS: Record<ExitCode, number> = {
  [EXIT.done]: 200,
  [EXIT.held]: 200,
  [EXIT.badInput]: 400,
  [EXIT.refused]: 409,
  [EXIT.failed]: 500,
};

export function reply(
  status: number,
  type: string,
  body: BodyInit,
  headers: Record<string, string> = {},
): Response {
  const always = { "cache-control": "no-store", "x-content-type-options": "nosniff" };
  return new Response(body, {
    status,
    headers: { "content-type": `${type}; charset=utf-8`, ...always, ...headers },
  });
}

export function jsonReply(
  value: unknown,
  status = 200,
  headers?: Record<string, string>,
): Response {
  return reply(status, JSON_TYPE, jsonLine(value), headers);
}

/** For a request that never reaches an operation. */
export function turnAway(
  status: number,
  code: string,
  message: string,
  hint: string,
  headers?: Record<string, string>,
): Response {
  return jsonReply({ error: { code, message, hint } }, status, headers);
}

/** `results` is what a batch had done before it stopped. */
export function errorReply(thrown: unknown, results: readonly unknown[] = []): Response {
  const error = explain(thrown);
  const status =
    error.code === "too_large"
      ? 413
      : /^(database|remote)_/.test(error.code)
        ? 503
        : STATUS[error.exit];
  return jsonReply({ ...error.toJSON(), ...(results.length > 0 && { results }) }, status);
}

function statusOf(operation: Operation, result: unknown): number {
  const isVerdict = isRecord(result) && "action" in result && "gate" in result;
  return isVerdict ? 200 : STATUS[operation.exit?.(result) ?? EXIT.done];
}

export async function resultReply(operation: Operation, result: unknown): Promise<Response> {
  if (!isStream(result)) return jsonReply(result, statusOf(operation, result));
  return operation.access === "read"
    ? streamReply(LINES_TYPE, piecesOf(result))
    : batch(operation, result);
}

/** A batch of writes runs to its end even if the caller has gone. */
async function batch(operation: Operation, stream: AsyncIterable<unknown>): Promise<Response> {
  const results: unknown[] = [];
  try {
    for await (const result of stream) results.push(result);
  } catch (error) {
    return errorReply(error, results);
  }
  const status = results.reduce<number>(
    (worst, result) => Math.max(worst, statusOf(operation, result)),
    200,
  );
  return reply(status, LINES_TYPE, results.map(jsonLine).join(""));
}

async function* piecesOf(stream: AsyncIterable<unknown>): AsyncGenerator<string> {
  let [piece, begun] = ["", false];
  try {
    for await (const result of stream) {
      piece += jsonLine(result);
      if (piece.length < PIECE) continue;
      yield piece;
      [piece, begun] = ["", true];
      await new Promise((resolve) => setImmediate(resolve));
    }
  } catch (error) {
    if (!begun) throw error;
    // The status has been sent, so the last line has to say that the listing is not whole.
    piece += jsonLine(explain(error));
  }
  yield piece;
}

/**
 * Sends pieces as fast as the caller reads them. A failure before the first is thrown, and so gets
 * its own status.
 */
export async function streamReply(
  type: string,
  pieces: AsyncGenerator<string>,
  onGone?: () => void,
): Promise<Response> {
  let first: IteratorResult<string> | undefined = await pieces.next();
  let gone = false;
  const body = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const { done, value } = first ?? (await pieces.next());
      first = undefined;
      if (gone) return;
      if (done) controller.close();
      else controller.enqueue(Buffer.from(value));
    },
    async cancel() {
      gone = true;
      onGone?.();
      await pieces.return(undefined);
    },
  });
  return reply(200, type, body);
}
