/** Starting and stopping the server, with the watchdog inside. */
import { spawn } from "node:child_process";
import { isatty } from "node:tty";
import { runtime } from "#runtime";
import type { Context } from "../operations/context.ts";
import { headOf } from "../store/log.ts";
import { variable } from "../system/environment.ts";
import { explain, failure, systemCode } from "../system/errors.ts";
import type { Handler, Listener } from "../system/platform/platform.ts";
import { Remarks, STDOUT } from "../text/output.ts";
import { keepWatch } from "../watchdog/watch.ts";
import { Keys } from "./access.ts";
import { createApp } from "./app.ts";

const LOOPBACK = "127.0.0.1";
/** A steady port lets the browser remember who rules, and what they have seen. */
const USUAL_PORT = 4747;
/** How long a stop waits for clients that do not read their answers. Writes finish in any case. */
const GRACE_MS = 5000;
const WARNINGS_EVERY_MS = 1000;

export interface Server {
  url: string;
  token: string;
  openPage(): void;
  stop(): Promise<void>;
}

export async function startServer(context: Context, port?: number): Promise<Server> {
  const store = context.store();
  // A damaged store is reported now, and not at the first request.
  try {
    store.read(headOf, { patienceMs: 0 });
  } catch (error) {
    if (explain(error).code !== "busy") throw error;
  }
  const keys = new Keys();
  const stopping = new AbortController();
  const app = await createApp({ ...context.caller, root: store.root }, keys, stopping.signal);
  const listener = listen(port, app.fetch);
  const url = `http://${LOOPBACK}:${listener.port}`;
  const watching = keepWatch(store, { signal: stopping.signal, context });
  const remarks = new Remarks(context.env, !isatty(STDOUT));
  const warner = setInterval(() => {
    for (const warning of store.takeWarnings()) remarks.warning(warning);
  }, WARNINGS_EVERY_MS);
  return {
    url,
    token: keys.token,
    openPage() {
      const browser =
        variable(context.env, "BROWSER") ?? (process.platform === "darwin" ? "open" : "xdg-open");
      const failed = (): void =>
        remarks.warning(`${browser} did not open the page. Open ${url}/#token=TOKEN yourself.`);
      spawn(browser, [`${url}/#ticket=${keys.issueTicket()}`], { stdio: "ignore", detached: true })
        .on("error", failed)
        .on("exit", (code) => code && failed())
        .unref();
    },
    async stop() {
      stopping.abort();
      context.stores.stopWaiting();
      clearInterval(warner);
      setTimeout(() => context.stores.close().finally(() => process.exit()), GRACE_MS).unref();
      await Promise.all([listener.stop(), watching]);
    },
  };
}

function listen(port: number | undefined, handler: Handler): Listener {
  try {
    return runtime.listen(LOOPBACK, port ?? USUAL_PORT, handler);
  } catch (error) {
    if (systemCode(error) !== "EADDRINUSE" && systemCode(error) !== "EACCES") throw error;
    if (port === undefined) return listen(0, handler);
    throw failure(
      "port_unavailable",
      `Port ${port} is taken or not allowed.`,
      "Give another, or --port 0 for a free one.",
    );
  }
}
