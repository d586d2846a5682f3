/** A real llama-server on loopback, behind a relay that notes each exchange. */
import { Sandbox, until } from "../support/sandbox.ts";

export const CONTEXT = 2048;
export const MODEL = "smollm2";
const KEY = "llama-test-0123456789";

export async function startLlama() {
  const { LLAMA_SERVER, LLAMA_MODEL } = process.env;
  if (!LLAMA_SERVER || !LLAMA_MODEL) throw new Error("Run these tests with: npm run test:llama");
  const free = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response() });
  const { origin, port } = free.url;
  await free.stop(true);

  const flags = {
    "--model": LLAMA_MODEL,
    "--alias": MODEL,
    "--host": "127.0.0.1",
    "--port": port,
    "--api-key": KEY,
    "--ctx-size": String(CONTEXT),
    "--parallel": "1",
    "--threads": "1",
  };
  // The sandbox ends it after the last test.
  const box = new Sandbox({ OMP_NUM_THREADS: "1", MKL_NUM_THREADS: "1" });
  const { child, output } = box.start(Object.entries(flags).flat(), { command: [LLAMA_SERVER] });
  await until(async () => {
    if (child.exitCode !== null) throw new Error(`llama-server ended:\n${output.stderr}`);
    return (await fetch(`${origin}/health`).catch(() => undefined))?.ok;
  }, "llama-server to load the model");

  const exchanges: { notes; status: number; reply }[] = [];
  const relay = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    idleTimeout: 0,
    async fetch(request) {
      const { method, headers, signal } = request;
      const body = await request.text();
      const address = origin + new URL(request.url).pathname;
      const response = await fetch(address, { method, headers, body, signal });
      const notes = JSON.parse(JSON.parse(body).messages.at(-1).content);
      exchanges.push({ notes, status: response.status, reply: await response.clone().json() });
      return response;
    },
  });
  const env = {
    HANDOFF_CHAT_URL: `${relay.url.origin}/v1`,
    HANDOFF_CHAT_MODEL: MODEL,
    HANDOFF_CHAT_KEY: KEY,
  };
  return { env, exchanges, stop: () => relay.stop(true) };
}
