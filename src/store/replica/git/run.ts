/** Running the user's git, with a time limit, and without a prompt that nobody would see. */
import { runtime } from "#runtime";
import type { Environment } from "../../../system/environment.ts";
import { failure, messageOf } from "../../../system/errors.ts";
import { NO_PROMPTS } from "../../../system/git.ts";
import type { ChildProgram } from "../../../system/platform/platform.ts";
import type { Asking } from "../../features.ts";

/** Git sets these for its hooks. They would mix the project's repository into ours. */
const REDIRECTIONS = [
  /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|NAMESPACE|SHALLOW_FILE)$/,
  /^GIT_(QUARANTINE_PATH|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES)$/,
];

const PROMPTS: Record<Asking, Record<string, string>> = {
  terminal: {},
  askpass: { GIT_TERMINAL_PROMPT: "0", SSH_ASKPASS: "" },
  nobody: NO_PROMPTS,
};

/** The branch is a stranger's input, and must not fill the memory. */
const MOST_BYTES = 1 << 30;

/** A helper that git started, such as ssh's shared connection, may hold the pipes open. */
const LINGER_MS = 200;

export interface GitCall {
  cwd: string;
  mayAsk: Asking;
  /** It is stopped when it has said nothing for this long, or at this moment. */
  silenceMs: number;
  deadline: number;
  input?: Iterable<string>;
}

export interface GitOutcome {
  ok: boolean;
  timedOut: boolean;
  output: Buffer;
  /** The end of its standard error, in English. */
  said: string;
}

export async function runGit(
  env: Environment,
  words: string[],
  call: GitCall,
): Promise<GitOutcome> {
  const inherited = Object.entries(env.variables).filter(
    ([name]) => !REDIRECTIONS.some((names) => names.test(name)),
  );
  // In a session of its own it has no terminal on which ssh could ask.
  const detached = call.mayAsk !== "terminal";
  const variables = { ...Object.fromEntries(inherited), LC_ALL: "C", ...PROMPTS[call.mayAsk] };
  const child = await runtime
    .spawn("git", words, { cwd: call.cwd, env: variables, detached })
    .catch((error) => Promise.reject(noGit(error)));
  return new Promise((resolve, reject) => {
    const chunks: Uint8Array[] = [];
    let [bytes, said, hasEnded, isFinished] = [0, "", false, false];
    let timer: ReturnType<typeof setTimeout> | undefined;
    const finish = (ok: boolean, timedOut = false): void => {
      isFinished = true;
      clearTimeout(timer);
      child.release();
      resolve({ ok, timedOut, output: Buffer.concat(chunks), said });
    };
    const stop = (): void => {
      try {
        // Asked politely, git removes its lock files, also those in a remote on this disk.
        process.kill(detached ? -child.pid : child.pid, "SIGTERM");
      } catch {
        // It has ended by itself.
      }
    };
    const fail = (error: unknown): void => {
      if (isFinished) return;
      reject(error);
      stop();
      finish(false);
    };
    const expire = (): void => {
      stop();
      finish(false, true);
    };
    const heard = (): void => {
      if (hasEnded || isFinished) return;
      clearTimeout(timer);
      timer = setTimeout(expire, Math.max(1, Math.min(call.silenceMs, call.deadline - Date.now())));
    };
    const readOutput = async (): Promise<void> => {
      for await (const chunk of child.stdout) {
        bytes += chunk.length;
        if (bytes > MOST_BYTES) throw tooLarge();
        chunks.push(chunk);
        heard();
      }
    };
    const readErrors = async (): Promise<void> => {
      const decoder = new TextDecoder();
      for await (const chunk of child.stderr) {
        said = (said + decoder.decode(chunk, { stream: true })).slice(-8000);
        heard();
      }
    };
    child.exited.then((code) => {
      hasEnded = true;
      clearTimeout(timer);
      // What is still to be read comes first, however long this process was kept from running.
      const linger = (seen: number): void => {
        if (!isFinished) timer = setTimeout(() => setImmediate(settle, seen), LINGER_MS);
      };
      const settle = (seen: number): void => (seen === bytes ? finish(code === 0) : linger(bytes));
      linger(-1);
    });
    Promise.all([child.exited, readOutput(), readErrors()]).then(
      ([code]) => finish(code === 0),
      fail,
    );
    feed(child, call.input ?? [], heard).catch(fail);
    heard();
  });
}

/** A git that fails early does not read its input, so only a fault of `input` is passed on. */
async function feed(
  child: ChildProgram,
  input: Iterable<string>,
  onTaken: () => void,
): Promise<void> {
  for (const text of input) {
    try {
      await child.write(text);
    } catch {
      return;
    }
    onTaken();
  }
  await child.endInput().catch(() => {});
}

function noGit(error: unknown): Error {
  const message = `git cannot be started: ${messageOf(error)}.`;
  return failure("remote_unreachable", message, "Install git, or put it on the PATH.");
}

function tooLarge(): Error {
  const message = "The log on the branch is larger than 1 GiB, so it was not read.";
  return failure("remote_damaged", message, "Look at what was pushed to it.");
}
