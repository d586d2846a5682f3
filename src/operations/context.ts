import type { Environment } from "../environment.ts";

export type Door = "cli" | "mcp" | "http" | "library";

/** What an operation is given besides its input. */
export interface Context {
  readonly env: Environment;
  readonly door: Door;
  /** The caller's `author_ref`. */
  readonly author: string;
  /** Tells a person how far a long job has come. Nothing is shown where nobody watches. */
  progress(message: string): void;
}
