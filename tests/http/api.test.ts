import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { allOperations } from "../../src/catalog/commands.ts";
import { JevStandIn } from "../support/jev-stand-in.ts";
import { Sandbox } from "../support/sandbox.ts";
import { Served } from "../support/server.ts";

let sandbox: Sandbox;
let server: Served;

beforeAll(async () => {
  sandbox = await Sandbox.withStore();
  server = await Served.start(sandbox);
});
afterAll(() => server.stop());

const decision = (key: string, value: string) => ({
  section: "decisions",
  content: { text: `The ${key} is ${value}`, key, value },
});
const events = async () => (await server.get("/v1/history")).lines.length;

describe("calls", () => {
  test("a read answers with the very bytes that the command prints", async () => {
    await server.post("/v1/submit", decision("门", "red"));
    for (const [path, command] of [
      ["/v1/status", "status"],
      ["/v1/show", "show"],
      ["/v1/show?part=Decisions&all", "show decisions --all"],
      ["/v1/show?at=0&all=false", "show --at 0"],
      ["/v1/diff?from=0", "diff 0"],
      ["/v1/search?text=red&limit=1", "search red --limit 1"],
      ["/v1/history?since=1", "history --since 1"],
      ["/v1/config/get", "config get"],
      ["/v1/export", "export"],
    ]) {
      const { status, text } = await server.get(path);
      expect([path, status, text]).toEqual([
        path,
        200,
        (await sandbox.run([...command.split(" "), "--json"])).stdout,
      ]);
    }
    expect((await server.post("/v1/show", { at: 0 })).json.meta.version).toBe(0);
  });

  test("a held proposal is a 200, its ruling is a script's, and a second ruling is a 409", async () => {
    const live = await server.post("/v1/submit", decision("roof", "red"));
    const held = await server.post("/v1/submit", decision("roof", "blue"));
    expect([live.status, live.json.action, held.status, held.json.action]).toEqual([
      200,
      "auto_commit",
      200,
      "escalate",
    ]);
    const ruling = {
      ids: held.json.escalation,
      by: "Ada",
      accept: true,
      supersede: [live.json.entry],
      amend: null,
    };
    expect(await server.post("/v1/resolve", ruling)).toMatchObject({
      status: 200,
      json: { outcome: "accepted", via: "script", superseded: [live.json.entry] },
    });
    expect(await server.post("/v1/resolve", ruling)).toMatchObject({
      status: 409,
      json: { error: { code: "already_resolved" } },
    });
  });

  test("a batch that stops says what it had done", async () => {
    await server.post("/v1/submit", decision("wall", "red"));
    const { escalation } = (await server.post("/v1/submit", decision("wall", "blue"))).json;
    const { status, json } = await server.post("/v1/resolve", {
      ids: [escalation, "E-99"],
      by: "Ada",
      reject: true,
    });
    expect([status, json.error.code]).toEqual([400, "unknown_id"]);
    expect(json.results).toMatchObject([{ escalation, outcome: "rejected" }]);
  });

  test("the author is the proposal's, then `as`, then the server's user", async () => {
    const authorOf = async (path: string, more: object) => {
      const { entry } = (
        await server.post(path, { section: "notes", content: crypto.randomUUID(), ...more })
      ).json;
      return (await server.get(`/v1/show?part=${entry}`)).json.author_ref;
    };
    expect(await authorOf("/v1/submit", { author_ref: "codex:1", as: "other" })).toBe("codex:1");
    expect(await authorOf("/v1/submit", { as: "机器人" })).toBe("机器人");
    expect(await authorOf("/v1/submit?as=bot", {})).toBe("bot");
    expect(await authorOf("/v1/submit", {})).toBe("tester");
  });

  test("a dry run in the query writes nothing", async () => {
    const before = await events();
    expect(
      (await server.post("/v1/submit?dry_run=true", decision("gate", "red"))).json.dry_run,
    ).toBe(true);
    expect(await events()).toBe(before);
  });

  test("a body with a byte-order mark and CRLF, sent as a form, is read", async () => {
    const body = `\ufeff${JSON.stringify({ section: "Notes", content: "Saved on Windows" }, null, 2).replaceAll("\n", "\r\n")}`;
    const headers = { "content-type": "application/x-www-form-urlencoded" };
    const { entry } = (await server.send("/v1/submit", { method: "POST", body, headers })).json;
    expect((await sandbox.ok(["show", entry])).text).toBe("Saved on Windows");
  });

  test("a listing of many pieces arrives whole", async () => {
    await sandbox.submit(
      Array.from({ length: 40 }, (_, n) => ({
        section: "notes",
        content: `${n} ${"长".repeat(3000)}`,
      })),
    );
    expect((await server.get("/v1/history")).text).toBe((await sandbox.run(["history"])).stdout);
  });
});

