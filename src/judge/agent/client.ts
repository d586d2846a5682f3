/** What the `agent` judge has to know of one coding agent. */
import type * as z from "zod/mini";
import type { Environment } from "../../system/environment.ts";
import type { Prompt, Reply } from "../model.ts";

export interface ClientCall {
  args: string[];
  variables?: Record<string, string>;
  input?: string;
  /** Whether its output so far is conclusive, so that it need not wait, retry or tidy up. */
  settled?(stdout: string): boolean;
}

export interface Printed {
  stdout: string;
  stderr: string;
}

export interface Visit {
  env: Environment;
  prompt: Prompt;
  /** The `model` setting, known to be a plain name. */
  model: string | undefined;
  /** A private folder for the client's settings. It is removed afterwards. */
  scratch: string;
  /** The empty folder inside it in which the client runs. */
  cwd: string;
  run(call: ClientCall): Promise<Printed>;
}

/** An answer, or what the client said went wrong, which may hold a key and is never shown. */
export type ClientOutcome = Reply | { complaint: string };

export interface Client {
  /** How the user logs in, as the start of a sentence. */
  login: string;
  ask(visit: Visit): Promise<ClientOutcome>;
}

/** The lines that are JSON of this shape. A client prints many others. */
export function linesOf<T>(shape: z.ZodMiniType<T>, text: string): T[] {
  return text.split("\n").flatMap((line) => {
    try {
      return [shape.parse(JSON.parse(line))];
    } catch {
      return [];
    }
  });
}
