import { expect, test } from "bun:test";
import { connect } from "../support/mcp.ts";
import { Sandbox } from "../support/sandbox.ts";

test("Antigravity gets every result within 10 KB, and pages through all the text", async () => {
  const box = await Sandbox.withStore();
  const state = Array.from({ length: 700 }, (_, step) => `Step ${step} is done.`).join(" ");
  await box.ok(["update", "current_state", state, "--base", "0"]);
  await using server = await connect(box, { name: "antigravity-client" });
  const results = [await server.call("get_status"), await server.call("get_history")];
  let text = "";
  for (let offset = 0; offset !== null; offset = results.at(-1).next) {
    results.push(await server.call("get_status", { show: "current_state", offset }));
    text += results.at(-1).text;
  }
  expect(text).toBe(state);
  for (const result of results)
    expect(Buffer.byteLength(JSON.stringify(result))).toBeLessThanOrEqual(10_000);
});