describe("bad input is refused by name, and nothing is written", () => {
  const json = JSON.stringify;
  const chunked = () => new Blob([" ".repeat(2 << 20)]).stream();
  test.each([
    ["broken JSON", "/v1/submit", "{section:", 400, "bad_json"],
    ["an array", "/v1/submit", "[]", 400, "bad_json"],
    ["no body", "/v1/submit", "", 400, "bad_input"],
    [
      "Latin-1",
      "/v1/submit",
      Buffer.from('{"section":"notes","content":"café"}', "latin1"),
      400,
      "bad_encoding",
    ],
    ["an unknown section", "/v1/submit", json({ section: "x", content: "y" }), 400, "bad_input"],
    [
      "a ruling as a proposal",
      "/v1/submit",
      json({ ...decision("a", "b"), resolves: "E-1" }),
      400,
      "ruling_not_allowed",
    ],
    [
      "a misspelt field",
      "/v1/add",
      json({ section: "notes", text: "x", dryrun: true }),
      400,
      "bad_usage",
    ],
    ["another store", "/v1/status?root=/", "", 400, "bad_usage"],
    ["a field given twice", "/v1/show?at=0", json({ at: 1 }), 400, "bad_usage"],
    ["a switch that is neither", "/v1/show?all=maybe", "", 400, "bad_input"],
    [
      "an author of two lines",
      "/v1/add",
      json({ section: "notes", text: "x", as: "a\nb" }),
      400,
      "bad_input",
    ],
    ["an unknown id in a listing", "/v1/history?id=D-999", "", 400, "unknown_id"],
    [
      "a long text",
      "/v1/add",
      json({ section: "notes", text: "x".repeat(32_001) }),
      413,
      "too_large",
    ],
    [
      "deep nesting",
      "/v1/submit",
      `{"x":${"[".repeat(200_000)}${"]".repeat(200_000)}}`,
      413,
      "too_large",
    ],
    [
      "deep nesting for a text",
      "/v1/search",
      `{"text":${"[".repeat(200_000)}${"]".repeat(200_000)}}`,
      413,
      "too_large",
    ],
    ["a large body", "/v1/submit", " ".repeat(2 << 20), 413, "too_large"],
    ["a large body of unstated length", "/v1/submit", chunked(), 413, "too_large"],
  ])("%s", async (_, path, body, status, code) => {
    const before = await events();
    const answer = await server.send(path, { method: "POST", body });
    expect([answer.status, answer.json.error]).toEqual([
      status,
      { code, message: expect.any(String), hint: expect.any(String) },
    ]);
    expect(await events()).toBe(before);
  });

  test("a write takes no GET", async () => {
    const { status, headers } = await server.get("/v1/add?section=notes&text=x");
    expect([status, headers.get("allow")]).toEqual([405, "POST"]);
  });
});

