import * as z from "zod/mini";
import { defineOperation } from "../operations/operation.ts";

export const mcp = defineOperation({
  name: "mcp",
  summary: "Serve the MCP tools on standard input and output",
  details: "An agent host starts it; `install-mcp` registers it. It stops when its input ends.",
  examples: ["mcp", "mcp --root ./stores/goal-1"],
  input: z.object({}),
  access: "write",
  doors: ["cli"],
  run: async (_, context): Promise<void> => (await import("./stdio.ts")).serveOnStdio(context),
  text: () => "",
});

export const operations = [mcp];
