/** The signs that a prompt did not fit the model's context. */
import { type Prompt, TooLong } from "../model.ts";
import type { Fault } from "./faults.ts";

const TOO_LONG = [
  /exceed_context_size|context_length_exceeded/i,
  /(?:maximum|exceeds?|than)\b.{0,40}(?:context|model) (?:length|size|window)/i,
  /context (?:length|size|window).{0,40}(?:exceeded|of only|is only)/i,
  /(?:prompt|input) is too long|input token count.{0,20}exceeds/i,
];
const CONTEXT_SIZE = /(?:n_ctx\W+|(?:context|model) length (?:is |of |only |\()*|tokens > )(\d+)/i;
const PROMPT_SIZE = [
  /(?:n_prompt_tokens\W+|resulted in |\(length |too long: )(\d+)/i,
  /(?<!at least )\b(\d+) (?:in the messages|in your prompt|of text input|input tokens)/i,
];
/** A prompt that leaves less than this for the answer does not fit. */
const LEAST_ANSWER_TOKENS = 256;
/** No context in use is smaller, so a lower count is a placeholder or leaves out a cache. */
const SMALLEST_CONTEXT = 500;
/** For a tokenizer that joins more than `fewestTokens` expects. */
const MARGIN = 0.9;
/** Real notes in English take up to this many times the fewest. */
const USUAL_EXCESS = 1.4;

function saysTooLong({ status, said }: Fault): boolean {
  return status === 413 || (status !== 429 && TOO_LONG.some((wording) => wording.test(said)));
}

/** A size that the server did not give is NaN. */
function sizesIn({ said }: Fault): { context: number; prompt: number } {
  return {
    context: Number(CONTEXT_SIZE.exec(said)?.[1]),
    prompt: Number(PROMPT_SIZE.map((wording) => wording.exec(said)?.[1]).find(Boolean)),
  };
}

/** vLLM and OpenRouter add the bound on the answer to the prompt, and refuse the sum. */
export function answerWouldFit(fault: Fault): boolean {
  const { context, prompt } = sizesIn(fault);
  if (!saysTooLong(fault)) return false;
  return prompt ? prompt + LEAST_ANSWER_TOKENS <= context : /output tokens/i.test(fault.said);
}

export function refusedAsTooLong(fault: Fault): TooLong | undefined {
  if (!saysTooLong(fault)) return undefined;
  const { context, prompt } = sizesIn(fault);
  return new TooLong(context < prompt ? context / prompt : undefined);
}

/**
 * Tokenizers split at words, at every third digit and at runs of punctuation before they join
 * anything, so each of those is at least one token. Scripts without spaces get one for every three
 * letters, which is fewer than tokenizers give them.
 */
export function fewestTokens(text: string): number {
  const unspaced = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]{3}/gu;
  const piece = /[\p{L}\p{M}'’]+|\p{N}{1,3}|[^\s\p{L}\p{M}\p{N}]{2,}/gu;
  return text.replace(unspaced, "x ").match(piece)?.length ?? 0;
}

/** Ollama drops what does not fit and says nothing. Only its count of the tokens shows it. */
export function cutShort(prompt: Prompt, counted: number, cached: number): TooLong | undefined {
  if (counted < SMALLEST_CONTEXT) return undefined;
  const text = prompt.system + prompt.input;
  const fewest = fewestTokens(text);
  // Some gateways count cached tokens apart, and nothing says which do.
  if (counted + cached < fewest * MARGIN) return new TooLong(counted / (fewest * USUAL_EXCESS));
  // A slight cut hides in the estimate, but leaves a count that just fills a usual context.
  const fills = [counted, counted + 1].some((size) => size >= 2048 && Math.log2(size) % 1 === 0);
  return fills && counted < Buffer.byteLength(text) / 3.5 ? new TooLong() : undefined;
}
