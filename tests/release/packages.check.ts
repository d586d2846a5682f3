/**
 * `npm run test:packages`: installs the committed tree as its users do. It needs the npm registry.
 */
import { expect, test } from "bun:test";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { DENO, DENO_ENV, REPOSITORY, Sandbox } from "../support/sandbox.ts";

const npm = (cwd: string, ...args: string[]) =>
  execFileSync("npm", [...args, "--silent"], { cwd, encoding: "utf8" }).trim();

const PROGRAM = `import { Steward, type Verdict } from "handoff-steward";
const steward = new Steward({ author: "app" });
const verdict: Verdict = await steward.add({ section: "notes", text: String(Math.random()) });
const updated: Verdict = await steward.update({ target: verdict.entry ?? "", evidence: ["program.ts"] });
console.log(JSON.stringify(updated));
await steward.close();
`;

test.each([
  [
    "the tarball",
    (folder: string) => join(folder, npm(REPOSITORY, "pack", "--pack-destination", folder)),
  ],
  ["a git URL", () => `git+file://${REPOSITORY}`],
])("npm installs %s", async (_, source) => {
  const box = new Sandbox();
  box.write("package.json", '{"type": "module"}');
  npm(box.project, "install", "--no-audit", source(box.folder));
  const bin = (name: string) => [join(box.project, "node_modules", ".bin", name)];
  const command = bin("handoff-steward");
  await box.ok(["init", "--goal", "Try the package"], { command });

  const ping = '{"jsonrpc":"2.0","id":1,"method":"ping"}\n';
  expect(
    (await box.run([], { command: bin("handoff-steward-mcp"), input: ping })).json,
  ).toMatchObject({ id: 1 });

  await box.ok(["install-hooks", "--agent", "claude"], { command });
  expect(readFileSync(join(box.home, ".claude", "settings.json"), "utf8")).toContain(
    "handoff-steward/dist/handoff-steward",
  );

  const program = box.write("program.ts", PROGRAM);
  for (const runtime of [[process.execPath], [DENO[0], "run", "--check", "-A"]]) {
    const { stdout, stderr } = await box.run([program], { command: runtime, env: DENO_ENV });
    expect(stdout || stderr).toContain('"action":"auto_commit"');
  }
});
