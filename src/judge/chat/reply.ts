/** Reads a chat completion. Servers leave out, or set to null, nearly every field of it. */
import * as z from "zod/mini";
import { type Prompt, type Reply, TooLong } from "../model.ts";
import { cutShort } from "./context.ts";
import { type Endpoint, withoutSecrets } from "./endpoint.ts";
import { CHECK_URL, OTHER_MODEL } from "./faults.ts";
import { MOST_OUTPUT_TOKENS } from "./request.ts";

const count = z.catch(z.int().check(z.minimum(0)), 0);
const parts = z.array(z.object({ text: z.catch(z.string(), "") }));

const usageSchema = z.object({
  prompt_tokens: count,
  completion_tokens: count,
  prompt_tokens_details: z.catch(z.object({ cached_tokens: count }), { cached_tokens: 0 }),
  cache_read_input_tokens: count,
  cache_creation_input_tokens: count,
});

const choiceSchema = z.object({
  message: z.object({
    content: z.nullish(z.union([z.string(), parts])),
    refusal: z.optional(z.unknown()),
  }),
  finish_reason: z.nullish(z.string()),
});

const completionSchema = z.object({
  model: z.catch(z.string().check(z.regex(/^[ -~]{1,200}$/)), ""),
  choices: z.tuple([choiceSchema], z.unknown()),
  usage: z.catch(usageSchema, () => usageSchema.parse({})),
});

export function readReply(json: unknown, prompt: Prompt, endpoint: Endpoint): Reply {
  const completion = completionSchema.safeParse(json);
  if (!completion.success) {
    throw new Error(`The reply from ${endpoint.origin} is not a chat completion. ${CHECK_URL}`);
  }
  const { model, choices, usage } = completion.data;
  const [{ message, finish_reason: ending }] = choices;
  const content = message.content ?? "";
  const text = typeof content === "string" ? content : content.map((part) => part.text).join("");
  const tokens = { input: usage.prompt_tokens, output: usage.completion_tokens };
  const failed = (cause: string): Error =>
    new Error(`The model ${JSON.stringify(endpoint.model)} ${cause}. ${OTHER_MODEL}`);

  const cached = Math.max(
    usage.prompt_tokens_details.cached_tokens,
    usage.cache_read_input_tokens + usage.cache_creation_input_tokens,
  );
  const cut = cutShort(prompt, tokens.input, cached);
  if (cut) throw cut;
  if (message.refusal || ending === "content_filter") throw failed("declined to answer");
  if (ending === "length" || ending === "model_length") {
    // Stopped well short of our bound, it can only have run out of context.
    if ((tokens.output || text.length) < MOST_OUTPUT_TOKENS * 0.95) throw new TooLong();
    throw failed(`had not finished its answer after ${MOST_OUTPUT_TOKENS} tokens`);
  }
  if (!text.trim()) throw failed("gave an empty answer");
  return {
    text: withoutSecrets(text, endpoint),
    model: withoutSecrets(model, endpoint) || endpoint.model,
    tokens,
  };
}
