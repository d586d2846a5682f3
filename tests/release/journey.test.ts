import { test } from "bun:test";
import { COMMAND, Sandbox } from "../support/sandbox.ts";
import { takeJourney } from "./journey.ts";

test("a user writes, is held, imports, opens the page, mounts MCP and shares", async () => {
  const box = new Sandbox();
  await takeJourney(box, COMMAND);
});
