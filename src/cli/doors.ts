/** The commands that start the other front doors. Each loads its door only when it runs. */
import * as z from "zod/mini";
import { HOOKS } from "../agents/hosts/host.ts";
import { defineOperation } from "../operations/operation.ts";
import { badInput } from "../system/errors.ts";
import * as field from "../text/fields.ts";
import { lines } from "../text/style.ts";

const mcp = defineOperation({
  name: "mcp",
  summary: "Serve the MCP tools on standard input and output",
  details: "An agent host starts it; `install-mcp` registers it. It stops when its input ends.",
  examples: ["mcp", "mcp --root ./stores/goal-1"],
  input: z.object({}),
  access: "write",
  skipsCatchUp: true,
  doors: ["cli"],
  run: async (_, context): Promise<void> => (await import("../mcp/stdio.ts")).serveOnStdio(context),
  text: () => "",
});

/** Hosts reach hooks/run.ts directly. This serves the help, and a line that starts with a flag. */
const hook = defineOperation({
  name: "hook",
  summary: "Answer a coding agent's hook, whose payload comes on standard input",
  details:
    "guard denies a direct write into a store, with exit 2. session-start prints the brief. " +
    "file-changed reconciles, and tells the news.\n" +
    "stop reminds a session, once, that ends with its work unrecorded.\n" +
    "A fault exits 0, so that it never blocks an edit. install-hooks wires them all.",
  examples: ["hook guard --agent claude < payload.json", "hook session-start"],
  input: z.object({
    event: field.oneOf(HOOKS, "The hook"),
    agent: z.optional(field.label("The host, where the payload does not tell")),
  }),
  positionals: ["event"],
  access: "write",
  skipsCatchUp: true,
  doors: ["cli"],
  document: true,
  async run({ event, agent }, { env, root }) {
    const { readPayload } = await import("../hooks/run.ts");
    const { answer } = await import("../hooks/answer.ts");
    const { output, denial } = await answer(
      { hook: event, agent, root, input: readPayload() },
      env,
    );
    if (denial) throw badInput("denied", denial, "The file was not touched.");
    return output || undefined;
  },
  text: (output) => output ?? "",
});

interface Serving {
  url: string;
  token: string;
}

const serve = defineOperation({
  name: "serve",
  summary: "Serve the page and the HTTP API on this machine",
  details:
    "It listens on 127.0.0.1 only, runs the watchdog, and goes on until it is interrupted. " +
    "Nothing else needs it running.\n" +
    "Each start makes a new token, which every call to the API needs.",
  examples: ["serve --open", "serve --port 0 --json"],
  input: z.object({
    port: z.optional(
      field.whole("The port, or 0 for a free one; by default 4747 if that is free", 0, 65535),
    ),
    open: field.flag("Open the page in a browser"),
  }),
  access: "write",
  skipsCatchUp: true,
  doors: ["cli"],
  async *run({ port, open }, context): AsyncGenerator<Serving> {
    const { startServer } = await import("../http/server.ts");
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

export const operations = [mcp, hook, serve];
