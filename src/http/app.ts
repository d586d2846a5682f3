/**
 * The routes: the page's files for anybody on this machine, and everything else for whoever has the
 * token.
 */
import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { allOperations } from "../catalog/commands.ts";
import { performWithNews } from "../catalog/perform.ts";
import { type Caller, Context } from "../operations/context.ts";
import type { Operation } from "../operations/operation.ts";
import { LIMITS, oneLine } from "../text/text.ts";
import { bearerOf, type Keys, sameSiteOnly, tokenOnly, unauthorized } from "./access.ts";
import { ASSET_PATHS, assetReply } from "./assets.ts";
import { eventsReply } from "./events.ts";
import { inputReader } from "./input.ts";
import { openApi, pathOf } from "./openapi.ts";
import { PAGE_READS } from "./reads/index.ts";
import { errorReply, jsonReply, resultReply, turnAway } from "./replies.ts";
import { undo } from "./undo.ts";

const limitedBody = bodyLimit({
  maxSize: LIMITS.proposalBytes,
  onError() {
    const hint = "Save the bulk in a file, and cite it as evidence.";
    // The rest of the body is never read, so the connection cannot carry another request.
    const headers = { connection: "close" };
    return turnAway(413, "too_large", "The body is larger than 1 MiB.", hint, headers);
  },
});

type Run = (operation: Operation, input: unknown, context: Context) => unknown;

const runHere: Run = (operation, input, context) => operation.run(input, context);

/** `caller` is the server's own, with the one store that it serves as its root. */
export async function createApp(
  caller: Caller & { root: string },
  keys: Keys,
  stopping: AbortSignal,
): Promise<Hono> {
  const operations = await allOperations("http");
  const app = new Hono({ strict: false });
  app.onError((error) => errorReply(error));
  app.notFound(({ req }) => {
    const hint =
      "/openapi.json lists the routes. What installs, " +
      "runs a command or takes a path is for the command line.";
    const message = `There is no route ${req.method} ${oneLine(req.path, 80)}.`;
    return turnAway(404, "not_found", message, hint);
  });

  app.use(sameSiteOnly);
  for (const path of ASSET_PATHS) app.get(path, () => assetReply(path));
  app.post("/page/token", ({ req }) => {
    const token = keys.redeem(bearerOf(req.raw));
    return token ? jsonReply({ token }) : unauthorized();
  });

  app.use(tokenOnly(keys), limitedBody);
  app.get("/openapi.json", async ({ req }) =>
    jsonReply(await openApi(operations, new URL(req.url).origin)),
  );
  app.get("/v1/events", ({ req }) => eventsReply(req.raw, caller.stores.at(caller.root), stopping));
  for (const operation of operations)
    mount(app, `/v1${pathOf(operation)}`, operation, caller, performWithNews, stopping);
  mount(app, "/page/undo", undo, caller, performWithNews, stopping);
  // The watchdog keeps a replica caught up, so the page's many reads need not each wait for the
  // database.
  for (const read of PAGE_READS)
    mount(app, `/page${pathOf(read)}`, read, caller, runHere, stopping);
  return app;
}

/** A read takes POST as well as GET, so that a client needs only one kind of call. */
function mount(
  app: Hono,
  path: string,
  operation: Operation,
  server: Caller,
  run: Run,
  stopping: AbortSignal,
): void {
  const methods = operation.access === "read" ? ["GET", "POST"] : ["POST"];
  const readCall = inputReader(operation);
  app.on(methods, path, async ({ req }) => {
    const { input, as = server.as } = await readCall(req.raw);
    // Only browsers send an Origin, and no page but ours gets this far.
    const via = req.header("origin") ? "page" : "script";
    // Deno needs deno.json's `no-legacy-abort`, or it prints a warning when this signal is used.
    const signal = AbortSignal.any([req.raw.signal, stopping]);
    const context = new Context({ ...server, door: "http", as, via, signal, progress: undefined });
    return resultReply(operation, await run(operation, input, context));
  });
  app.all(path, ({ req }) => {
    const message = `${path} does not take ${req.method}.`;
    const allow = methods.join(", ");
    return turnAway(405, "method_not_allowed", message, `Use ${methods[0]}.`, { allow });
  });
}
