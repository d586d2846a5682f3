/**
 * What describes a judge. Every command loads the descriptions, so each loads its judge only in
 * `open`.
 */
import type { Environment } from "../system/environment.ts";
import type { Judge } from "./judge.ts";
import type { Model } from "./model.ts";

/** What becomes of a proposal when the judge gives no answer. */
export const UNJUDGED = ["hold", "review_later"] as const;
export type Unjudged = (typeof UNJUDGED)[number];

export interface JudgeKind<Name extends string = string> {
  /** The value of the `judge` setting. */
  readonly name: Name;
  /** What a sentence calls it. */
  readonly title: string;
  /** What it catches, sends and spends. It is shown to whoever chooses it. */
  readonly note: string;
  readonly unjudged: Unjudged;
  /**
   * It spends the user's money on a store's say-so, so each machine must agree to it for each
   * store.
   */
  readonly needsConsent?: true;
  /** The variables that it reads. An MCP server is passed all, and a service the plain ones. */
  readonly variables: { readonly plain: readonly string[]; readonly secret: readonly string[] };
  /** The user's credentials for it, which must never be stored or shown. */
  keys?(env: Environment): string[];
  /** Whether a new store takes it without being asked. */
  isDefault?(env: Environment): boolean;
  /** The question that `init` asks a person, if this machine has what the judge needs. */
  offer?(env: Environment): string | undefined;
  /** Whether this machine has what it needs. It starts nothing and calls nobody. */
  setup(env: Environment): Setup;
  readonly login?: Login;
  /** `model` is the store's setting, if it has one. */
  open(env: Environment, model?: string): Promise<Judge | Model>;
}

/** `detail` is a sentence about what was found or is missing. */
export type Setup = { ready: true; detail: string } | { ready: false; detail: string; fix: string };

/** What `login` saves for a judge, in a file of the user's own. */
export interface Login {
  /** The file's name in the user's config folder. */
  readonly file: string;
  /** What to say once it is saved. */
  readonly next: string;
  /** Returns the content of the file. */
  collect(env: Environment, user: LoginDialogue): Promise<string>;
}

export interface LoginDialogue {
  /** The value of the flag of that name, or else `known`, or else what the person types. */
  value(flag: "url" | "model", question: string, known?: string): Promise<string>;
  /**
   * Typed unseen or piped in, and perhaps pasted as a line that sets `variable`. Empty only if it
   * is optional.
   */
  key(question: string, variable: string, options?: { optional: boolean }): Promise<string>;
}
