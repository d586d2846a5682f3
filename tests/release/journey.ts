/** A user's first hour, which every way of installing the product must get through. */
import { expect } from "bun:test";
import { join } from "node:path";
import { connect } from "../support/mcp.ts";
import { Sandbox } from "../support/sandbox.ts";
import { Served } from "../support/server.ts";

const DECISION = "State storage uses PostgreSQL";
const RIVAL = ["add", "decisions", "Use MongoDB for state", "--as", "codex"];

/** Follows the page's links and imports as a browser does, and returns the paths that loaded. */
async function loadPage(served: Served) {
  const page = await (await served.fetch("/")).text();
  const paths = new Set([...page.matchAll(/(?:src|href)="(\/[^"]+)"/g)].map(([, path]) => path));
  const scanner = new Bun.Transpiler({ loader: "js" });
  for (const path of paths) {
    const response = await served.fetch(path);
    const body = await response.text();
    expect([path, response.status, body.length > 0]).toEqual([path, 200, true]);
    if (!path.endsWith(".ts")) continue;
    for (const imported of scanner.scan(body).imports)
      paths.add(new URL(imported.path, served.url + path).pathname);
  }
  return [...paths];
}

export async function takeJourney(box: Sandbox, command: string[]) {
  const options = { command };
  const remote = join(box.folder, "remote.git");
  box.git(["init", "--bare", remote]);
  box.git(["init"]);
  box.write("HANDOFF.md", "# Handoff\n\n## Next steps\n\n- Write the muxer's tests\n");
  box.git(["add", "."]);
  box.git(["commit", "-m", "Start"]);
  box.git(["remote", "add", "origin", remote]);
  box.git(["push", "origin", "main"]);

  await box.ok(["init", "--goal", "Ship the video pipeline"], options);
  await box.ok(["add", "decisions", DECISION], options);
  expect((await box.run(RIVAL, options)).code).toBe(3);
  await box.ok(["import", "HANDOFF.md"], options);
  {
    await using served = await Served.start(box, ["--port", "0"], options);
    expect(await loadPage(served)).toContain("/http/page/views/ruling.ts");
    expect((await served.stop()).stderr).toBe("");
  }
  {
    await using mcp = await connect(box, { command: [...command, "mcp"] });
    expect(JSON.stringify(await mcp.call("get_status"))).toContain(DECISION);
  }

  await box.ok(["share", "--git"], options);
  const colleague = new Sandbox();
  colleague.git(["clone", remote, "."]);
  await colleague.ok(["join", "--git"], options);
  expect((await colleague.run(["brief"], options)).stdout).toContain("Write the muxer's tests");
  const rival = ["add", "decisions", "State storage uses SQLite"];
  expect((await colleague.run(rival, options)).code).toBe(3);
  await box.ok(["sync"], options);
  expect((await box.run(["escalations"], options)).stdout).toContain("State storage uses SQLite");
  await box.ok(["verify"], options);
}
