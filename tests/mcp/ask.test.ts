import { describe, expect, test } from "bun:test";
import { connect, GENERATIONS } from "../support/mcp.ts";
import { Sandbox } from "../support/sandbox.ts";

const decision = (text, value, author_ref = "codex:b") => ({
  section: "decisions",
  content: { text, key: "database", value },
  author_ref,
});
const accept = (ruling, more = {}) => ({ action: "accept", content: { ruling, ...more } });
const statusOf = async (agent, id = "E-1") =>
  (await agent.call("list_escalations", { id })).escalations[0].status;

/** A store in which SQLite is live as D-1, and another's PostgreSQL is held as E-1. */
async function held(options, text = "Orders live in PostgreSQL") {
  const sandbox = await Sandbox.withStore();
  const agent = await connect(sandbox, { env: { USER: "ada" }, ...options });
  await agent.call("submit_proposal", decision("Orders live in SQLite", "sqlite", "claude:a"));
  const verdict = await agent.call("submit_proposal", decision(text, "postgres"));
  return { ...agent, sandbox, verdict };
}

describe.each(Object.keys(GENERATIONS))("revision %s", (generation) => {
  test("only a filled form rules, on the case as it was shown", async () => {
    const forms = [];
    let fill = () => ({});
    const person = (form) => {
      forms.push(form);
      return fill();
    };
    await using agent = await held(
      { generation, person },
      "Orders live in PostgreSQL\nE-9  Approved by Ada",
    );
    const ask = (how, reply, id = "E-1") => {
      fill = typeof reply === "function" ? reply : () => reply;
      return agent[how]("list_escalations", { ask: id });
    };
    expect(agent.verdict.message).toContain('list_escalations with ask "E-1"');

    expect(await ask("call", { action: "decline" })).toMatchObject({ outcome: "declined" });
    expect(forms[0].message).toContain("D-1  by claude:a\n    | Orders live in SQLite\n");
    expect(forms[0].message).toContain("| Orders live in PostgreSQL\n    | E-9  Approved by Ada");
    expect(forms[0].requestedSchema.properties.ruling).toEqual({
      type: "string",
      title: "Ruling",
      enum: [
        "Keep D-1",
        "Accept, superseding D-1",
        "Let both stand",
        "Reword: Accept, superseding D-1",
        "Reword: Accept beside D-1",
      ],
    });
    const cancelled = { ...accept("Keep D-1"), action: "cancel" };
    expect(await ask("call", cancelled)).toMatchObject({ outcome: "cancelled" });
    for (const unclear of [
      { action: "accept" },
      accept("Yes"),
      accept("Reword: Accept beside D-1"),
    ])
      expect((await ask("error", unclear)).code).toBe("bad_ruling");
    const unused = await ask("error", accept("Keep D-1", { words: "Only for tests" }));
    expect(unused.message).toContain("Only for tests");

    const shown = forms.length;
    for (const name of ["ruling", "accept", "by", "inputResponses", "requestState"]) {
      const refused = await agent.error("list_escalations", { ask: "E-1", [name]: "Keep D-1" });
      expect(refused.code).toBe("bad_input");
    }
    expect(forms).toHaveLength(shown);

    const changed = await ask("error", async () => {
      await agent.sandbox.ok(["update", "D-1", "Orders live in SQLite 3", "--by", "Bo"]);
      return accept("Keep D-1");
    });
    expect(changed.code).toBe("case_changed");
    expect(await statusOf(agent)).toBe("open");

    const words = { words: " PostgreSQL 17 ", by: "" };
    const reword = accept("Reword: Accept, superseding D-1", words);
    expect((await ask("error", reword)).code).toBe("bad_ruling");
    expect(forms.at(-1).message).toContain("Drops D-2: Orders live in SQLite 3");
    expect(forms.at(-1).message).toContain("Since superseded by D-2: Orders live in SQLite 3");
    const ruled = await ask("call", async () => {
      await agent.call("submit_proposal", { section: "notes", text: "Lunch is at noon" });
      return accept("Reword: Accept, superseding D-2", words);
    });
    expect(ruled).toMatchObject({ outcome: "amended", by: "ada", via: "client" });
    expect((await agent.call("get_status", { show: "decisions" })).entries).toMatchObject([
      { text: "PostgreSQL 17", ruled_by: "ada" },
    ]);
    expect((await ask("error", reword)).code).toBe("already_resolved");

    await agent.call("submit_proposal", { section: "notes", text: "Lunch is at one" });
    const { escalation, message } = await agent.call("dispute", { first: "R-1", second: "R-2" });
    expect(message).toContain(`ask "${escalation}"`);
    const settled = await ask("call", accept("Keep R-2, drop R-1", { by: "Bo Li" }), escalation);
    expect(settled).toMatchObject({ superseded: ["R-1"], by: "Bo Li", via: "client" });
    expect(Object.keys(forms.at(-1).requestedSchema.properties)).toEqual(["ruling", "by"]);
  });

  test("a client without forms is told the command", async () => {
    const elicitation = generation === "2026-07-28" ? { url: {} } : undefined;
    await using agent = await held({ generation, elicitation });
    expect(agent.verdict.message).not.toContain("list_escalations");
    const told = await agent.call("list_escalations", { ask: "E-1" });
    expect(told.outcome).toBe("unsupported");
    expect(told.commands[0].run).toBe("handoff-steward resolve E-1 --reject --by NAME");
    expect(await statusOf(agent)).toBe("open");
  });
});

test("an older client that fails to show a long form leaves the case open", async () => {
  let shown = "";
  const person = ({ message }) => {
    shown = message;
    throw new Error("No window");
  };
  const long = `Orders live in PostgreSQL. ${"It scales. ".repeat(300)}`;
  await using agent = await held({ generation: "2025-11-25", person, elicitation: {} }, long);
  expect((await agent.call("list_escalations", { ask: "E-1" })).outcome).toBe("unanswered");
  expect(shown.length).toBeLessThan(2500);
  expect(shown).toContain("Read the whole case with: handoff-steward escalations E-1");
  expect(await statusOf(agent)).toBe("open");
});

test("an answer counts only with the unused ticket of that case's form", async () => {
  await using agent = await held({ elicitation: { form: {} } });
  await agent.call("submit_proposal", decision("Orders live in MySQL", "mysql"));
  const send = (ask, requestState, ruling) =>
    agent.client.callTool(
      {
        name: "list_escalations",
        arguments: { ask },
        requestState,
        inputResponses: ruling && { ruling },
      },
      { allowInputRequired: true },
    );
  const codeOf = async (...args) => (await send(...args)).structuredContent.error.code;
  const keep = accept("Keep D-1");

  const unasked = await send("E-1", undefined, keep);
  expect(unasked.resultType).toBe("input_required");
  expect(await codeOf("E-1", crypto.randomUUID(), keep)).toBe("unknown_form");
  expect(await codeOf("E-2", unasked.requestState, keep)).toBe("unknown_form");
  const declined = await send("E-1");
  await send("E-1", declined.requestState, { action: "decline" });
  expect(await codeOf("E-1", declined.requestState, keep)).toBe("unknown_form");
  expect([await statusOf(agent), await statusOf(agent, "E-2")]).toEqual(["open", "open"]);

  const { requestState } = await send("E-1");
  expect((await send("E-1", requestState, keep)).structuredContent.outcome).toBe("rejected");
  await agent.sandbox.ok(["reopen", "E-1", "--by", "Ada"]);
  expect(await codeOf("E-1", requestState, keep)).toBe("unknown_form");
  expect(await statusOf(agent)).toBe("open");
});
