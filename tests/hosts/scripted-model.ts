/**
 * A model that plays a script: one tool call for each request that offers tools, then plain text.
 * It speaks four APIs.
 */

export interface ToolCall {
  name: string;
  /** A text is the input of one of Codex's free-form tools. */
  args: object | string;
  namespace?: string;
  /** What happens elsewhere while the model thinks of this call. */
  meanwhile?: () => Promise<unknown>;
}

/** Nothing ends the turn, as a subagent does before its parent goes on. */
export type Step = ToolCall | undefined;

const DONE = "All done.";

const events = (...items: object[]) =>
  items
    .map(
      (item) => `${"type" in item ? `event: ${item.type}\n` : ""}data: ${JSON.stringify(item)}\n\n`,
    )
    .join("");

function anthropic(call: Step, id: string, text = DONE) {
  const usage = { input_tokens: 10, output_tokens: 10 };
  const message = {
    id: `msg_${id}`,
    type: "message",
    role: "assistant",
    model: "scripted",
    content: [],
    usage,
  };
  const block = call
    ? { type: "tool_use", id, name: call.name, input: {} }
    : { type: "text", text: "" };
  const delta = call
    ? { type: "input_json_delta", partial_json: JSON.stringify(call.args) }
    : { type: "text_delta", text };
  return events(
    { type: "message_start", message },
    { type: "content_block_start", index: 0, content_block: block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  );
}

function responses(call: Step, id: string, text = DONE) {
  const { name, namespace, args } = call ?? {};
  const said = { type: "message", role: "assistant", id, content: [{ type: "output_text", text }] };
  const called =
    typeof args === "string"
      ? { type: "custom_tool_call", call_id: id, name, input: args }
      : { type: "function_call", call_id: id, name, namespace, arguments: JSON.stringify(args) };
  return events(
    { type: "response.created", response: { id } },
    { type: "response.output_item.done", item: call ? called : said },
    {
      type: "response.completed",
      response: { id, usage: { input_tokens: 10, output_tokens: 10, total_tokens: 20 } },
    },
  );
}

function gemini(call: Step, _id: string, text = DONE) {
  const part = call ? { functionCall: { name: call.name, args: call.args } } : { text };
  return events({
    candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }],
    usageMetadata: { promptTokenCount: 10, candidatesTokenCount: 10, totalTokenCount: 20 },
  });
}

function completions(call: Step, id: string, text = DONE) {
  const chunk = (delta: object, finish_reason: string | null) => ({
    id,
    object: "chat.completion.chunk",
    created: 0,
    model: "scripted",
    choices: [{ index: 0, delta, finish_reason }],
  });
  const tool_calls = call && [
    {
      index: 0,
      id,
      type: "function",
      function: { name: call.name, arguments: JSON.stringify(call.args) },
    },
  ];
  const delta = call ? { role: "assistant", tool_calls } : { role: "assistant", content: text };
  return `${events(chunk(delta, null), chunk({}, call ? "tool_calls" : "stop"))}data: [DONE]\n\n`;
}

export const APIS = {
  "/messages": anthropic,
  "/responses": responses,
  ":streamGenerateContent": gemini,
  "/completions": completions,
};

/** Grok also offers tools when it asks for a session's title, and for a line about the last turn. */
const ASIDE = /"name":"session_title"|Write an ultra-short dashboard line/;

export class ScriptedModel {
  /** The body of each request that offered tools: all that the model was shown at that step. */
  requests: string[] = [];
  private steps: Step[] = [];
  private replies = 0;
  private readonly server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch: (request) => this.reply(request),
  });

  get url() {
    return `http://127.0.0.1:${this.server.port}`;
  }

  play(steps: Step[]) {
    this.steps = [...steps];
    this.requests = [];
  }

  private async reply(request: Request) {
    const [, api] =
      Object.entries(APIS).find(([end]) => new URL(request.url).pathname.endsWith(end)) ?? [];
    if (!api || request.method !== "POST") return new Response("{}", { status: 404 });
    const body = await request.text();
    const offersTools = JSON.parse(body).tools?.length > 0 || body.includes('"additional_tools"');
    const isStep = offersTools && !ASIDE.test(body);
    if (isStep) this.requests.push(body);
    const step = isStep ? this.steps.shift() : undefined;
    await step?.meanwhile?.();
    const stream = api(step, `call_${++this.replies}`);
    return new Response(stream, { headers: { "content-type": "text/event-stream" } });
  }

  [Symbol.dispose]() {
    this.server.stop(true);
  }
}
