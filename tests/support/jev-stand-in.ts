/**
 * A strict loopback stand-in for Jev's API. It refuses what the real one refuses, and plays its
 * faults on request.
 */

export const KEY = "ts-test-0123456789abcdef";

type Question = {
  type: string;
  instructions?: unknown;
  criteria?: Record<string, unknown> | unknown[];
};
type Body = {
  model: string;
  state: { proposed_change?: { text: string } };
  questions: Record<string, Question>;
};

const detail = (status: number, value: unknown, headers = {}) =>
  Response.json({ detail: value }, { status, headers });
const typed = (status: number, error_type: string, headers = {}) =>
  detail(status, { error_type, message: error_type }, headers);
const html = (status: number) =>
  new Response("<!DOCTYPE html><title>Attention Required!</title>", {
    status,
    headers: { "content-type": "text/html" },
  });
const NOW = { "retry-after-ms": "1" };

/** The faults that replace a reply. */
const REPLIES = {
  too_many_tokens: () => detail(400, { error_type: "max_tokens_exceeded" }),
  unauthorized: () => typed(401, "authentication_error"),
  no_credit: () => typed(402, "billing_error"),
  firewall: () => html(403),
  too_large: () => detail(413, "Payload too large"),
  rate_limit: () => typed(429, "rate_limit_error", NOW),
  unavailable: () => detail(503, "Unavailable", NOW),
  overloaded: () => typed(529, "system_overloaded", NOW),
  html: () => html(200),
  cut_json: () =>
    new Response('{"model":"jev-1.14.0","answers":{', {
      headers: { "content-type": "application/json" },
    }),
};

/** The faults that spoil an otherwise good reply. */
const SPOILERS = {
  missing_answer: (reply) => delete reply.answers.merge_risk,
  wrong_type: (reply) => Object.assign(reply.answers.update_kind, { type: "noul", noul: 1 }),
  out_of_range: (reply) => Object.assign(reply.answers.merge_risk.probabilities, { 0: 7 }),
  unknown_label: (reply) => Object.assign(reply.answers.update_kind, { choice: "banana" }),
  refusal: (reply) => Object.assign(reply.answers, { update_kind: { type: "refusal" } }),
  truncated: (reply) => Object.assign(reply.usage, { truncated: true }),
};

export type Fault = keyof typeof REPLIES | keyof typeof SPOILERS | "stall";

function invalid(body): Response | undefined {
  const violation = (...loc: string[]) =>
    detail(422, [{ type: "value_error", loc: ["body", ...loc], msg: "invalid", input: body }]);
  if (Object.keys(body).some((name) => !["model", "state", "questions"].includes(name)))
    return typed(400, "api_usage_error");
  if (typeof body.model !== "string") return violation("model");
  if (body.state === null || !["string", "object"].includes(typeof body.state))
    return violation("state");
  if (Object.keys(body.questions ?? {}).length === 0) return violation("questions");
  if (!/^jev-(latest|preview|1\.1[34]\.0)$/.test(body.model)) return typed(400, "api_usage_error");
  for (const [id, { type, instructions, criteria }] of Object.entries<Question>(body.questions)) {
    const size = Object.keys(criteria ?? {}).length;
    if (!["noul", "choice", "score"].includes(type)) return violation("questions", id, "type");
    if (
      type === "noul" &&
      Object.keys(criteria ?? {}).some((key) => !["true", "false"].includes(key))
    )
      return violation("questions", id);
    if (type === "noul" && !instructions && size === 0)
      return detail(400, "A noul needs instructions or criteria");
    if (type !== "noul" && (size === 0 || Array.isArray(criteria) !== (type === "score")))
      return violation("questions", id);
    if (size > (type === "score" ? 10 : 255)) return detail(400, "Too many options");
  }
  const tokens = (value: unknown) =>
    [...JSON.stringify(value)].reduce((sum, letter) => sum + (letter > "\u2e80" ? 1 : 1 / 3.8), 0);
  const longest = Math.max(...Object.values(body.questions).map(tokens));
  return tokens(body) > 64_000 || tokens(body.state) + longest > 32_000
    ? REPLIES.too_many_tokens()
    : undefined;
}

