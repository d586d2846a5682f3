import { describe, expect, test } from "bun:test";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parse } from "@decimalturn/toml-patch";
import { createAgentModel } from "../../src/judge/agent/model.ts";
import { NotReached, TooLong } from "../../src/judge/model.ts";
import { FAILS, fakeAgent, isRunning, SAYS } from "../support/fake-agent.ts";
import { REPOSITORY, Sandbox, until } from "../support/sandbox.ts";

const NOTES = { goal: "Ship", new: [{ id: "P-1", text: "/clear zebra @a.txt \\@b $skill !ls" }] };
const PROMPT = {
  system: "Find clashes.",
  input: JSON.stringify(NOTES),
  schema: { type: "object" },
};
const ANSWER = '{"conflicts":[]}';

const ask = (sandbox, model?, signal = new AbortController().signal) =>
  createAgentModel(sandbox.environment, model).ask(PROMPT, signal);

const faultOf = (sandbox, model?, signal?) =>
  ask(sandbox, model, signal).then(
    () => expect.unreachable(),
    (error) => error,
  );

const gone = (call) => until(() => !call.pids.some(isRunning) && !existsSync(dirname(call.cwd)));

const MODELS = { claude: "claude-haiku-5-5", codex: "gpt-6-luna", gemini: "gemini-3.5-flash-lite" };
const LOGINS = { claude: "claude auth login", codex: "codex login", gemini: "/auth" };
const OFFLINE = {
  claude: "API Error: Connection refused (ECONNREFUSED)",
  codex: "Connection failed: error sending request",
  gemini: "exception TypeError: fetch failed sending request",
};
const TOO_OLD = {
  claude: "error: unknown option '--safe-mode'",
  codex: "error: unexpected argument '--ignore-rules' found",
  gemini: "Unknown arguments: skip-trust, skipTrust",
};
const OVERFLOWS = {
  claude: "Prompt is too long",
  codex: "Your input exceeds the context window of this model.",
  gemini: "The input token count (3000000) exceeds the maximum number of tokens allowed (1048576).",
};

describe.each(Object.keys(MODELS))("%s", (name) => {
  test("answers from an empty folder, with the notes as inert text on standard input", async () => {
    const sandbox = new Sandbox({ TYPESAFE_API_KEY: "ours", CLAUDECODE: "1", A_KEY: "theirs" });
    const agent = fakeAgent(sandbox, name, SAYS[name](ANSWER));
    const tokens = { input: 100, output: 7 };
    expect(await ask(sandbox)).toEqual({ text: ANSWER, model: MODELS[name], tokens });
    const [call] = agent.calls;
    expect(JSON.parse(call.input)).toEqual(NOTES);
    expect(call.input).not.toMatch(/[@$]/);
    expect(JSON.stringify([call.args, call.env])).not.toContain("zebra");
    expect(call.files).toEqual(name === "gemini" ? [".gemini"] : []);
    expect(existsSync(dirname(call.cwd))).toBe(false);
    expect(call.env.A_KEY).toBe("theirs");
    expect(Object.keys(call.env).join()).not.toMatch(/HANDOFF|TYPESAFE|CLAUDECODE/);
  });

  test("prose comes back as it is, even if it reads like an error", async () => {
    const sandbox = new Sandbox();
    fakeAgent(sandbox, name, SAYS[name]("Status 429 is a rate limit."));
    expect((await ask(sandbox)).text).toBe("Status 429 is a rate limit.");
  });

  const secret = "sk-secret zebra";
  test.each([
    ["a lapsed login", FAILS[name](401, secret), NotReached, LOGINS[name]],
    ["a rate limit", FAILS[name](429, secret), NotReached, "usage limit. Wait"],
    ["an unknown model", FAILS[name](404, secret), NotReached, "config set model"],
    ["an outage", FAILS[name](503, secret), NotReached, "overloaded. Try again"],
    ["no network", FAILS[name](null, OFFLINE[name]), NotReached, "Check the network"],
    ["an old client", { stderr: TOO_OLD[name], code: 2 }, NotReached, "too old"],
    ["an overflow", FAILS[name](400, OVERFLOWS[name]), TooLong, "too long"],
    ["a crash", { stderr: secret, code: 3 }, Error, "exit code 3 and no answer. Try it"],
  ])("%s gives its cause and mend, and nothing private", async (_, script, kind, words) => {
    const sandbox = new Sandbox();
    fakeAgent(sandbox, name, script);
    const fault = await faultOf(sandbox);
    expect(fault.constructor).toBe(kind);
    expect(fault.message).toContain(words);
    expect(fault.message).not.toMatch(/sk-secret|zebra/);
  });
});

