import { describe, expect, test } from "bun:test";
import { once } from "node:events";
import { statSync } from "node:fs";
import { connect, createServer, type Socket } from "node:net";
import { JevStandIn, KEY } from "../support/jev-stand-in.ts";
import { Sandbox } from "../support/sandbox.ts";
import { MONGO, POSTGRES, range, storeOnJev, texts } from "../support/steps.ts";

const OUTAGES = ["unauthorized", "no_credit", "rate_limit", "unavailable", "overloaded", "stall"];
const GARBAGE = [
  "html",
  "cut_json",
  "missing_answer",
  "wrong_type",
  "out_of_range",
  "unknown_label",
];

describe("it fails closed, and recheck finishes the proposal once Jev is back", () => {
  async function heldThenFinished(box: Sandbox, env: object, recover: () => void) {
    const { code, json, stdout } = await box.run(["add", "decisions", POSTGRES], { env });
    expect([code, json.reason, json.version]).toEqual([3, "judge_unavailable", 0]);
    const brief = box.read(".handoff/demo/escalations/esc-1.json");
    expect(JSON.parse(brief).proposal.text).toBe(POSTGRES);
    expect(stdout + brief).not.toContain(KEY);
    const early = await box.run(["recheck"], { env });
    expect([early.code, early.json.waiting]).toEqual([3, ["E-1"]]);
    recover();
    await box.ok(["config", "set", "judge_deadline_seconds", "20"]);
    expect((await box.ok(["recheck"])).results).toMatchObject([
      { action: "auto_commit", entry: "D-1" },
    ]);
    expect(await box.ok(["status"])).toMatchObject({ version: 1, pending_escalations: 0 });
  }

  test.each([...OUTAGES, ...GARBAGE])("%s", async (fault) => {
    using jev = new JevStandIn();
    const box = await storeOnJev(jev);
    if (fault === "stall") await box.ok(["config", "set", "judge_deadline_seconds", "0.3"]);
    jev.fault = fault;
    await heldThenFinished(box, {}, () => (jev.fault = undefined));
  });

  test("nothing listens", async () => {
    using jev = new JevStandIn();
    const box = await storeOnJev(jev);
    const gone = new JevStandIn();
    const { env } = gone;
    gone[Symbol.dispose]();
    await box.ok(["config", "set", "judge_deadline_seconds", "0.5"]);
    await heldThenFinished(box, env, () => {});
  });

  test("no key", async () => {
    using jev = new JevStandIn();
    await heldThenFinished(await storeOnJev(jev), { TYPESAFE_API_KEY: undefined }, () => {});
  });
});

test.each(["firewall", "too_large", "too_many_tokens", "refusal", "truncated"])(
  "a refusal is not tried again by itself: %s",
  async (fault) => {
    using jev = new JevStandIn();
    const box = await storeOnJev(jev);
    jev.fault = fault;
    expect((await box.run(["add", "decisions", POSTGRES])).json.reason).toBe("judge_refused");
    jev.fault = undefined;
    expect((await box.ok(["recheck"])).results).toEqual([]);
    expect((await box.ok(["recheck", "E-1"])).results).toMatchObject([{ entry: "D-1" }]);
  },
);

test("a live entry that Jev refuses does not hold up every later proposal", async () => {
  using jev = new JevStandIn();
  const box = await storeOnJev(jev);
  jev.fault = (body) => (JSON.stringify(body).includes("DROP TABLE") ? "firewall" : undefined);
  await box.run(["add", "decisions", "Never run DROP TABLE"]);
  await box.ok(["resolve", "E-1", "--accept", "--by", "Ada"]);
  expect(await box.ok(["add", "decisions", POSTGRES])).toMatchObject({
    entry: "D-2",
    warnings: [expect.stringContaining("D-1")],
  });
});

