/** A ruling from an agent's shell is logged as an agent's, whichever the host. */
import { expect, test } from "bun:test";
import { execFileSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { COMMAND } from "../support/sandbox.ts";
import { storeWithConflict } from "../support/steps.ts";

test.each([
  ["make", {}, "script"],
  ["node", { CURSOR_AGENT: "1" }, "agent"],
  ["node", { CURSOR_CONVERSATION_ID: "c1" }, "agent"],
  ["kimi-code", {}, "agent"],
  ["agy", {}, "agent"],
])("under %s with %j it is logged as by: %s", async (name, variables, via) => {
  const box = await storeWithConflict();
  const host = join(box.folder, name);
  symlinkSync("/bin/bash", host);
  const ruling = [...COMMAND, "resolve", "E-1", "--reject", "--by", "Ada"];
  // The closing `:` keeps each shell alive above its child.
  const words = ["-c", `/bin/sh -c '"$@"; :' sh "$@"; :`, name, ...ruling];
  execFileSync(host, words, { cwd: box.project, env: { ...box.env, ...variables } });
  const { lines } = await box.run(["history"]);
  expect(lines.flatMap((event) => event.via ?? [])).toEqual([via]);
});
