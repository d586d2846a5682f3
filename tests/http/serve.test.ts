import { expect, test } from "bun:test";
import { execFile } from "node:child_process";
import { chmodSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { measureHttp } from "../../scripts/bench/http.ts";
import { JevStandIn } from "../support/jev-stand-in.ts";
import { BINARY, REPOSITORY, Sandbox, until } from "../support/sandbox.ts";
import { Served } from "../support/server.ts";
import { lacks } from "../support/tools.ts";

test("its first line is the address and a new token, and it listens on 127.0.0.1 alone", async () => {
  const sandbox = await Sandbox.withStore();
  await using one = await Served.start(sandbox);
  await using other = await Served.start(sandbox);
  expect(JSON.parse(one.process.output.stdout)).toEqual({
    url: expect.stringMatching(/^http:\/\/127\.0\.0\.1:\d+$/),
    token: expect.stringMatching(/^[0-9a-f]{48}$/),
  });
  expect(one.token).not.toBe(other.token);
  if (process.platform !== "linux") return;
  const port = Number(new URL(one.url).port).toString(16).toUpperCase().padStart(4, "0");
  const listening = readFileSync("/proc/net/tcp", "utf8").matchAll(
    new RegExp(`(\\w+):${port} 0+:0000 0A`, "g"),
  );
  expect([...listening].map(([, address]) => address)).toEqual(["0100007F"]);
});

test("for a person it prints a link", async () => {
  const { child, output, finished } = (await Sandbox.withStore()).start([
    "serve",
    "--port",
    "0",
    "--output",
    "text",
  ]);
  await until(() => output.stdout.includes("\n"));
  child.kill("SIGINT");
  expect(await finished).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^http:\/\/127.0.0.1:\d+\/#token=\w+\n/),
  });
});

test("it does not start without a store, or on a port that is taken", async () => {
  expect((await new Sandbox().run(["serve", "--port", "0"])).error.code).toBe("no_store");
  const sandbox = await Sandbox.withStore();
  await using server = await Served.start(sandbox);
  const second = await sandbox.run(["serve", "--port", new URL(server.url).port]);
  expect([second.code, second.error.code]).toEqual([1, "port_unavailable"]);
});

test("without --port, a second server finds a free one", async () => {
  const sandbox = await Sandbox.withStore();
  await using one = await Served.start(sandbox, []);
  await using other = await Served.start(sandbox, []);
  expect(one.url).not.toBe(other.url);
  expect((await other.get("/v1/status")).status).toBe(200);
});

test("--open gives the browser a ticket that works once, and never the token", async () => {
  const sandbox = await Sandbox.withStore();
  const browser = sandbox.write("browser", '#!/bin/sh\necho "$@" > opening && mv opening opened\n');
  chmodSync(browser, 0o755);
  await using server = await Served.start(sandbox, ["--port", "0", "--open"], {
    env: { BROWSER: browser },
  });
  await until(() => existsSync(join(sandbox.project, "opened")));
  const [address, ticket] = sandbox.read("opened").trim().split("/#ticket=");
  expect(address).toBe(server.url);
  const headers = { authorization: `Bearer ${ticket}` };
  expect((await server.get("/v1/status", headers)).status).toBe(401);
  expect((await server.post("/page/token", {}, headers)).json).toEqual({ token: server.token });
  expect((await server.post("/page/token", {}, headers)).status).toBe(401);
});

test("without a browser, --open warns and goes on", async () => {
  const env = { BROWSER: "no-such-browser" };
  await using server = await Served.start(await Sandbox.withStore(), ["--port", "0", "--open"], {
    env,
  });
  await until(() => server.process.output.stderr.includes("no-such-browser did not open the page"));
  expect((await server.get("/v1/status")).status).toBe(200);
});

test("its watchdog sends a direct edit through the gate", async () => {
  const sandbox = await Sandbox.withStore();
  await sandbox.ok(["add", "notes", "The encoder is slow"]);
  await using server = await Served.start(sandbox);
  const path = ".handoff/demo/handoff.md";
  sandbox.write(path, sandbox.read(path).replace("is slow", "is fast"));
  await until(async () =>
    (await server.get("/v1/history")).text.includes("external_write_detected"),
  );
  await until(
    async () => (await server.get("/v1/show?part=R-1")).json.text === "The encoder is fast",
  );
});

test("while a proposal is with the judge, reads are answered, and a stop waits for its verdict", async () => {
  using jev = new JevStandIn();
  const server = await Served.start(await Sandbox.withStore(jev.env));
  jev.hold();
  const writing = server.post("/v1/add", { section: "decisions", text: "Encode with AV1" });
  await until(() => jev.inFlight > 0);
  expect((await server.get("/v1/status")).json.undecided_proposals).toBe(1);
  const stopped = server.stop();
  await Bun.sleep(100);
  jev.release();
  expect((await writing).json.action).toBe("auto_commit");
  expect((await stopped).code).toBe(0);
});

test("32 clients and a command line write at once, and a kill loses nothing that was answered", async () => {
  const result = await measureHttp(BINARY, { commits: 400 });
  expect(result).toMatchObject({ clients: 32, lost: 0, verified: true });
  expect(result.commits).toBeGreaterThanOrEqual(400);
  expect(result.cli_writes).toBeGreaterThan(0);
});

const python = Bun.which("python3");
const pythonTest = test.skipIf(lacks("python3", python));

pythonTest("the Python client in docs/api.md works as printed", async () => {
  const sandbox = await Sandbox.withStore();
  await using server = await Served.start(sandbox);
  const page = readFileSync(join(REPOSITORY, "docs", "api.md"), "utf8");
  const [client, use] = [...page.matchAll(/```python\n(.*?)```/gs)].map(([, code]) => code);
  expect(client.trim().split("\n").length).toBeLessThanOrEqual(10);
  sandbox.write("steward.py", client);
  sandbox.write("serve.json", server.process.output.stdout);
  // A proxy in the environment must not be sent the token.
  using proxy = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch: () => new Response("proxied", { status: 502 }),
  });
  const env = { ...sandbox.env, PATH: process.env.PATH, http_proxy: proxy.url.origin };
  const { stdout, stderr } = await promisify(execFile)(python, ["-c", use], {
    cwd: sandbox.project,
    env,
  });
  expect(stderr).toBe("");
  expect(stdout.trim().split("\n")).toEqual(
    [...use.matchAll(/# (.*)/g)].map(([, printed]) => printed),
  );
  expect((await sandbox.ok(["show", "D-1"])).author_ref).toBe("planner");
});
