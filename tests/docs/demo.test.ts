import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { BINARY, REPOSITORY, Sandbox } from "../support/sandbox.ts";

test("the demo tells a running agent, holds across two clones, and leaves nothing", async () => {
  const sandbox = new Sandbox();
  const command = [process.execPath, join(REPOSITORY, "scripts", "demo.ts")];
  const env = { TMPDIR: sandbox.project, BUN_RUNTIME_TRANSPILER_CACHE_PATH: "0" };
  const { code, stdout, stderr } = await sandbox.run([BINARY], { command, env });
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  const steps = stdout.split("\n\n");
  const step = (start: string) => steps.find((text) => text.startsWith(start));

  expect(step("claude:s1 starts.")).not.toContain("PostgreSQL");
  expect(step("claude:s1 reads src/store.ts.")).toContain(
    '- D-1 (decision, by "codex:s2"): "State storage uses PostgreSQL"',
  );
  expect(step("claude:s1 reads src/upload.ts.")).toEndWith("has nothing to say.");

  expect(step("kim$ handoff-steward status")).toContain("Join with: handoff-steward join video");
  expect(step("kim$ handoff-steward join")).toContain("Joined video in ~/video/.handoff/video");
  expect(step("kim$ handoff-steward add")).toMatch(/Held as E-1.*30 seconds\n +by claude:s1/s);
  expect(step("kim$ handoff-steward news")).toMatch(/E-1 \(ruling, by "Ada"\).*rejected/);

  expect([...readdirSync(sandbox.project), ...readdirSync(sandbox.home)]).toEqual([]);
});
