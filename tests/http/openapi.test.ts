/** The results that OpenAPI describes are those that the server sends. */
import { afterAll, beforeAll, expect, test } from "bun:test";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { CfWorkerJsonSchemaValidator } from "@modelcontextprotocol/client/validators/cf-worker";
import { resultSchemas, SCHEMAS_FILE } from "../../scripts/result-schemas.ts";
import { Sandbox } from "../support/sandbox.ts";
import { Served } from "../support/server.ts";

let sandbox: Sandbox;
let server: Served;
let api: { paths: object; components: object };
let closedApi: typeof api;

/** The published schemas allow for later fields. Closed, they show a field that no type has. */
const closed = (_key, value) =>
  value?.type === "object" && value.properties ? { additionalProperties: false, ...value } : value;

beforeAll(async () => {
  sandbox = await Sandbox.withStore();
  server = await Served.start(sandbox);
  const { json, text } = await server.get("/openapi.json");
  [api, closedApi] = [json, JSON.parse(text, closed)];
});
afterAll(() => server.stop());

const validator = new CfWorkerJsonSchemaValidator();

function faultOf({ paths, components }, path: string, type: string, value: unknown) {
  const { get, post } = paths[path];
  const { schema } = (get ?? post).responses[200].content[type];
  return validator.getValidator({ ...schema, components })(value).errorMessage;
}

test("the result schemas are up to date (if not: npm run docs)", async () => {
  expect(readFileSync(SCHEMAS_FILE, "utf8")).toBe(await resultSchemas());
});

test("a reply with a field missing, mistyped or undeclared does not validate", async () => {
  const { json } = await server.get("/v1/status");
  const { goal, ...rest } = json;
  const fault = (value, by = api) => faultOf(by, "/v1/status", "application/json", value);
  expect(fault(json)).toBeUndefined();
  expect(fault(rest)).toContain("goal");
  expect(fault({ ...json, goal: 7 })).toContain('Expected "string"');
  expect(fault({ ...json, more: 7 }, closedApi)).toContain("additional");
});

test("a real reply of every route validates", async () => {
  const called = new Set(["/v1/events"]);
  const faults: string[] = [];
  const sayMore = new Set<string>();
  async function call(command: string, input = {}) {
    const path = `/v1/${command.replace(" ", "/")}`;
    const { status, headers, lines, text } = await server.post(path, input);
    expect([path, status, lines.length > 0], text).toEqual([path, 200, true]);
    const [type] = headers.get("content-type").split(";");
    for (const line of lines) {
      if (faultOf(closedApi, path, type, line)) sayMore.add(path);
      const fault = faultOf(api, path, type, line);
      if (fault) faults.push(`${path}: ${fault.slice(0, 300)} in ${JSON.stringify(line)}`);
    }
    called.add(path);
    return lines[0];
  }

  await keepNotes(call);
  await workAsTeam(call);
  await handOver(call);
  for (const command of ["status", "show", "brief", "config get", "verify", "history", "export"])
    await call(command);

  expect(faults).toEqual([]);
  expect([...sayMore]).toEqual([]);
  expect([...called].sort()).toEqual(Object.keys(api.paths).sort());
});

async function keepNotes(call) {
  const door = (value) => ({ text: `The door is ${value}`, key: "door", value });
  const live = await call("add", { section: "decisions", ...door("red") });
  const held = await call("submit", { section: "decisions", content: door("blue") });
  const other = await call("add", { section: "decisions", ...door("green") });
  await call("escalations");
  await call("escalations", { id: held.escalation });
  await call("withdraw", { id: other.escalation });
  await call("resolve", { ids: held.escalation, by: "Ada", reject: true });
  const note = await call("add", { section: "notes", text: "Paint dries overnight" });
  const { entry } = await call("update", { target: note.entry, text: "Paint dries slowly" });
  await call("dispute", { first: live.entry, second: entry, why: "It is not dry" });
  await call("escalations", { all: true });
  const step = await call("add", { section: "next_actions", text: "Buy brushes" });
  await call("done", { ids: step.entry });
  const spare = await call("add", { section: "notes", text: "The ladder is in the shed" });
  await call("remove", { ids: spare.entry });
  for (const part of [live.entry, "decisions", "goal"]) await call("show", { part });
  const older = await call("add", { section: "notes", text: "Use the wide brush" });
  const newer = await call("add", { section: "notes", text: "Use the roller" });
  await call("replace", { old: older.entry, with: newer.entry });
  await call("reopen", { id: held.escalation, by: "Ada" });
  await call("add", { section: "evidence_log", text: "It fits", evidence: ["plans/door.md"] });
  await call("review");
  await call("search", { text: "door" });
  await call("diff", { from: 0 });
  await call("config get", { key: "judge" });
  await call("rollback", { to: 1 });
  await call("recheck");
  await call("reconcile");
}

async function workAsTeam(call) {
  const claimed = async (title, more = {}) => {
    const { id } = await call("task add", { title, ...more });
    await call("task claim", { id });
    return id;
  };
  const id = await claimed("Sand the door", { gate: true });
  await call("task done", { id, result: "Smooth" });
  await call("task gate", { id, verdict: "passed", reason: "It is smooth", as: "reviewer" });
  await call("task fail", { id: await claimed("Prime it"), reason: "No primer" });
  await call("task handoff", {
    id: await claimed("Paint it"),
    to: "codex",
    title: "Varnish it",
    result: "Red",
  });
  const released = await claimed("Hang it");
  await call("task release", { id: released });
  await call("task update", { id: released, description: "On new hinges" });
  await call("task cancel", { id: released, reason: "No door" });
  await call("task show", { id });
  for (const input of [{ id }, { id: "E-2" }, { timeout: 0 }]) await call("wait", input);

  const packet = { context: "A door", task: "Measure it", boundaries: "Read", return_format: "cm" };
  const sent = await call("dispatch create", { to: "codex", ...packet });
  await call("dispatch return", { id: sent.id, nonce: sent.nonce, result: "200", as: "codex" });
  await call("dispatch show", { id: sent.id });
  await call("dispatch close", { id: sent.id });
  await call("dispatch list", { all: true });

  await call("inbox send", { text: "The door is dry", to: "tester", as: "codex" });
  expect((await call("news")).news.at(-1)).toMatchObject({ text: "The door is dry" });
  await call("journal add", { text: "Two coats were enough" });
  for (const command of ["task list", "task graph", "inbox list", "inbox read", "journal list"])
    await call(command);
}

async function handOver(call) {
  const git = (...args) => execFileSync("git", args, { cwd: sandbox.project, env: sandbox.env });
  git("init", "--quiet");
  git("-c", "user.name=Ada", "-c", "user.email=ada@example.com", "commit", "--allow-empty", "-m.");
  const create = ["handoff", "create", "--writable", "src", "--next", "Hang it", "--check", "true"];
  const { id: target } = await sandbox.ok(create);
  await call("handoff show", { target });
  await call("handoff verify", { target });
  await call("handoff accept", { target, as: "codex" });
  await call("handoff close", { target, outcome: "cancelled", summary: "No door", as: "codex" });
  await call("handoff list", { all: true });
}
