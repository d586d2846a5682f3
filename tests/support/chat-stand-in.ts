/** A loopback stand-in for an OpenAI-compatible server. A test scripts what its model says. */

export const CHAT_MODEL = "stand-in-7b";

type Note = { id: string; text: string };
export type Notes = { goal: string; live: Note[]; new: Note[] };
type Answer = object | string | Response;

/** An error in OpenAI's form. */
export const refusal = (status: number, message: string, more = {}) =>
  Response.json({ error: { message, ...more } }, { status });

/** A whole reply. `choice` and `more` replace fields of the first choice and of the reply. */
export const completion = (content: unknown, choice = {}, more = {}) =>
  Response.json({
    model: CHAT_MODEL,
    choices: [{ message: { role: "assistant", content }, finish_reason: "stop", ...choice }],
    ...more,
  });

export class ChatStandIn {
  /** The notes of each request that reached the model. */
  readonly requests: Notes[] = [];
  /** Every request as it came, also those that were turned away. */
  readonly received: { url: URL; headers: Headers; body }[] = [];
  /** An object is said as JSON and a string as it is. A Response is the whole reply. */
  answer: (notes: Notes, body) => Answer | Promise<Answer> = () => ({ conflicts: [] });
  path = "/v1/chat/completions";
  private readonly server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    idleTimeout: 0,
    fetch: (request) => this.reply(request),
  });

  /** With a key, it takes no request that lacks it. */
  constructor(private readonly key?: string) {}

  get origin() {
    return `http://127.0.0.1:${this.server.port}`;
  }

  get env() {
    const key = this.key && { HANDOFF_CHAT_KEY: this.key };
    return { HANDOFF_CHAT_URL: `${this.origin}/v1`, HANDOFF_CHAT_MODEL: CHAT_MODEL, ...key };
  }

  [Symbol.dispose]() {
    this.server.stop(true);
  }

  private async reply(request: Request) {
    const { headers } = request;
    const url = new URL(request.url);
    const body = await request.json().catch(() => undefined);
    this.received.push({ url, headers, body });
    if (url.pathname !== this.path) return new Response("404 page not found", { status: 404 });
    if (this.key && headers.get("authorization") !== `Bearer ${this.key}`) {
      return refusal(401, `Incorrect API key provided: ${headers.get("authorization")}`);
    }
    if (!body?.model || !body.messages) return refusal(400, "model and messages are required");
    const notes = JSON.parse(body.messages.at(-1).content);
    this.requests.push(notes);
    const answer = await this.answer(notes, body);
    if (answer instanceof Response) return answer;
    const content = typeof answer === "string" ? answer : JSON.stringify(answer);
    const tokens = (text: string) => Math.ceil(Buffer.byteLength(text) / 3);
    const usage = {
      prompt_tokens: tokens(body.messages.map((message) => message.content).join("")),
      completion_tokens: tokens(content),
    };
    return completion(content, {}, { model: body.model, usage });
  }
}
