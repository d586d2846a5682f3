import { expect } from "bun:test";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { COMMAND, type Sandbox } from "./sandbox.ts";

export const GENERATIONS = { "2025-11-25": "legacy", "2026-07-28": { pin: "2026-07-28" } } as const;

interface Options {
  name?: string;
  generation?: keyof typeof GENERATIONS;
  command?: string[];
  cwd?: string;
  env?: Record<string, string>;
  /** The person who fills in forms, and the client's declaration that it shows them. */
  person?: (form: object) => object;
  elicitation?: object;
}

/**
 * The official client on a server of its own. Every answer is checked to be bounded, and the same
 * in both forms.
 */
export async function connect(sandbox: Sandbox, options: Options = {}) {
  const {
    name = "test-client",
    generation = "2026-07-28",
    command = [...COMMAND, "mcp"],
    person,
    elicitation = person && { form: {} },
  } = options;
  const { HANDOFF_AUTHOR, ...inherited } = sandbox.env;
  const variables = Object.entries({ ...inherited, ...options.env }).map(
    ([key, value]) => `${key}=${value}`,
  );
  const client = new Client(
    { name, version: "1.0.0" },
    {
      versionNegotiation: { mode: GENERATIONS[generation] },
      capabilities: elicitation && { elicitation },
    },
  );
  if (person) client.setRequestHandler("elicitation/create", ({ params }) => person(params));
  // The transport adds variables of this process, which `env -i` takes out again.
  const args = ["-i", ...variables, ...command];
  await client.connect(
    new StdioClientTransport({
      command: "/usr/bin/env",
      args,
      cwd: options.cwd ?? sandbox.project,
    }),
  );

  async function answer(tool: string, given: object, isError: boolean) {
    const result = await client.callTool({ name: tool, arguments: { ...given } });
    const [{ text }] = result.content;
    if (result.isError !== isError)
      throw new Error(`${tool} ${isError ? "succeeded" : "failed"}: ${text}`);
    expect(Buffer.byteLength(text)).toBeLessThanOrEqual(20_000);
    expect(JSON.parse(text)).toEqual(result.structuredContent);
    return JSON.parse(text);
  }

  return {
    client,
    call: (tool: string, given = {}) => answer(tool, given, false),
    error: async (tool: string, given = {}) => (await answer(tool, given, true)).error,
    [Symbol.asyncDispose]: () => client.close(),
  };
}
