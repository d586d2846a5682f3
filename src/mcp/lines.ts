/**
 * Screens the lines of the input. The SDK would skip one that it cannot read, and close at one that
 * is too long, and either way the client would wait for ever.
 */
import { isUtf8 } from "node:buffer";
import { Transform, type TransformCallback } from "node:stream";
import {
  deserializeMessage,
  type JSONRPCMessage,
  ProtocolErrorCode,
} from "@modelcontextprotocol/server";

export const LINE_BYTES = 8 << 20;

/** So much of each end of a line is searched for its id. Clients put that first or last. */
const END_BYTES = 1024;
const ID = /"id"\s*:\s*(-?\d+|"[^"\\\p{Cc}]*")/u.source;
const TEXT_MEMBER = /"\w+"\s*:\s*"[^"]*"/.source;
const LEADING_ID = new RegExp(`^\\s*\\{\\s*(?:${TEXT_MEMBER}\\s*,\\s*)*${ID}`, "u");
const TRAILING_ID = new RegExp(`${ID}(?:\\s*,\\s*${TEXT_MEMBER})*\\s*\\}\\s*$`, "u");

const NEWLINE = Buffer.from("\n");

/** Passes on the lines that are messages, and emits "refused" with the reply to any other. */
export class SoundLines extends Transform {
  private pieces: Buffer[] = [];
  private size = 0;

  override _transform(chunk: Buffer, _: BufferEncoding, done: TransformCallback): void {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      this.gather(chunk.subarray(start, end));
      this.endLine();
      start = end + 1;
    }
    this.gather(chunk.subarray(start));
    done();
  }

  override _flush(done: TransformCallback): void {
    this.endLine();
    done();
  }

  private gather(piece: Buffer): void {
    this.size += piece.length;
    this.pieces.push(piece);
    if (this.size <= LINE_BYTES) return;
    const line = Buffer.concat(this.pieces);
    this.pieces = [line.subarray(0, END_BYTES), line.subarray(-END_BYTES)];
  }

  private endLine(): void {
    const [line, size] = [Buffer.concat(this.pieces), this.size];
    this.pieces = [];
    this.size = 0;
    // What does not even open like JSON is no request, and nobody waits for its answer.
    if (!/^\s*[{[]/.test(line.subarray(0, END_BYTES).toString())) return;
    const error = faultOf(line, size);
    if (error) this.emit("refused", { jsonrpc: "2.0", id: idOf(line), error } as JSONRPCMessage);
    else this.push(Buffer.concat([line, NEWLINE]));
  }
}

function faultOf(line: Buffer, size: number): { code: number; message: string } | undefined {
  const { InvalidRequest, ParseError } = ProtocolErrorCode;
  if (size > LINE_BYTES) {
    const message =
      `The request is larger than ${LINE_BYTES >> 20} MiB, and nothing was written. ` +
      "Save the bulk in a file, and cite it as evidence.";
    return { code: InvalidRequest, message };
  }
  if (!isUtf8(line)) return { code: ParseError, message: "The request is not UTF-8 text." };
  try {
    deserializeMessage(line.toString());
    return undefined;
  } catch (error) {
    return error instanceof SyntaxError
      ? { code: ParseError, message: "The request is not valid JSON on one line." }
      : { code: InvalidRequest, message: "The request is not a JSON-RPC 2.0 message." };
  }
}

function idOf(line: Buffer): string | number | undefined {
  const [, id] =
    LEADING_ID.exec(line.subarray(0, END_BYTES).toString()) ??
    TRAILING_ID.exec(line.subarray(-END_BYTES).toString()) ??
    [];
  return id?.startsWith('"') ? id.slice(1, -1) : id && Number(id);
}
