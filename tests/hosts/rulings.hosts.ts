/**
 * Forms in real clients. The test takes the place of the window: it reads the form from the
 * protocol by which an editor drives the client, and answers there.
 */
import { expect, test } from "bun:test";
import { createInterface } from "node:readline";
import { CLIENTS, claudeWith, codexWith } from "./clients.ts";
import { DECISION, machine } from "./machine.ts";

const RIVAL = "Frames are stored as JPEG";
const ANSWER = { action: "accept", content: { ruling: "Accept, superseding D-1", by: "Ada" } };

/** `hear` takes each message of the client, and is true once the turn is over. */
const WINDOWS = {
  claude: {
    command: claudeWith(
      ...["-p", "--verbose", "--input-format", "stream-json", "--output-format", "stream-json"],
    ),
    open(send) {
      send({ type: "control_request", request_id: "1", request: { subtype: "initialize" } });
      send({ type: "user", message: { role: "user", content: "go" } });
    },
    hear({ type, request, request_id }, send, fill) {
      if (request?.subtype === "elicitation") {
        const response = fill(request.message, request.requested_schema);
        send({ type: "control_response", response: { subtype: "success", request_id, response } });
      }
      return type === "result";
    },
  },
  codex: {
    command: codexWith("app-server"),
    open(send) {
      send({ id: 1, method: "initialize", params: { clientInfo: { name: "test", version: "1" } } });
    },
    hear({ id, method, params, result }, send, fill) {
      if (method === "mcpServer/elicitation/request")
        send({ id, result: fill(params.message, params.requestedSchema) });
      if (result && id === 1) {
        send({ method: "initialized" });
        const thread = {
          model: "gpt-5.5",
          sandbox: "workspace-write",
          approvalPolicy: "on-request",
        };
        send({ id: 2, method: "thread/start", params: thread });
      }
      if (result && id === 2) {
        const turn = { threadId: result.thread.id, input: [{ type: "text", text: "go" }] };
        send({ id: 3, method: "turn/start", params: turn });
      }
      return method === "turn/completed";
    },
  },
};

/** Codex does not wait for its MCP servers before the first step. */
const stepsOf = (client) => [
  client.shell("sleep 3"),
  client.mcp("submit_proposal", { section: "decisions", content: { text: RIVAL } }),
  client.mcp("list_escalations", { ask: "E-1" }),
];

test.each(Object.keys(WINDOWS))("%s shows the form, and its answer is the ruling", async (id) => {
  using m = await machine(id);
  const { command, open, hear } = WINDOWS[id];
  m.model.play(stepsOf(m.client));
  const { child, log, finished } = m.start(command);
  const send = (message) => child.stdin.write(`${JSON.stringify(message)}\n`);
  const forms = [];
  const fill = (message, schema) => {
    forms.push({ message, schema });
    return ANSWER;
  };
  createInterface({ input: child.stdout }).on("line", (line) => {
    if (hear(JSON.parse(line), send, fill)) child.stdin.end();
  });
  open(send);
  await finished;

  expect(forms, log.text).toHaveLength(1);
  for (const side of [DECISION, RIVAL]) expect(forms[0].message).toContain(side);
  expect(forms[0].schema.properties.ruling.enum).toContain(ANSWER.content.ruling);
  expect(m.model.requests[2]).toContain("To let the user rule here");
  expect(m.model.requests[3]).toContain("E-1 is accepted");
  const { escalations } = await m.sandbox.ok(["escalations", "E-1"]);
  expect(escalations[0].ruling).toMatchObject({ outcome: "accepted", by: "Ada", via: "client" });
  expect((await m.sandbox.ok(["show"])).decisions).toMatchObject([{ text: RIVAL }]);
});

test.each(["claude", "codex", "gemini"])("%s with nobody to ask leaves it open", async (id) => {
  using m = await machine(id);
  const { seen } = await m.session(stepsOf(CLIENTS[id]));
  expect(seen[3]).toContain("so E-1 stays open");
  expect(seen[3]).toContain("handoff-steward resolve E-1 --reject --by NAME");
  expect((await m.sandbox.ok(["escalations"])).escalations).toMatchObject([{ status: "open" }]);
});
