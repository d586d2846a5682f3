import { describe, expect, test } from "bun:test";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { inspect } from "node:util";
import { createChatModel } from "../../src/judge/chat/model.ts";
import { bodyOf, MOST_OUTPUT_TOKENS } from "../../src/judge/chat/request.ts";
import { NotReached, TooLong } from "../../src/judge/model.ts";
import { CHAT_MODEL, ChatStandIn, completion, refusal } from "../support/chat-stand-in.ts";
import { JevStandIn } from "../support/jev-stand-in.ts";
import { Sandbox } from "../support/sandbox.ts";

const KEY = "sk-test/0123456789abcdef";
const NONE = '{"conflicts":[]}';
const ENGLISH = "Uploads go to the local disk, because the box has room for them.";
const CHINESE = "上传的文件保存在本地磁盘上，因为这台服务器的空间足够使用。";
const schema = { type: "object", properties: {}, required: [], additionalProperties: false };
const { environment } = new Sandbox();

function promptOf(text = ENGLISH, entries = 1) {
  const live = Array.from({ length: entries }, (_, index) => ({ id: `D-${index}`, text }));
  const input = JSON.stringify({ goal: "Ship", live, new: [] });
  return { system: "Find conflicts.", input, schema };
}

function ask(variables, { prompt = promptOf(), model = undefined, signal = undefined } = {}) {
  const env = { ...environment, variables: { ...environment.variables, ...variables } };
  return createChatModel(env, model).ask(prompt, signal ?? new AbortController().signal);
}

async function failure(...question: Parameters<typeof ask>) {
  const outcome = await ask(...question).catch((error) => error);
  expect(outcome).toBeInstanceOf(Error);
  return outcome;
}

const moved = (status, location) => new Response(null, { status, headers: { location } });

/** A loopback server that plays `reply` for every request. */
function serve(reply: (request: Request) => Response) {
  const server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: reply });
  return { origin: server.url.origin, [Symbol.dispose]: () => server.stop(true) };
}

describe("the request", () => {
  test("carries the strict schema, a bound and the key, and brings back the usage", async () => {
    using chat = new ChatStandIn(KEY);
    const usage = { prompt_tokens: 40, completion_tokens: 7 };
    chat.answer = () => completion("None that I see.", {}, { model: "big-2026", usage });
    const tokens = { input: 40, output: 7 };
    expect(await ask(chat.env)).toEqual({ text: "None that I see.", model: "big-2026", tokens });
    expect(chat.received[0].body).toEqual({
      model: CHAT_MODEL,
      messages: [
        { role: "system", content: "Find conflicts." },
        { role: "user", content: promptOf().input },
      ],
      stream: false,
      max_tokens: MOST_OUTPUT_TOKENS,
      temperature: 0,
      response_format: {
        type: "json_schema",
        json_schema: { name: "answer", strict: true, schema },
      },
    });
  });

  test("names the store's model before the variable's", async () => {
    using chat = new ChatStandIn();
    expect((await ask(chat.env, { model: "chosen" })).model).toBe("chosen");
    expect(chat.received[0].headers.has("authorization")).toBe(false);
  });

  test("asks only OpenRouter for providers that honour the schema", () => {
    const provider = (origin, ...gone) => bodyOf(promptOf(), { origin }, new Set(gone)).provider;
    expect(provider("https://openrouter.ai")).toEqual({ require_parameters: true });
    expect(provider("https://openrouter.ai", "response_format")).toBeUndefined();
    expect(provider("https://api.openai.com")).toBeUndefined();
  });

  test.each([
    ["", "/v1/chat/completions"],
    ["/", "/chat/completions"],
    ["/v1/", "/v1/chat/completions"],
    ["/v1/chat/completions/", "/v1/chat/completions"],
    ["/api", "/api/v1/chat/completions"],
    ["/v1beta/openai/", "/v1beta/openai/chat/completions"],
    ["/deployments/a/?api-version=1#top", "/deployments/a/chat/completions?api-version=1"],
  ])("to a URL ending in '%s' reaches %s", async (typed, reached) => {
    using chat = new ChatStandIn();
    chat.path = reached.split("?")[0];
    expect((await ask({ ...chat.env, HANDOFF_CHAT_URL: chat.origin + typed })).text).toBe(NONE);
    expect(chat.received.at(-1).url.href).toBe(chat.origin + reached);
  });

  test.each([
    [{ HANDOFF_CHAT_URL: "" }, /No chat server.*HANDOFF_CHAT_URL/],
    [{ HANDOFF_CHAT_URL: "localhost:1/v1" }, /does not start with http/],
    [{ HANDOFF_CHAT_MODEL: "" }, /No chat model.*HANDOFF_CHAT_MODEL/],
    [{ HANDOFF_CHAT_KEY: `${KEY}\nmore` }, /line break.*HANDOFF_CHAT_KEY/],
  ])("is not sent with %j", async (variables, message) => {
    using chat = new ChatStandIn();
    const error = await failure({ ...chat.env, ...variables });
    expect(error).toBeInstanceOf(NotReached);
    expect(error.message).toMatch(message);
    expect(inspect(error)).not.toContain(KEY);
    expect(chat.received).toEqual([]);
  });

  test("ends when the signal aborts, and does not pass for free", async () => {
    using chat = new ChatStandIn();
    const deadline = new AbortController();
    chat.answer = () => new Promise(() => deadline.abort(new Error("late")));
    expect(await failure(chat.env, { signal: deadline.signal })).toBe(deadline.signal.reason);
  });
});

