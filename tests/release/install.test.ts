import { afterAll, beforeAll, expect, test } from "bun:test";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { BINARY, REPOSITORY, Sandbox, until } from "../support/sandbox.ts";

const release = new Sandbox().project;
const platform = `${process.platform}-${process.arch}`;
/** Changes what the server sends for the binary. */
let spoil: ((bytes: Buffer) => Response) | undefined;
const requested: string[] = [];
const server = Bun.serve({
  hostname: "127.0.0.1",
  port: 0,
  fetch(request) {
    const name = new URL(request.url).pathname.slice(1);
    requested.push(name);
    if (!existsSync(join(release, name))) return new Response("", { status: 404 });
    const bytes = readFileSync(join(release, name));
    return spoil && name.endsWith(".gz") ? spoil(bytes) : new Response(bytes);
  },
});
const url = `http://127.0.0.1:${server.port}`;

beforeAll(() => {
  writeFileSync(
    join(release, `handoff-steward-${platform}.gz`),
    Bun.gzipSync(readFileSync(BINARY), { level: 1, library: "libdeflate" }),
  );
  execFileSync(
    process.execPath,
    ["scripts/release.ts", "--base-url", `${url}/`, "--assemble", "--out", release],
    {
      cwd: REPOSITORY,
    },
  );
}, 120_000);
afterAll(() => server.stop(true));

/** Runs a line on a PATH that has the system's tools, and stand-ins that fail for Node and Bun. */
async function shell(box: Sandbox, line: string, env = {}) {
  for (const name of ["node", "bun"])
    chmodSync(box.write(`tools/${name}`, "#!/bin/sh\nexit 127\n"), 0o755);
  const PATH = `${box.project}/tools:/usr/bin:/bin`;
  const child = spawn("/bin/sh", ["-c", line], {
    cwd: box.project,
    env: { HOME: box.home, PATH, ...env },
  });
  const [stdout, stderr, [code]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, "close"),
  ]);
  return { code, stdout, stderr };
}

const install = (box: Sandbox, env = {}) => shell(box, `curl -fsSL ${url}/install.sh | sh`, env);

test("one line installs it, and it works without Node or Bun", async () => {
  const box = new Sandbox();
  box.write("../home/.claude/settings.json", "{}");
  const { code, stdout } = await install(box);
  expect([code, stdout]).toEqual([
    0,
    expect.stringMatching(/not on your PATH.*handoff-steward install/s),
  ]);
  const steps = [
    'export PATH="$HOME/.local/bin:$PATH"',
    "handoff-steward install-skill",
    "handoff-steward doctor --live",
    `${REPOSITORY}/scripts/smoke.sh "$HOME/.local/bin/handoff-steward"`,
    `echo '{"jsonrpc":"2.0","id":1,"method":"ping"}' | handoff-steward-mcp`,
  ];
  expect(await shell(box, steps.join(" && "))).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('"jsonrpc"'),
  });
});

test("it upgrades under a running watchdog, and a bad download leaves the old one working", async () => {
  const box = await Sandbox.withStore();
  const folder = join(box.home, "my tools");
  const env = { HANDOFF_STEWARD_INSTALL_DIR: folder };
  const command = [join(folder, "handoff-steward")];
  await install(box, env);
  const watchdog = box.start(["watch", "--interval", "0.05"], { command });
  const { ino } = statSync(command[0]);
  for (const [cause, spoiler] of [
    ["hash", (bytes) => new Response(bytes.subarray(0, 100_000))],
    ["hash", () => new Response("<html>Sign in to the network</html>")],
    ["download", () => new Response("", { status: 500 })],
  ]) {
    spoil = spoiler;
    expect(await install(box, env)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(cause),
    });
    expect(statSync(command[0]).ino).toBe(ino);
  }
  spoil = undefined;
  expect((await install(box, env)).code).toBe(0);
  expect(statSync(command[0]).ino).not.toBe(ino);
  expect(readdirSync(folder).sort()).toEqual(["handoff-steward", "handoff-steward-mcp"]);
  box.write(
    ".handoff/demo/handoff.md",
    `${box.read(".handoff/demo/handoff.md")}- After the upgrade\n`,
  );
  await until(() => watchdog.output.stdout.includes("Added R-1"));
  watchdog.child.kill();
  expect((await box.ok(["status"], { command })).version).toBe(1);
});

test("a script that was cut off does nothing", async () => {
  const box = new Sandbox();
  const size = statSync(join(release, "install.sh")).size;
  for (const missing of [2, 4, 200, 1000])
    await shell(box, `head -c ${size - missing} ${release}/install.sh | sh`);
  expect(readdirSync(box.home)).toEqual([]);
});

test.each([
  ["Darwin", "arm64", "glibc", "darwin-arm64"],
  ["Darwin", "x86_64", "glibc", "darwin-x64"],
  ["Linux", "aarch64", "musl libc", "linux-arm64-musl"],
  ["Linux", "riscv64", "glibc", undefined],
  ["MINGW64_NT", "x86_64", "glibc", undefined],
])("%s on %s with %s asks for %s", async (system, machine, libc, expected) => {
  const box = new Sandbox();
  const tools = {
    uname: `[ "$1" = -s ] && echo ${system} || echo ${machine}`,
    ldd: `echo ${libc}`,
    sysctl: "exit 1",
  };
  for (const [name, script] of Object.entries(tools))
    chmodSync(box.write(`tools/${name}`, `#!/bin/sh\n${script}\n`), 0o755);
  const { stderr } = await install(box);
  if (expected) expect(requested.at(-1)).toBe(`handoff-steward-${expected}.gz`);
  else expect(stderr).toContain("There is no binary for");
});