test("two hundred decisions are all compared, in requests that fit, and the log names model and requests", async () => {
  using jev = new JevStandIn();
  const box = await Sandbox.withStore();
  await box.submit(
    range(200).map((index) => ({
      section: "decisions",
      content: `Team t${index} owns ${"模块".repeat(200)} m${index}`,
    })),
  );
  await box.ok(["config", "set", "judge", "jev"]);
  const verdict = await box.ok(
    ["add", "decisions", POSTGRES, "--summary", "approved by the owner"],
    { env: jev.env },
  );
  expect(verdict.gate).toEqual({
    judge: "jev",
    model: "jev-1.14.0",
    checked: 200,
    candidates: 200,
  });
  for (const { questions, bytes } of jev.requests) {
    expect(Object.keys(questions).length).toBeLessThanOrEqual(64);
    expect(bytes).toBeLessThanOrEqual(65_536);
  }
  expect(JSON.stringify(jev.requests)).not.toMatch(/approved by|tester/);
  const { answers } = (await box.run(["history", verdict.proposal])).lines.at(-1);
  expect(answers.request_ids).toHaveLength(jev.requests.length);
  expect(answers.update_kind.confidence).toBe(1);
});

test("after a switch to Jev, recheck raises what the local judge let through, once", async () => {
  using jev = new JevStandIn();
  jev.conflict = () => 0.9;
  const box = await Sandbox.withStore();
  await box.ok(["add", "decisions", "Clips stay on our own hardware"]);
  await box.ok(["add", "decisions", "A vendor hosts the footage"]);
  await box.ok(["config", "set", "judge", "jev"]);
  expect((await box.run(["recheck"], { env: jev.env })).json).toMatchObject({
    reviewed: 2,
    opened: ["E-1"],
  });
  expect(await box.ok(["recheck"], { env: jev.env })).toMatchObject({ reviewed: 0, opened: [] });
  expect((await box.ok(["show"])).decisions).toHaveLength(2);
});

test("login saves a key that only its user can read, and that key is refused as text", async () => {
  using jev = new JevStandIn();
  const box = new Sandbox({ TYPESAFE_BASE_URL: `${jev.url}/v1/` });
  const { path } = await box.ok(["login"], { input: `export TYPESAFE_API_KEY="${KEY}"\r\n` });
  expect(statSync(path).mode & 0o777).toBe(0o600);
  expect((await box.init()).judge).toBe("jev");
  expect((await box.ok(["add", "decisions", POSTGRES])).gate.judge).toBe("jev");
  const { code, stderr } = await box.run(["add", "notes", `The key is ${KEY}`]);
  expect([code, stderr]).toEqual([2, expect.not.stringContaining(KEY)]);
});

test("a .env or bunfig.toml in the working folder changes nothing", async () => {
  using jev = new JevStandIn();
  const box = new Sandbox();
  box.write(".env", `TYPESAFE_BASE_URL=${jev.url}\nHANDOFF_STORE=elsewhere\n`);
  box.write("bunfig.toml", 'preload = ["./preload.js"]\n');
  box.write("preload.js", "process.exit(9)");
  expect(await box.init()).toMatchObject({ judge: "local", root: box.root });
});

describe("proxies", () => {
  /**
   * A loopback proxy that notes what it is asked for, and connects every request to the stand-in.
   */
  async function proxyTo(jev: JevStandIn, kind: string) {
    const asked: string[] = [];
    const next = async (socket: Socket) => (await once(socket, "data"))[0] as Buffer;
    const server = createServer(async (socket) => {
      socket.on("error", () => {});
      const opening = await next(socket);
      if (kind === "socks5") socket.write(Buffer.from([5, 0]));
      asked.push((kind === "socks5" ? await next(socket) : opening).toString("latin1"));
      socket
        .pipe(connect(Number(new URL(jev.url).port), "127.0.0.1").on("error", () => {}))
        .pipe(socket);
      socket.write(
        kind === "socks5" ? Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]) : "HTTP/1.1 200 OK\r\n\r\n",
      );
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    return {
      asked,
      url: `${kind}://127.0.0.1:${server.address().port}`,
      [Symbol.dispose]: () => server.close(),
    };
  }

  test.each([
    ["http", "HTTP_PROXY"],
    ["socks5", "ALL_PROXY"],
  ])("a %s proxy in %s is used, but never for loopback", async (kind, name) => {
    using jev = new JevStandIn();
    using proxy = await proxyTo(jev, kind);
    const box = await Sandbox.withStore({ ...jev.env, [name]: proxy.url });
    await box.ok(["add", "decisions", POSTGRES]);
    expect(proxy.asked).toEqual([]);
    await box.ok(["add", "notes", MONGO], { env: { TYPESAFE_BASE_URL: "http://judge.invalid" } });
    expect(proxy.asked).toEqual([expect.stringContaining("judge.invalid")]);
    expect(texts((await box.ok(["show"])).notes)).toEqual([MONGO]);
  });
});
