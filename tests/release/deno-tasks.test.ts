import { expect, test } from "bun:test";
import { dirname } from "node:path";
import { VERSION } from "../../src/system/version.ts";
import { DENO, DENO_ENV, REPOSITORY, Sandbox } from "../support/sandbox.ts";

// The tasks begin with `env`. Deno would otherwise find node_modules/.bin/deno, a binary, and run
// it as JavaScript.
test("deno task start runs the product in a checkout", async () => {
  const env = { ...DENO_ENV, PATH: `${dirname(DENO[0])}:/usr/bin:/bin` };
  const options = { command: [DENO[0], "task", "start"], cwd: REPOSITORY, env };
  const { stdout } = await new Sandbox().run(["--version"], options);
  expect(stdout).toBe(`handoff-steward ${VERSION}\n`);
});
