/** A model for the judge's question: it answers, refuses or hangs, in each client's own API. */
import { APIS, type Step } from "./scripted-model.ts";

export type Act =
  | { answer: object }
  | { prose: string }
  | { call: Step }
  | { status: number; message: string }
  | "hang";

const KINDS = {
  400: ["invalid_request_error", "INVALID_ARGUMENT"],
  401: ["authentication_error", "UNAUTHENTICATED"],
  404: ["not_found_error", "NOT_FOUND"],
  429: ["rate_limit_error", "RESOURCE_EXHAUSTED"],
  503: ["api_error", "UNAVAILABLE"],
};

export class JudgeModel {
  requests: { url: string; headers: Headers; body: string }[] = [];
  /** It is given the body of the request. */
  act: (body: string) => Act = () => ({ answer: { conflicts: [] } });
  private readonly server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    idleTimeout: 0,
    fetch: (request) => this.reply(request),
  });

  get url() {
    return `http://127.0.0.1:${this.server.port}`;
  }

  private async reply(request: Request): Promise<Response> {
    const { pathname } = new URL(request.url);
    const [end, api] = Object.entries(APIS).find(([end]) => pathname.endsWith(end)) ?? [];
    if (!api || request.method !== "POST") return new Response("{}", { status: 426 });
    const body = await request.text();
    this.requests.push({ url: request.url, headers: request.headers, body });
    const act = this.act(body);
    if (act === "hang") return new Promise(() => {});
    if ("status" in act) {
      const [type, status] = KINDS[act.status];
      const code = end === ":streamGenerateContent" ? act.status : type;
      const error = { type, status, code, message: act.message };
      const headers = act.status === 429 ? { "retry-after": "50" } : {};
      return Response.json({ type: "error", error }, { status: act.status, headers });
    }
    const id = `call_${this.requests.length}`;
    const stream =
      "call" in act
        ? api(act.call, id)
        : "prose" in act
          ? api(undefined, id, act.prose)
          : end === "/messages"
            ? api({ name: "StructuredOutput", args: act.answer }, id)
            : api(undefined, id, JSON.stringify(act.answer));
    return new Response(stream, { headers: { "content-type": "text/event-stream" } });
  }

  [Symbol.dispose]() {
    this.server.stop(true);
  }
}