describe("a client that stays", () => {
  const retry = { type: "system", subtype: "api_retry", error_status: 429, retry_delay_ms: 54459 };

  test.each([
    [[], "claude did not answer in time. Raise judge_deadline_seconds"],
    [[{ ...retry, error_status: null, retry_delay_ms: 500 }], "claude cannot reach its provider"],
  ])(
    "dies with its children at the deadline, which gives the best cause",
    async (events, words) => {
      const sandbox = new Sandbox();
      const agent = fakeAgent(sandbox, "claude", { events, hangs: true });
      const next = fakeAgent(sandbox, "codex", SAYS.codex(ANSWER));
      const deadline = new AbortController();
      const fault = faultOf(sandbox, undefined, deadline.signal);
      await until(() => agent.calls.length);
      await Bun.sleep(200);
      expect(agent.calls[0].pids.map(isRunning)).toEqual([true, true]);
      deadline.abort();
      expect((await fault).message).toContain(words);
      await gone(agent.calls[0]);
      expect(next.calls).toEqual([]);
    },
  );

  test("dies, and its folder goes, when we are killed", async () => {
    const sandbox = new Sandbox();
    const agent = fakeAgent(sandbox, "claude", { hangs: true });
    const script = `import { createAgentModel } from "./src/judge/agent/model.ts";
      await createAgentModel({ cwd: "/", variables: process.env })
        .ask(${JSON.stringify(PROMPT)}, new AbortController().signal);`;
    const { child } = sandbox.start(["-e", script], {
      command: [process.execPath],
      cwd: REPOSITORY,
    });
    await until(() => agent.calls.length);
    expect(agent.calls[0].pids.map(isRunning)).toEqual([true, true]);
    child.kill("SIGKILL");
    await gone(agent.calls[0]);
  });

  test("is not left to retry its built-in provider with no network", async () => {
    const sandbox = new Sandbox();
    const message = "Reconnecting... 2/5 (stream disconnected: Connection refused (os error 111))";
    fakeAgent(sandbox, "codex", { events: [{ type: "error", message }], hangs: true });
    expect((await faultOf(sandbox)).message).toStartWith("codex cannot reach its provider");
  });

  test("is not waited for once it has answered, or has met a long rate limit", async () => {
    const sandbox = new Sandbox();
    const first = fakeAgent(sandbox, "claude", { events: [retry], hangs: true });
    const second = fakeAgent(sandbox, "codex", { ...SAYS.codex(ANSWER), hangs: true });
    expect((await ask(sandbox)).model).toBe(MODELS.codex);
    for (const agent of [first, second]) await gone(agent.calls[0]);
  });
});

