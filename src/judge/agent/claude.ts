/** Claude Code. Safe mode drops hooks, servers and instruction files, and keeps the login. */
import * as z from "zod/mini";
import { type Client, linesOf } from "./client.ts";

const DEFAULT_MODEL = "haiku";

const LONGEST_RETRY_MS = 2000;

const FLAGS = [
  ...["--print", "--safe-mode", "--tools", "", "--strict-mcp-config", "--disable-slash-commands"],
  ...["--setting-sources", "user", "--no-session-persistence"],
  // Only the stream tells of a failure while the client is still waiting to try again.
  ...["--output-format", "stream-json", "--verbose"],
];

const VARIABLES = {
  // One more try lets it renew a login that has just expired.
  CLAUDE_CODE_MAX_RETRIES: "1",
  MAX_STRUCTURED_OUTPUT_RETRIES: "2",
  CLAUDE_CODE_DISABLE_ATTACHMENTS: "1",
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  DISABLE_COMPACT: "1",
};

const count = z._default(z.number(), 0);

const Result = z.object({
  type: z.literal("result"),
  is_error: z.boolean(),
  result: z._default(z.string(), ""),
  errors: z._default(z.array(z.string()), []),
  api_error_status: z.nullish(z.number()),
  structured_output: z.optional(z.unknown()),
  modelUsage: z._default(z.record(z.string(), z.unknown()), {}),
  usage: z.object({
    input_tokens: count,
    cache_creation_input_tokens: count,
    cache_read_input_tokens: count,
    output_tokens: count,
  }),
});

const Retry = z.object({
  subtype: z.literal("api_retry"),
  error_status: z.nullable(z.number()),
  retry_delay_ms: count,
});

const Attempt = z.object({
  type: z.literal("assistant"),
  message: z.object({ content: z.tuple([z.object({ input: z.nonoptional(z.unknown()) })]) }),
});

export const claude: Client = {
  login: "Run `claude auth login`",
  async ask({ prompt, model = DEFAULT_MODEL, run }) {
    const { stdout, stderr } = await run({
      args: [
        ...FLAGS,
        `--model=${model}`,
        `--system-prompt=${prompt.system}`,
        `--json-schema=${JSON.stringify(prompt.schema)}`,
      ],
      variables: VARIABLES,
      input: prompt.input,
      settled: (text) => linesOf(Retry, text).some((it) => it.retry_delay_ms > LONGEST_RETRY_MS),
    });
    const end = linesOf(Result, stdout).at(-1);
    if (!end) {
      const status = linesOf(Retry, stdout).at(-1)?.error_status;
      if (status === undefined) return { complaint: stderr };
      return { complaint: status === null ? "Connection error" : `status ${status}` };
    }
    // An answer that broke the schema is still an answer, and the caller says what is wrong with
    // it.
    const answer =
      end.structured_output ?? linesOf(Attempt, stdout).at(-1)?.message.content[0].input;
    if (end.is_error && answer === undefined) {
      return {
        complaint: [`status ${end.api_error_status}`, end.result, ...end.errors].join("\n"),
      };
    }
    const { usage } = end;
    const cached = usage.cache_creation_input_tokens + usage.cache_read_input_tokens;
    return {
      text: answer === undefined ? end.result : JSON.stringify(answer),
      model: Object.keys(end.modelUsage)[0] ?? model,
      tokens: { input: usage.input_tokens + cached, output: usage.output_tokens },
    };
  },
};
