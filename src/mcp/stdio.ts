/** Serving on standard input and output, until the input ends. */

import { finished, PassThrough } from "node:stream";
import {
  isJSONRPCRequest,
  isJSONRPCResponse,
  type JSONRPCMessage,
} from "@modelcontextprotocol/server";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import type { Context } from "../operations/context.ts";
import { sendWhileIdle } from "../operations/send-kept.ts";
import { locate } from "../store/locate.ts";
import { messageOf } from "../system/errors.ts";
import { catchUpInBackground } from "../watchdog/catch-up.ts";
import { LINE_BYTES, SoundLines } from "./lines.ts";
import { createServer } from "./server.ts";

/** How long the requests under way may take once the input has ended. */
const GRACE_MS = 1500;

/** How often the server looks for entries that the judge has yet to see. */
const CATCH_UP_MS = 3000;

/**
 * The SDK's transport drops unanswered requests when the input ends. This one answers them first,
 * as a pipe expects.
 */
class PatientTransport extends StdioServerTransport {
  readonly closed = Promise.withResolvers<void>();
  readonly unanswered = new Set<unknown>();
  private lastCall: ReturnType<typeof setTimeout> | undefined;

  constructor(private readonly lines = new SoundLines()) {
    super(lines.pipe(new PassThrough(), { end: false }), process.stdout, {
      maxBufferSize: 2 * LINE_BYTES,
    });
  }

  override start(): Promise<void> {
    const { onmessage } = this;
    this.onmessage = (message) => {
      if (isJSONRPCRequest(message)) this.unanswered.add(message.id);
      onmessage?.(message);
    };
    this.lines.on("refused", (reply) => this.send(reply).catch((error) => this.onerror?.(error)));
    process.stdin.pipe(this.lines, { end: false });
    finished(process.stdin, { writable: false }, () => this.lines.end());
    finished(this.lines, () => {
      this.lastCall = setTimeout(() => this.close(), GRACE_MS);
      setImmediate(() => this.closeIfDone());
    });
    return super.start();
  }

  override async send(message: JSONRPCMessage): Promise<void> {
    await super.send(message);
    if (isJSONRPCResponse(message)) this.unanswered.delete(message.id);
    this.closeIfDone();
  }

  override async close(): Promise<void> {
    clearTimeout(this.lastCall);
    await super.close();
    process.stdin.destroy();
    this.closed.resolve();
  }

  private closeIfDone(): void {
    if (this.lastCall && this.unanswered.size === 0) this.close();
  }
}

export async function serveOnStdio(context: Context): Promise<void> {
  const transport = new PatientTransport();
  const onerror = (error: Error): void => console.error(`handoff-steward mcp: ${messageOf(error)}`);
  serveStdio(() => createServer(context), { transport, onerror });
  try {
    const located = locate(context.env, context.root);
    if (located.found === "one") context.stores.at(located.root);
  } catch (error) {
    // The server stays up, since a call may name a better root.
    onerror(error as Error);
  }
  // A host may keep its agent's shell off the network, and this server not.
  const catchUp = (): Promise<unknown> =>
    Promise.all(context.stores.all().map(catchUpInBackground));
  const timer = setInterval(() => {
    void catchUp();
    for (const store of context.stores.all()) sendWhileIdle(store, context).catch(() => {});
  }, CATCH_UP_MS);
  await Promise.all([catchUp(), transport.closed.promise]);
  clearInterval(timer);
  // A call that still waits for the judge would keep the process. Its proposal is logged, and
  // `reconcile` finishes it.
  if (transport.unanswered.size > 0) process.exit(0);
}
