/**
 * A language model, asked one question with no tools. The `agent` and `chat` judges are two ways to
 * reach one.
 */

export interface Prompt {
  /** Our instructions. They hold no text of the user's. */
  system: string;
  /** The notes, as one JSON object. */
  input: string;
  /** The JSON Schema of the answer, in the subset that OpenAI's strict mode takes. */
  schema: Record<string, unknown>;
}

export interface Tokens {
  input: number;
  output: number;
}

export interface Reply {
  /** What the model said. Nothing has checked it yet. */
  text: string;
  model: string;
  tokens: Tokens;
}

export interface Model {
  /** The name of the judge that it serves. */
  readonly name: string;
  /**
   * Rejects with an error whose message gives the cause and the fix, and repeats neither a key nor
   * the notes. Once `signal` aborts it leaves nothing running.
   */
  ask(prompt: Prompt, signal: AbortSignal): Promise<Reply>;
}

/** The question never reached a model: it cost nothing, and does not count for the hourly cap. */
export class NotReached extends Error {
  override readonly name = "NotReached";
}

/** The prompt is longer than the model's context. It was refused, or only part of it was read. */
export class TooLong extends Error {
  override readonly name = "TooLong";

  /** `share` is how much of the prompt would have fitted, from 0 to 1, where the server says. */
  constructor(readonly share?: number) {
    super("The notes are too long for the model's context. Give the model a larger one.");
  }
}