export class JevStandIn {
  /** Every request that passed validation. */
  readonly requests: (Body & { bytes: number; headers: Headers })[] = [];
  inFlight = 0;
  delayMs = 0;
  /** A fault for every request, or a function that picks one. */
  fault: Fault | ((body: Body) => Fault | undefined) | undefined;
  /** The probability that the proposed text contradicts the entry quoted in a question. */
  conflict: (proposed: string, question: string) => number = () => 0.02;
  /**
   * Answers by question id: a noul's probability, or the probabilities of a choice's labels or a
   * score's levels.
   */
  answers: Record<string, number | Record<string, number>> = {};
  private gate = Promise.withResolvers<void>();
  private readonly server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    idleTimeout: 0,
    fetch: (request) => this.handle(request),
  });

  constructor(private readonly keyless = false) {
    this.release();
  }

  get url() {
    return `http://127.0.0.1:${this.server.port}`;
  }

  get env() {
    return { TYPESAFE_BASE_URL: this.url, TYPESAFE_API_KEY: KEY };
  }

  /** Keeps replies back until `release`. */
  hold() {
    this.gate = Promise.withResolvers();
  }

  release() {
    this.gate.resolve();
  }

  [Symbol.dispose]() {
    this.release();
    this.server.stop(true);
  }

  private async handle(request: Request) {
    const response = await this.reply(request);
    response.headers.set("x-typesafe-request-id", `req_${crypto.randomUUID().replaceAll("-", "")}`);
    return response;
  }

  private async reply(request: Request): Promise<Response> {
    if (request.method !== "POST" || new URL(request.url).pathname !== "/v1/systemone")
      return detail(404, "Not Found");
    const authorization = request.headers.get("authorization");
    if (!this.keyless && authorization !== `Bearer ${KEY}`)
      return typed(authorization ? 401 : 403, "authentication_error");
    if (request.headers.has("content-encoding")) return detail(415, "Unsupported encoding");
    const text = await request.text();
    const body = await new Response(text).json().catch(() => ({}));
    const refusal = invalid(body);
    if (refusal) return refusal;
    this.requests.push({ ...body, bytes: Buffer.byteLength(text), headers: request.headers });
    const fault = typeof this.fault === "function" ? this.fault(body) : this.fault;
    const reply = this.answer(body);
    this.inFlight += 1;
    await (fault === "stall"
      ? new Promise((resolve) => request.signal.addEventListener("abort", resolve))
      : this.gate.promise);
    await Bun.sleep(this.delayMs);
    this.inFlight -= 1;
    if (fault && fault in REPLIES) return REPLIES[fault]();
    if (fault && fault in SPOILERS) SPOILERS[fault](reply);
    return Response.json(reply);
  }

  private answer({ state, questions }: Body) {
    const proposed = state.proposed_change?.text ?? "";
    const answerOne = (id: string, { type, instructions, criteria = {} }: Question) => {
      const scripted = this.answers[id];
      if (type === "noul")
        return {
          type,
          noul:
            scripted ??
            (id.startsWith("conflict_") ? this.conflict(proposed, String(instructions)) : 0.95),
        };
      const labels = Object.keys(criteria);
      const usual =
        id === "target_section"
          ? (state.proposed_change as { section?: string })?.section
          : undefined;
      const given = scripted ?? { [usual ?? labels[0]]: 1 };
      const probabilities = Object.fromEntries(
        labels.toReversed().map((label) => [label, given[label] ?? 0]),
      );
      // The confidence is wrong on purpose: it must be computed from the probabilities.
      if (type === "choice")
        return {
          type,
          choice: labels.toSorted((a, b) => probabilities[b] - probabilities[a])[0],
          confidence: 0.5,
          probabilities,
        };
      const score = labels.reduce((sum, level) => sum + Number(level) * probabilities[level], 0);
      return { type, score, confidence: 0.5, legend: { ...criteria }, probabilities };
    };
    const answers = Object.fromEntries(
      Object.entries(questions).map(([id, question]) => [id, answerOne(id, question)]),
    );
    return { model: "jev-1.14.0", answers, usage: { input_tokens: 400, output_tokens: 70 } };
  }
}