describe("a refused parameter", () => {
  test("is left out, and the schema then goes in words", async () => {
    using chat = new ChatStandIn();
    const said = "This response_format type is unavailable";
    chat.answer = (_, body) => (body.response_format ? refusal(400, said) : NONE);
    expect((await ask(chat.env)).text).toBe(NONE);
    expect(chat.received).toHaveLength(2);
    expect(chat.received[1].body.messages[0].content).toContain(JSON.stringify(schema));
  });

  test("costs a reasoning model neither the schema nor the bound", async () => {
    using chat = new ChatStandIn();
    chat.answer = (_, body) => {
      if (body.max_tokens) return refusal(400, "No 'max_tokens'. Use 'max_completion_tokens'.");
      return "temperature" in body ? refusal(400, "Unsupported", { param: "temperature" }) : NONE;
    };
    await ask(chat.env);
    expect(chat.received).toHaveLength(3);
    expect(chat.received[2].body.max_completion_tokens).toBe(MOST_OUTPUT_TOKENS);
    expect(chat.received[2].body.response_format.type).toBe("json_schema");
  });

  test("that OpenRouter does not name is looked for, the schema last", async () => {
    using chat = new ChatStandIn();
    const said = "No endpoints found that can handle the requested parameters.";
    chat.answer = (_, body) => ("temperature" in body ? refusal(404, said) : NONE);
    await ask(chat.env);
    expect(chat.received.map(({ body }) => "response_format" in body)).toEqual([true, true]);
  });

  test("is an error if the server goes on refusing", async () => {
    using chat = new ChatStandIn();
    chat.answer = () => refusal(400, "Bad response_format");
    expect((await failure(chat.env)).message).toContain("refused the request (HTTP 400)");
    expect(chat.received).toHaveLength(2);
  });

  test("is not read out of notes that the server echoes", async () => {
    using chat = new ChatStandIn();
    const detail = (input) => [{ loc: ["body"], msg: "invalid", input }];
    chat.answer = (_, body) => Response.json({ detail: detail(body) }, { status: 422 });
    const error = await failure(chat.env, { prompt: promptOf("The maximum context length is 8") });
    expect(error).not.toBeInstanceOf(TooLong);
    expect(chat.received).toHaveLength(1);
  });
});

