/** Running what a host would run. Each probe returns what went wrong, or nothing. */

import { appendFileSync, mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Hook, Site } from "../agents/hosts/host.ts";
import { registeredHooks } from "../agents/install/registered.ts";
import { initStore } from "../goals/init.ts";
import { BUILT_IN } from "../judge/kinds.ts";
import type { Context } from "../operations/context.ts";
import { FILES, STORES_FOLDER } from "../store/layout.ts";
import { Store } from "../store/store.ts";
import type { Environment } from "../system/environment.ts";
import { inShell } from "../system/program.ts";
import { VERSION } from "../system/version.ts";
import { type ChildResult, describeExit, runChild } from "./check.ts";

const GOAL = "doctor-probe";
const STRAY_LINE = "A line written past the gate";

/** Runs a hook's command as if the agent wrote this file. */
type Send = (file?: string) => Promise<ChildResult>;

const denies = ({ exit, stdout }: ChildResult): boolean =>
  exit === 2 || (exit === 0 && stdout.includes('"deny"'));

const PROBES: Record<Hook, (send: Send, root: string) => Promise<string | undefined>> = {
  async guard(send, root) {
    const inside = await send(join(root, FILES.markdown));
    if (!denies(inside)) return `lets a write into a store through (${describeExit(inside)})`;
    const outside = await send("notes.txt");
    return outside.exit !== 0 || denies(outside)
      ? `blocks an ordinary edit (${describeExit(outside)})`
      : undefined;
  },
  async "session-start"(send) {
    const ran = await send();
    return ran.exit === 0 && ran.stdout.includes(`Handoff brief: ${GOAL}`)
      ? undefined
      : `gives no brief (${describeExit(ran)})`;
  },
  async "file-changed"(send, root) {
    const path = join(root, FILES.canonical);
    appendFileSync(path, STRAY_LINE);
    const ran = await send(path);
    return readFileSync(path, "utf8").endsWith(STRAY_LINE)
      ? `leaves a direct edit in place (${describeExit(ran)})`
      : undefined;
  },
  async stop(send) {
    const ran = await send();
    return ran.exit === 0 && ran.stdout.trim() === ""
      ? undefined
      : `troubles a session that did nothing (${describeExit(ran)})`;
  },
};

/**
 * The hooks run in a scratch project with a state folder of its own, so that no store of the user's
 * is touched.
 */
export async function probeHooks(
  { env: user, stores }: Context,
  site: Site,
): Promise<string | undefined> {
  const cwd = realpathSync(mkdtempSync(join(tmpdir(), "handoff-doctor-")));
  const variables = {
    ...user.variables,
    HANDOFF_STORE: undefined,
    XDG_STATE_HOME: join(cwd, "state"),
  };
  const env = { ...user, cwd, variables };
  const store = new Store(join(cwd, STORES_FOLDER, GOAL), env, stores.features);
  try {
    await initStore(store, {
      author: "doctor",
      goal_id: GOAL,
      goal: "Try the hooks",
      judge: BUILT_IN.name,
    });
    for (const [command, hook] of new Map(
      registeredHooks(site).map(({ command, hook }) => [command, hook]),
    )) {
      const send: Send = (file_path) => {
        const payload = {
          cwd,
          ...(file_path && { tool_name: "Write", tool_input: { file_path } }),
        };
        return runChild(inShell(command), env, JSON.stringify(payload));
      };
      const problem = await PROBES[hook](send, store.root);
      if (problem) return `hook ${hook} ${problem}`;
    }
    return undefined;
  } finally {
    await store.close();
    rmSync(cwd, { recursive: true, force: true });
  }
}

const LIST_TOOLS: string = [
  {
    id: 1,
    method: "initialize",
    params: {
      protocolVersion: "2025-11-25",
      capabilities: {},
      clientInfo: { name: "doctor", version: VERSION },
    },
  },
  { method: "notifications/initialized" },
  { id: 2, method: "tools/list" },
]
  .map((message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`)
  .join("");

export async function probeServer(
  env: Environment,
  command: string[],
): Promise<{ tools: string[] } | string> {
  const ran = await runChild(command, env, LIST_TOOLS);
  try {
    const replies = ran.stdout.trim().split("\n");
    const { result } = replies.map((line) => JSON.parse(line)).find(({ id }) => id === 2);
    return { tools: result.tools.map(({ name }: { name: string }) => name) };
  } catch {
    return `${command.join(" ")} lists no tools (${describeExit(ran)})`;
  }
}