describe("access", () => {
  test.each(["/v1/status", "/v1/events", "/openapi.json", "/page/overview", "/v1/nothing"])(
    "%s needs the token",
    async (path) => {
      expect((await fetch(`${server.url}${path}?token=${server.token}`)).status).toBe(401);
      expect(
        (await server.get(path, { authorization: `Bearer ${server.token.slice(1)}0` })).status,
      ).toBe(401);
    },
  );

  test.each([
    [{ host: "example.com" }, "foreign_host"],
    [{ host: "127.0.0.1.example.com" }, "foreign_host"],
    [{ origin: "https://example.com" }, "foreign_origin"],
    [{ origin: "http://127.0.0.1:1" }, "foreign_origin"],
    [{ origin: "null" }, "foreign_origin"],
  ])("%j is refused even with the token", async (headers, code) => {
    for (const path of ["/", "/v1/status"])
      expect(await server.get(path, headers)).toMatchObject({
        status: 403,
        json: { error: { code } },
      });
  });

  test("a tunnel from another local port is let in", async () => {
    const headers = { host: "localhost:9000", origin: "http://localhost:9000" };
    expect((await server.get("/v1/status", headers)).status).toBe(200);
  });

  test("the page's own files hold neither the token nor the document", async () => {
    const page = await fetch(server.url);
    expect(page.headers.get("content-security-policy")).toContain("default-src 'none'");
    expect(await page.text()).not.toMatch(new RegExp(`${server.token}|video pipeline`));
  });

  test("nothing that installs, runs a command or takes a path is offered", async () => {
    const names = `init import restore use archive redact config/set watch serve mcp hook login doctor share join handoff/create
      install install-skill install-mcp install-hooks install-service uninstall`;
    for (const name of names.split(/\s+/))
      expect([name, (await server.post(`/v1/${name}`, {})).status]).toEqual([name, 404]);
    const elsewhere = join(sandbox.folder, "elsewhere");
    const { json } = await server.post("/v1/submit", {
      section: "notes",
      content: "Stays here",
      root: elsewhere,
    });
    expect([json.store, existsSync(elsewhere)]).toEqual([sandbox.root, false]);
    // 4096 is the length that only a path's field has.
    expect((await server.get("/openapi.json")).text).not.toContain('"maxLength":4096');
  });
});

test("OpenAPI describes every route, from the schemas that check it", async () => {
  const { json: api, text } = await server.get("/openapi.json");
  const routes = (await allOperations("http")).map(({ name }) => `/v1/${name.replace(" ", "/")}`);
  expect(Object.keys(api.paths).sort()).toEqual([...routes, "/v1/events"].sort());
  expect(api.servers).toEqual([{ url: server.url }]);
  const proposal = api.paths["/v1/submit"].post.requestBody.content["application/json"].schema;
  expect(proposal.required).toEqual(["section", "content"]);
  expect(proposal.properties.section.enum).toContain("dead_ends");
  expect(api.paths["/v1/search"].get.parameters).toContainEqual(
    expect.objectContaining({
      name: "limit",
      required: false,
      schema: expect.objectContaining({ type: "integer", maximum: 1000 }),
    }),
  );
  for (const [, pointer] of text.matchAll(/"\$ref":"#\/([^"]+)"/g))
    expect(api).toHaveProperty(pointer.split("/"));
  for (const path of ["/v1/history", "/v1/status"]) {
    const [type] = Object.keys(api.paths[path].get.responses[200].content);
    expect((await server.get(path)).headers.get("content-type")).toStartWith(type);
  }
  expect(Object.keys(api.paths["/v1/history"].get.responses[200].content)).toEqual([
    "application/x-ndjson",
  ]);
});

test("a rejection by the judge is a 200 too", async () => {
  using jev = new JevStandIn();
  jev.answers = { update_kind: { unrelated: 1 } };
  await using judged = await Served.start(await Sandbox.withStore(jev.env));
  expect(await judged.post("/v1/submit", decision("lunch", "soup"))).toMatchObject({
    status: 200,
    json: { action: "reject", reason: "unrelated" },
  });
});