describe("a prompt too long", () => {
  const MOST = "This model's maximum context length is 4096 tokens.";
  const llama = { type: "exceed_context_size_error", n_prompt_tokens: 8192, n_ctx: 4096 };
  const openai = { code: "context_length_exceeded" };

  test.each([
    [400, "No room", llama, 0.5],
    [400, "No room", openai, undefined],
    [400, `${MOST} However, your messages resulted in 8192 tokens.`, openai, 0.5],
    [400, `${MOST} You requested 16384 (8192 in the messages, 8192 in the completion).`, {}, 0.5],
    [400, `'max_tokens' is too large. ${MOST} Your request has 8192 input tokens.`, {}, 0.5],
    [400, "The prompt (length 8192) is longer than the maximum model length of 4096.", {}, 0.5],
    [400, `${MOST} You requested about 16384 (8192 of text input, 8192 in the output).`, {}, 0.5],
    [200, "prompt is too long: 8192 tokens > 4096 maximum", { code: 400 }, 0.5],
    [413, "Too large", {}, undefined],
  ])("is known by a %d with: %s %j", async (status, said, more, share) => {
    using chat = new ChatStandIn();
    chat.answer = () => refusal(status, said, more);
    const error = await failure(chat.env);
    expect(error).toBeInstanceOf(TooLong);
    expect(error.share).toBe(share);
    expect(chat.received).toHaveLength(1);
  });

  test("only with our bound added is asked again without the bound", async () => {
    using chat = new ChatStandIn();
    const said = `${MOST} You requested 9092 tokens (900 in the messages, 8192 in the completion).`;
    const bound = (body) => body.max_tokens ?? body.max_completion_tokens;
    chat.answer = (_, body) => (bound(body) ? refusal(400, said) : NONE);
    expect((await ask(chat.env)).text).toBe(NONE);
    expect(chat.received).toHaveLength(2);
  });

  test.each([
    ["English cut to a third", ENGLISH, { prompt_tokens: 2050 }, true],
    ["Chinese cut to a third", CHINESE, { prompt_tokens: 2050 }, true],
    ["a count that just fills a context", ENGLISH, { prompt_tokens: 4095 }, true],
    ["English, whole", ENGLISH, { prompt_tokens: 6000 }, false],
    ["Chinese at two letters a token", CHINESE, { prompt_tokens: 6400 }, false],
    ["a long rule of dashes", "-".repeat(400), { prompt_tokens: 4300 }, false],
    ["no usage", ENGLISH, null, false],
    ["zero usage", ENGLISH, { prompt_tokens: 0, prompt_tokens_details: null }, false],
    ["a count without the cache", ENGLISH, { prompt_tokens: 30 }, false],
    ["a cache apart", ENGLISH, { prompt_tokens: 900, cache_read_input_tokens: 5100 }, false],
    [
      "a cache apart, in the details",
      ENGLISH,
      { prompt_tokens: 900, prompt_tokens_details: { cached_tokens: 5100 } },
      false,
    ],
  ])("shows, or not, in the token count: %s", async (_, text, usage, cut) => {
    using chat = new ChatStandIn();
    chat.answer = () => completion(NONE, {}, { usage });
    const outcome = await ask(chat.env, { prompt: promptOf(text, 300) }).catch((error) => error);
    if (cut) expect(outcome).toBeInstanceOf(TooLong);
    else expect(outcome.text).toBe(NONE);
  });

  test("cuts the answer off, which a model that rambles to the bound does too", async () => {
    using chat = new ChatStandIn();
    const stopAt = (completion_tokens) => () =>
      completion('{"conf', { finish_reason: "length" }, { usage: { completion_tokens } });
    chat.answer = stopAt(3);
    expect(await failure(chat.env)).toBeInstanceOf(TooLong);
    chat.answer = stopAt(MOST_OUTPUT_TOKENS);
    expect((await failure(chat.env)).message).toMatch(/not finished.*Name another/);
  });
});

describe("a fault", () => {
  const ECHO = `echoed ${KEY} ${ENGLISH}`;
  const declined = { message: { content: null, refusal: ECHO } };

  test.each([
    [/not accept the key.*HANDOFF_CHAT_KEY/, true, refusal(401, ECHO)],
    [/no credit/, true, refusal(402, ECHO)],
    [/not allow this key/, true, refusal(403, ECHO)],
    [/no chat completions.*HANDOFF_CHAT_URL/, true, refusal(404, ECHO)],
    [/no model "stand-in-7b".*HANDOFF_CHAT_MODEL/, true, refusal(404, `no such model ${ECHO}`)],
    [/rate limit/, true, refusal(429, ECHO)],
    [/rate limit/, true, refusal(200, ECHO, { code: 429 })],
    [/loading its model/, true, refusal(503, ECHO)],
    [/redirects.*final address/, true, moved(302, `/${KEY}`)],
    [/failed \(HTTP 500\).*log/, false, new Response(ECHO, { status: 500 })],
    [/not a chat completion/, false, new Response(`<html>${ECHO}`)],
    [/not a chat completion/, false, Response.json({ choices: [] })],
    [/larger than 4 MiB/, false, new Response("x".repeat(5 * 2 ** 20))],
    [/declined/, false, completion(null, declined)],
    [/declined/, false, completion("", { finish_reason: "content_filter" })],
    [/empty answer/, false, completion(null)],
  ])("is told as %p, without the server's words", async (message, free, response) => {
    using chat = new ChatStandIn(KEY);
    chat.answer = () => response;
    const error = await failure(chat.env);
    expect(error.message).toMatch(message);
    expect(error.name).toBe(free ? "NotReached" : "Error");
    for (const word of [KEY, ENGLISH]) expect(`${error.stack}${error.cause}`).not.toContain(word);
  });

  test("of a server that hangs up may have cost; one that is down has not", async () => {
    const server = createServer((socket) => socket.once("data", () => socket.destroy()));
    await once(server.listen(0, "127.0.0.1"), "listening");
    const host = `127.0.0.1:${server.address().port}`;
    const env = { HANDOFF_CHAT_URL: `http://me:hunter22@${host}/v1`, HANDOFF_CHAT_MODEL: "m" };
    const dropped = await failure(env);
    await once(server.close(), "close");
    expect([dropped.name, dropped.message]).toEqual(["Error", expect.stringMatching(/closed/)]);
    const down = await failure(env);
    expect(down).toBeInstanceOf(NotReached);
    expect(down.message).toContain(`at http://${host} cannot be reached (ECONNREFUSED). Start it`);
  });
});