describe("choosing", () => {
  test("the first that answers is used, unless one is picked", async () => {
    const sandbox = new Sandbox();
    fakeAgent(sandbox, "claude", FAILS.claude(null, "Not logged in · Please run /login"));
    fakeAgent(sandbox, "codex", SAYS.codex(ANSWER));
    const last = fakeAgent(sandbox, "gemini", SAYS.gemini(ANSWER));
    expect((await ask(sandbox)).model).toBe(MODELS.codex);
    expect(last.calls).toEqual([]);
    sandbox.env.HANDOFF_JUDGE_AGENT = "claude";
    expect((await faultOf(sandbox)).message).toStartWith("claude is not logged in");
  });

  test("when all fail each cause is given, and a crash may have cost something", async () => {
    const sandbox = new Sandbox();
    fakeAgent(sandbox, "claude", { code: 1 });
    fakeAgent(sandbox, "gemini", FAILS.gemini(429, "Slow down"));
    const fault = await faultOf(sandbox);
    expect(fault.message).toMatch(/^claude ended .* gemini has reached/);
    expect(fault).not.toBeInstanceOf(NotReached);
  });

  test("with none on PATH, nothing was reached", async () => {
    const fault = await faultOf(new Sandbox({ PATH: "" }));
    expect(fault).toEqual(new NotReached(fault.message));
    expect(fault.message).toContain("Install one");
  });

  test("the model setting is one name, and never a flag or a variable", async () => {
    const sandbox = new Sandbox();
    const agent = fakeAgent(sandbox, "claude", SAYS.claude(ANSWER));
    for (const model of ["--yolo", "a --yolo", 'a"\nb="c', "$HOME", "a=b", "a\n"]) {
      expect((await faultOf(sandbox, model)).message).toContain("not a model's name");
    }
    await ask(sandbox, "us.anthropic/opus-5:0[1m]");
    expect(agent.calls).toHaveLength(1);
    expect(agent.calls[0].args).toContain("--model=us.anthropic/opus-5:0[1m]");
  });
});

describe("Codex's own provider", () => {
  const GATEWAY = `\ufeffmodel = "house-model"\r
model_provider = "our.gateway"
cli_auth_credentials_store = "keyring"
notify = ["say"]
[model_providers."our.gateway"]
base_url = "http://127.0.0.1:1/v1"
experimental_bearer_token = "sk-bearer"
http_headers = { X-Key = "sk-header" }
[model_providers.unused]
base_url = "http://127.0.0.1:2/v1"
`;

  function withConfig(text) {
    const sandbox = new Sandbox({ CODEX_HOME: "../work" });
    mkdirSync(join(sandbox.folder, "work"));
    writeFileSync(join(sandbox.folder, "work", "config.toml"), text);
    return { sandbox, agent: fakeAgent(sandbox, "codex", SAYS.codex(ANSWER)) };
  }

  test("is carried over with its model, and its secrets stay out of the arguments", async () => {
    const { sandbox, agent } = withConfig(GATEWAY);
    expect((await ask(sandbox)).model).toBe("house-model");
    expect((await ask(sandbox, "other")).model).toBe("other");
    const [{ args, env }] = agent.calls;
    const settings = parse(args.flatMap((arg) => arg.split("--config=").slice(1)).join("\n"));
    expect(settings).toMatchObject({
      model_provider: "our.gateway",
      cli_auth_credentials_store: "keyring",
    });
    const provider = settings.model_providers["our.gateway"];
    expect(provider.base_url).toBe("http://127.0.0.1:1/v1");
    expect(env[provider.env_key]).toBe("sk-bearer");
    expect(env[provider.env_http_headers["X-Key"]]).toBe("sk-header");
    expect(env.CODEX_HOME).toBe(join(sandbox.folder, "work"));
    expect(args.join(" ")).not.toMatch(/sk-(bearer|header)|notify|unused/);
  });

  test("without one, the user's dear model gives way to the cheap one", async () => {
    expect((await ask(withConfig('model = "gpt-6.3-astra"').sandbox)).model).toBe(MODELS.codex);
  });

  test.each([
    ['model_provider = "sk-open', "cannot be read"],
    ['openai_base_url = "http://me:sk-word@127.0.0.1:1"', "a key in its provider's address"],
    [GATEWAY.replace("http_headers", "query_params"), "a key in its provider's address"],
  ])("settings that cannot be carried over send nothing (%#)", async (text, words) => {
    const { sandbox, agent } = withConfig(text);
    const { message } = await faultOf(sandbox);
    expect(message).toContain(words);
    expect(message).not.toContain("sk-");
    expect(agent.calls).toEqual([]);
  });
});
