/** The body of a request, and what to leave out for a server that refuses part of it. */
import type { Prompt } from "../model.ts";
import { answerWouldFit } from "./context.ts";
import type { Endpoint } from "./endpoint.ts";
import type { Fault } from "./faults.ts";

/** An answer is short, but a model's reasoning counts too. */
export const MOST_OUTPUT_TOKENS = 8192;

/** OpenAI's newer models take only the second name for the bound; Ollama knows the first. */
const BOUNDS = ["max_tokens", "max_completion_tokens"] as const;

export type Parameter = "temperature" | "response_format" | (typeof BOUNDS)[number];
type Refused = ReadonlySet<Parameter>;

const NAMED_BY: [Parameter, RegExp][] = [
  ["temperature", /temperature/i],
  ["response_format", /response.?format|schema|structured.output|grammar|json.mode/i],
  ["max_tokens", /max.(?:new.|output.)?tokens/i],
  ["max_completion_tokens", /max.completion.tokens/i],
];

export function bodyOf(prompt: Prompt, { model, origin }: Endpoint, refused: Refused): object {
  const { system, input, schema } = prompt;
  const bound = BOUNDS.find((name) => !refused.has(name));
  const structured = !refused.has("response_format");
  const inWords = `\n\nAnswer with only a JSON object of this schema:\n${JSON.stringify(schema)}`;
  const format = { type: "json_schema", json_schema: { name: "answer", strict: true, schema } };
  // OpenAI refuses a field that it does not know, so only OpenRouter is sent its own.
  const routed = /(?:^|\.)openrouter\.ai$/.test(new URL(origin).hostname);
  return {
    model,
    messages: [
      { role: "system", content: structured ? system : system + inWords },
      { role: "user", content: input },
    ],
    stream: false,
    ...(bound && { [bound]: MOST_OUTPUT_TOKENS }),
    ...(!refused.has("temperature") && { temperature: 0 }),
    ...(structured && { response_format: format }),
    ...(structured && routed && { provider: { require_parameters: true } }),
  };
}

/** What the fault blames, of the parameters that were sent. */
export function blamedBy(fault: Fault, refused: Refused): Parameter[] {
  const bound = BOUNDS.find((name) => !refused.has(name));
  // The context is then smaller than our bound, and bounds the answer in its place.
  if (bound && answerWouldFit(fault)) return [...BOUNDS];
  const unsent = new Set([...refused, ...BOUNDS.filter((name) => name !== bound)]);
  const sent = NAMED_BY.filter(([name]) => !unsent.has(name));
  // OpenRouter does not say which one it is, so they go one at a time.
  if (/no endpoints found.*parameters/i.test(fault.said)) {
    return sent
      .map(([name]) => name)
      .filter((name) => name !== bound)
      .slice(0, 1);
  }
  if (![400, 422, 500, 501].includes(fault.status)) return [];
  return sent.filter(([, wording]) => wording.test(fault.said)).map(([name]) => name);
}