describe("credentials", () => {
  test("that a server echoes in its answer are hidden", async () => {
    using chat = new ChatStandIn(KEY);
    const text = `["${KEY}","${KEY.replace("/", "\\/").replace("s", "\\u0073")}"]`;
    chat.answer = () => completion([{ type: "text", text }], {}, { model: KEY });
    const reply = await ask(chat.env);
    expect([reply.text, reply.model]).toEqual(['["[hidden]","[hidden]"]', "[hidden]"]);
  });

  test("in the URL are sent as a login, and hidden too", async () => {
    using chat = new ChatStandIn();
    chat.answer = () => "p@ss word, in-the-query";
    const url = `${chat.origin.replace("//", "//me:p%40ss%20word@")}/v1?api-key=in-the-query`;
    expect((await ask({ ...chat.env, HANDOFF_CHAT_URL: url })).text).toBe("[hidden], [hidden]");
    expect(chat.received[0].headers.get("authorization")).toBe(`Basic ${btoa("me:p@ss word")}`);
  });

  test.each([307, 308])("follow a %d within the origin", async (status) => {
    using chat = new ChatStandIn(KEY);
    chat.answer = () => {
      if (chat.path === "/new") return NONE;
      chat.path = "/new";
      return moved(status, "/new");
    };
    expect((await ask(chat.env)).text).toBe(NONE);
    expect(chat.requests[1]).toEqual(chat.requests[0]);
  });

  test("stay behind when a redirect leaves the origin, and the error says so", async () => {
    using chat = new ChatStandIn(KEY);
    using old = serve(({ url }) => moved(307, chat.origin + chat.path + new URL(url).search));
    const HANDOFF_CHAT_URL = `${old.origin}/v1?key=in-the-query&version=1`;
    const error = await failure({ ...chat.env, HANDOFF_CHAT_URL });
    expect(error.message).toContain(`redirects to ${chat.origin}, to which no key is sent`);
    expect(chat.received[0].headers.has("authorization")).toBe(false);
    expect(chat.received[0].url.search).toBe("?version=1");
  });

  test.each([307, 308])("of Jev's stay behind as well, and a %d is no outage", async (status) => {
    using jev = new JevStandIn(true);
    using old = serve(() => moved(status, `${jev.url}/v1/systemone`));
    const box = await Sandbox.withStore({ ...jev.env, TYPESAFE_BASE_URL: old.origin });
    await box.ok(["add", "decisions", ENGLISH]);
    expect((await box.ok(["show"])).decisions).toMatchObject([{ text: ENGLISH }]);
    expect(jev.requests.length).toBeGreaterThan(0);
    expect(jev.requests.filter(({ headers }) => headers.has("authorization"))).toEqual([]);
  });
});

describe("the transport", () => {
  test("gives up on a loop of redirects", async () => {
    using chat = new ChatStandIn();
    chat.answer = () => moved(307, chat.path);
    expect((await failure(chat.env)).message).toContain("redirects");
    expect(chat.received).toHaveLength(6);
  });

  test("goes through the proxy in HTTP_PROXY", async () => {
    using chat = new ChatStandIn();
    const asked: string[] = [];
    const proxy = createServer(async (socket) => {
      asked.push(String((await once(socket, "data"))[0]));
      const onward = connect(Number(new URL(chat.origin).port), "127.0.0.1");
      for (const end of [socket, onward]) end.on("error", () => {});
      socket.pipe(onward).pipe(socket).write("HTTP/1.1 200 OK\r\n\r\n");
    });
    await once(proxy.listen(0, "127.0.0.1"), "listening");
    using _ = { [Symbol.dispose]: () => proxy.close() };
    const box = new Sandbox({
      ...chat.env,
      HANDOFF_CHAT_URL: "http://chat.invalid/v1",
      HTTP_PROXY: `http://127.0.0.1:${proxy.address().port}`,
    });
    await box.init("--judge", "chat");
    await box.ok(["add", "decisions", ENGLISH]);
    await box.ok(["add", "decisions", "Went with S3, the box is too small"]);
    expect(asked[0]).toContain("CONNECT chat.invalid:80");
    expect(chat.requests.at(-1).live.map(({ text }) => text)).toEqual([ENGLISH]);
  });
});
