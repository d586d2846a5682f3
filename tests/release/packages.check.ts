/**
 * `npm run test:packages`: installs the committed tree as its users do. It needs the npm registry.
 */
import { expect, test } from "bun:test";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { DENO, DENO_ENV, REPOSITORY, Sandbox } from "../support/sandbox.ts";
import { takeJourney } from "./journey.ts";

const GIT_URL = `git+file://${REPOSITORY}`;
const installer = new Sandbox();

/** Of this machine's settings, npm gets only the way to its registry. */
const NPM_ENV = {
  HOME: installer.home,
  PATH: `${dirname(Bun.which("node"))}:${dirname(Bun.which("npm"))}:/usr/bin:/bin`,
  npm_config_audit: "false",
};
for (const name of ["registry", "cafile", "proxy", "https-proxy"]) {
  const value = execFileSync("npm", ["config", "get", name], { encoding: "utf8" }).trim();
  if (value !== "null") NPM_ENV[`npm_config_${name}`] = value;
}

const npm = (cwd: string, ...args: string[]) =>
  execFileSync("npm", args, { cwd, env: NPM_ENV, encoding: "utf8", stdio: "pipe" }).trim();

const pack = (source: string, folder: string) =>
  join(folder, npm(folder, "pack", "--silent", source));

const PROGRAM = `import { Steward, type Verdict } from "handoff-steward";
const steward = new Steward({ author: "app" });
const verdict: Verdict = await steward.add({ section: "notes", text: String(Math.random()) });
const updated: Verdict = await steward.update({ target: verdict.entry ?? "", evidence: ["program.ts"] });
const held: Verdict = await steward.add({ section: "decisions", text: "State storage uses MySQL" });
const imported = await steward.import({ path: "HANDOFF.md" });
console.log(JSON.stringify({ updated, held, imported }));
await steward.close();
`;

test.each([
  ["the tarball", (folder: string) => pack(REPOSITORY, folder)],
  ["a git URL", () => GIT_URL],
])("npm installs %s in a project", async (_, source) => {
  const box = new Sandbox();
  box.write("package.json", '{"type": "module"}');
  box.write(".gitignore", "node_modules\n");
  npm(box.project, "install", source(box.folder));
  const bin = (name: string) => [join(box.project, "node_modules", ".bin", name)];
  const command = bin("handoff-steward");
  await takeJourney(box, command);

  const ping = '{"jsonrpc":"2.0","id":1,"method":"ping"}\n';
  expect(
    (await box.run([], { command: bin("handoff-steward-mcp"), input: ping })).json,
  ).toMatchObject({ id: 1 });

  await box.ok(["install-hooks", "--agent", "claude"], { command });
  expect(readFileSync(join(box.home, ".claude", "settings.json"), "utf8")).toContain(
    "handoff-steward/dist/handoff-steward",
  );

  // The store is shared by now, so the library writes through git.
  const program = box.write("program.ts", PROGRAM);
  for (const runtime of [[process.execPath], [DENO[0], "run", "--check", "-A"]]) {
    const step = `Try ${runtime[0]}`;
    box.write("HANDOFF.md", `## Next steps\n\n- ${step}\n`);
    const outcome = await box.run([program], { command: runtime, env: DENO_ENV });
    expect(outcome.stdout || outcome.stderr).toContain('"action":"auto_commit"');
    expect(outcome.json.held.action).toBe("escalate");
    expect((await box.run(["show", "next_actions"], { command })).stdout).toContain(step);
  }
});

test("npm installs globally what it packs from a git URL, and says so if given the URL", async () => {
  const box = new Sandbox();
  const prefix = join(box.folder, "global");
  const install = (source: string) => npm(box.folder, "install", "-g", "--prefix", prefix, source);
  expect(() => install(GIT_URL)).toThrow("npm pack --silent GIT_URL");
  install(pack(GIT_URL, box.folder));
  const command = [join(prefix, "bin", "handoff-steward")];
  await takeJourney(box, command);
  const env = { PATH: `${prefix}/bin:/usr/bin:/bin` };
  const { checks } = await box.ok(["doctor"], { command, env });
  expect(checks.find(({ name }) => name === "binary").ok).toBe(true);
});
