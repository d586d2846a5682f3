/** The user's own coding agent as a model: started once for each question, with no tools. */

import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { type Environment, variable } from "../../system/environment.ts";
import { messageOf } from "../../system/errors.ts";
import { type Exit, runProgram } from "../../system/run.ts";
import { type Model, NotReached, type Prompt, type Reply, TooLong } from "../model.ts";
import { claude } from "./claude.ts";
import type { Client, ClientCall, Printed } from "./client.ts";
import { codex } from "./codex.ts";
import { faultOf } from "./faults.ts";
import { gemini } from "./gemini.ts";
import { AGENTS, type AgentName, findPrograms, type Program } from "./programs.ts";

const CLIENTS: Record<AgentName, Client> = { claude, codex, gemini };

/** Codex's catalogue of models, the longest that any of them prints, is about 1 MB. */
const KEPT_CHARACTERS = { stdout: 8_000_000, stderr: 16_000 };

/** The setting may come from a cloned store, so it must not read as a flag or a variable. */
const MODEL_NAME = /^[a-z0-9][\w.:/@[\]-]{0,199}$/i;

interface Question {
  env: Environment;
  prompt: Prompt;
  model: string | undefined;
  signal: AbortSignal;
}

export function createAgentModel(env: Environment, model?: string): Model {
  return {
    name: "agent",
    async ask(prompt, signal) {
      if (model && !MODEL_NAME.test(model)) {
        throw new NotReached(
          "The `model` setting is not a model's name. Run `handoff-steward config set model NAME`.",
        );
      }
      const inert = { ...prompt, input: withoutMentions(prompt.input) };
      return askInTurn({ env, prompt: inert, model: model || undefined, signal });
    },
  };
}

/** A client would read the file after an `@`, and Codex the skill after a `$`: so escape them. */
function withoutMentions(json: string): string {
  return json.replaceAll("@", "\\u0040").replaceAll("$", "\\u0024");
}

async function askInTurn(question: Question): Promise<Reply> {
  const programs = findPrograms(question.env);
  if (programs.length === 0) {
    throw new NotReached(
      variable(question.env, "HANDOFF_JUDGE_AGENT")
        ? "HANDOFF_JUDGE_AGENT picks no agent that is on PATH. Correct or unset it."
        : `None of ${AGENTS.join(", ")} is on PATH. Install one of them, and log in to it.`,
    );
  }
  const faults: unknown[] = [];
  for (const program of programs) {
    if (question.signal.aborted) break;
    try {
      return await askProgram(program, question);
    } catch (error) {
      if (error instanceof TooLong) throw error;
      faults.push(error);
    }
  }
  const message =
    faults.map(messageOf).join(" ") || "No time was left to ask. Raise judge_deadline_seconds.";
  throw faults.every((fault) => fault instanceof NotReached)
    ? new NotReached(message)
    : new Error(message);
}

async function askProgram({ name, path }: Program, question: Question): Promise<Reply> {
  const { env, prompt, model, signal } = question;
  const client = CLIENTS[name];
  const scratch = makeScratch(env);
  const cwd = join(scratch, "empty");
  let exit: Exit | undefined;
  const run = async ({ args, variables, input, settled }: ClientCall): Promise<Printed> => {
    const printed = { stdout: "", stderr: "" };
    const enough = new AbortController();
    exit = await runProgram([path, ...args], {
      cwd,
      variables: { ...childVariables(env), ...variables },
      input,
      scratch,
      signal: AbortSignal.any([signal, enough.signal]),
      onOutput(text, stream) {
        printed[stream] = (printed[stream] + text).slice(-KEPT_CHARACTERS[stream]);
        if (stream === "stdout" && settled?.(printed.stdout)) enough.abort();
      },
    });
    return printed;
  };
  try {
    mkdirSync(cwd);
    const outcome = await client.ask({ env, prompt, model, scratch, cwd, run });
    if ("text" in outcome) return outcome;
    throw faultOf({ name, login: client.login, ...outcome, exit, late: signal.aborted });
  } finally {
    rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}

function makeScratch(env: Environment): string {
  const parent = resolve(env.cwd, variable(env, "TMPDIR") ?? tmpdir());
  try {
    return realpathSync(mkdtempSync(join(parent, "handoff-judge-")));
  } catch {
    throw new NotReached(`No folder can be made in ${parent}. Check TMPDIR and any sandbox.`);
  }
}

/** A client inherits the user's login, gateway and proxy, and nothing of a running session. */
const DROPPED = [
  /^(HANDOFF|TYPESAFE)_/,
  /^(CLAUDECODE|CLAUDE_(PROJECT_DIR|ENV_FILE|PID|EFFORT))$/,
  /^CLAUDE_CODE_(ENTRYPOINT|SSE_PORT|CHILD_SESSION|SESSION_(ID|ATTENDED)|MESSAGING_.+)$/,
  // The descriptor that it names was the parent's.
  /^CLAUDE_CODE_.+_FILE_DESCRIPTOR$/,
  /^CODEX_(THREAD_ID|SESSION_ID)$/,
  /^GEMINI_(CLI|SESSION_ID|PROJECT_DIR|CWD|PLANS_DIR|WRITE_SYSTEM_MD)$/,
  /^GEMINI_CLI_(IN_SHELL|NESTED_SESSION|ACTIVE_APPROVAL_MODE|IDE_.+)$/,
];

function childVariables(env: Environment): Environment["variables"] {
  const kept = Object.entries(env.variables).filter(
    ([name]) => !DROPPED.some((pattern) => pattern.test(name)),
  );
  return Object.fromEntries(kept);
}
