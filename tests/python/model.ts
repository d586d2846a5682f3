/** A scripted model behind OpenAI's two APIs. It sends whole replies, as the examples ask. */

interface Call {
  name: string;
  args: object;
}

/** A function acts while the agent waits for its model, as another writer would. */
export type Move = Call | (() => Promise<Call>);

export const LAST_WORDS = "All done.";

function chatReply(id: string, call?: { name: string; arguments: string }) {
  const said = call
    ? { content: null, tool_calls: [{ id, type: "function", function: call }] }
    : { content: LAST_WORDS };
  const message = { role: "assistant", ...said };
  return { choices: [{ index: 0, message, finish_reason: call ? "tool_calls" : "stop" }] };
}

function responsesReply(id: string, call?: { name: string; arguments: string }) {
  const content = [{ type: "output_text", text: LAST_WORDS, annotations: [] }];
  const item = call
    ? { type: "function_call", call_id: id, ...call }
    : { type: "message", role: "assistant", content };
  return { status: "completed", output: [{ id, status: "completed", ...item }] };
}

const REPLIES = { "/v1/chat/completions": chatReply, "/v1/responses": responsesReply };

const textOf = (content) =>
  typeof content === "string" ? content : content.map(({ text }) => text).join("");

export class WholeReplyModel {
  private readonly requests = [];
  private readonly server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    idleTimeout: 0,
    fetch: (request) => this.reply(request),
  });

  constructor(private readonly moves: Move[]) {}

  get env() {
    return { OPENAI_BASE_URL: `http://127.0.0.1:${this.server.port}/v1`, OPENAI_API_KEY: "dummy" };
  }

  /** What the model was shown by its last request. */
  get shown() {
    const { instructions, messages, input, tools } = this.requests.at(-1);
    const results = messages
      ? messages.filter(({ role }) => role === "tool").map(({ content }) => content)
      : input.filter(({ type }) => type === "function_call_output").map(({ output }) => output);
    return {
      instructions: instructions ?? messages.find(({ role }) => role === "system")?.content,
      tools: tools.map((tool) => (tool.function ?? tool).name),
      results: results.map((result) => JSON.parse(textOf(result))),
    };
  }

  private async reply(request: Request) {
    const replyWith = REPLIES[new URL(request.url).pathname];
    if (!replyWith) return new Response("{}", { status: 404 });
    const turn = this.requests.push(await request.json());
    const move = this.moves[turn - 1];
    const call = typeof move === "function" ? await move() : move;
    const sent = call && { name: call.name, arguments: JSON.stringify(call.args) };
    return Response.json({
      id: `reply_${turn}`,
      model: "scripted",
      ...replyWith(`call_${turn}`, sent),
    });
  }

  [Symbol.dispose]() {
    this.server.stop(true);
  }
}
