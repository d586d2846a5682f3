/**
 * Synced commits a second through `serve`, from many clients at once, beside a writer on the
 * command line.
 */

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { PARTS, THINGS } from "./corpus.ts";

export interface HttpFigures {
  clients: number;
  /** Proposals through the API that were answered as committed, each a version of its own. */
  commits: number;
  commits_per_second: number;
  target_per_second: number;
  /** `add` commands that ran one after another meanwhile, and the longest that one took. */
  cli_writes: number;
  cli_slowest_ms: number;
  /** Answered writes of either kind that the store lacks after the server is killed. */
  lost: number;
  verified: boolean;
}

const CLIENTS = 32;
const TARGET_PER_SECOND = 600;

const VERBS = "reads writes validates streams batches signs compresses indexes".split(" ");

/**
 * Decisions, so that each is searched for and judged, in words that many share, but about a job of
 * its own.
 */
function decision(number: number): string {
  const pick = (words: string[], step: number): string =>
    words[Math.floor(number / step) % words.length] ?? "";
  return `The ${pick(PARTS, 1)} ${pick(VERBS, 10)} ${pick(THINGS, 80)} through job_${number.toString(36)}_queue`;
}

/**
 * Fills a new store with `commits` decisions, so the figure is the mean over a document that grows
 * to that size.
 */
export async function measureHttp(binary: string, { commits = 3000 } = {}): Promise<HttpFigures> {
  const folder = mkdtempSync(join(tmpdir(), "steward-bench-"));
  const options = {
    cwd: folder,
    env: { HOME: folder, HANDOFF_AUTHOR: "bench" },
    maxBuffer: 1 << 28,
  };
  const run = async <Result>(...args: string[]): Promise<Result> =>
    JSON.parse((await promisify(execFile)(resolve(binary), [...args, "--json"], options)).stdout);
  await run("init", "--goal", "Ship the video pipeline", "--judge", "local");
  const server = spawn(resolve(binary), ["serve", "--port", "0"], {
    ...options,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(server, "exit");
  try {
    const { value: line } = await createInterface(server.stdout)[Symbol.asyncIterator]().next();
    if (!line) throw new Error("The server did not start.");
    const { url, token } = JSON.parse(line);
    const answered = new Map<string, string>();
    const cliTimes: number[] = [];
    let [sent, committed] = [0, 0];

    const client = async (name: number): Promise<void> => {
      while (sent < commits) {
        const content = decision(sent++);
        const body = JSON.stringify({
          section: "decisions",
          content,
          author_ref: `client-${name}`,
        });
        const response = await fetch(`${url}/v1/submit`, {
          method: "POST",
          body,
          headers: { authorization: `Bearer ${token}` },
        });
        if (!response.ok)
          throw new Error(`The server answered ${response.status}: ${await response.text()}`);
        const { action, entry } = await response.json();
        if (action !== "auto_commit") continue;
        answered.set(content, entry);
        committed += 1;
      }
    };
    const commandLine = async (): Promise<void> => {
      while (sent < commits) {
        const [text, start] = [`Note ${cliTimes.length} from the command line`, performance.now()];
        answered.set(text, (await run<{ entry: string }>("add", "notes", text)).entry);
        cliTimes.push(performance.now() - start);
      }
    };

    const start = performance.now();
    const clients = Promise.all(Array.from({ length: CLIENTS }, (_, name) => client(name)));
    const [end] = await Promise.all([clients.then(() => performance.now()), commandLine()]);
    server.kill("SIGKILL");
    await exited;

    const { decisions, notes } =
      await run<Record<"decisions" | "notes", { id: string; text: string }[]>>("show");
    const stored = new Map([...decisions, ...notes].map(({ id, text }) => [text, id]));
    return {
      clients: CLIENTS,
      commits: committed,
      commits_per_second: Math.round((1000 * committed) / (end - start)),
      target_per_second: TARGET_PER_SECOND,
      cli_writes: cliTimes.length,
      cli_slowest_ms: Math.round(Math.max(...cliTimes)),
      lost: [...answered].filter(([text, id]) => stored.get(text) !== id).length,
      verified: (await run<{ ok: boolean }>("verify")).ok,
    };
  } finally {
    server.kill("SIGKILL");
    await exited;
    rmSync(folder, { recursive: true, force: true });
  }
}
