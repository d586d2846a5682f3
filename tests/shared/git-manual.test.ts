/** What the manual says of sharing through git is so. */
import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { errorReply } from "../../src/http/replies.ts";
import { failure } from "../../src/system/errors.ts";
import { BINARY, REPOSITORY, Sandbox } from "../support/sandbox.ts";
import { gitTeam } from "./team.ts";

test("the recipe for a CI job works as it is written", async () => {
  const { remote, machines } = await gitTeam(1);
  await machines[0].ok(["add", "decisions", "Encode at night"]);
  const manual = readFileSync(join(REPOSITORY, "docs", "sharing.md"), "utf8");
  const [recipe] = /^git clone --depth[^`]+/m.exec(manual);
  const job = new Sandbox({ REPOSITORY_URL: `file://${remote.path}`, JOB_ID: "7" });
  job.env.PATH = `${dirname(BINARY)}:${job.env.PATH}`;
  const { code, stdout } = await job.run([recipe], { command: ["/bin/sh", "-ec"] });
  expect(code).toBe(0);
  expect(stdout).toContain("Encode at night");
  expect((await machines[0].ok(["show"])).completed).toMatchObject([{ author_ref: "ci:7" }]);
});

test("over HTTP a remote that is away is a 503, as a database is", () => {
  for (const code of ["remote_unreachable", "database_unreachable"])
    expect(errorReply(failure(code, "Away.", "Wait.")).status).toBe(503);
});
