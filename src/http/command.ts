import * as z from "zod/mini";
import { defineOperation } from "../operations/operation.ts";
import * as field from "../text/fields.ts";
import { lines } from "../text/style.ts";

export interface Serving {
  url: string;
  token: string;
}

export const serve = defineOperation({
  name: "serve",
  summary: "Serve the page and the HTTP API on this machine",
  details:
    "It listens on 127.0.0.1 only, runs the watchdog, and goes on until it is interrupted. Nothing else needs it running.\n" +
    "Each start makes a new token, which every call to the API needs.",
  examples: ["serve --open", "serve --port 0 --json"],
  input: z.object({
    port: z.optional(
      field.whole("The port, or 0 for a free one; by default 4747 if that is free", 0, 65535),
    ),
    open: field.flag("Open the page in a browser"),
  }),
  access: "write",
  doors: ["cli"],
  async *run({ port, open }, context): AsyncGenerator<Serving> {
    const { startServer } = await import("./server.ts");
    const interrupted = new Promise((resolve) =>
      process.once("SIGINT", resolve).once("SIGTERM", resolve),
    );
    const server = await startServer(context, port);
    try {
      yield { url: server.url, token: server.token };
      if (open) server.openPage();
      await interrupted;
    } finally {
      await server.stop();
    }
  },
  text: ({ url, token }, style) =>
    lines(
      style.bold(`${url}/#token=${token}`),
      style.dim(
        "Whoever has this link can read the store and rule on it. Ctrl-C stops the server.",
      ),
    ),
});

export const operations = [serve];
