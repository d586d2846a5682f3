import { expect, test } from "bun:test";
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { SKILL_FILES } from "../../src/agents/skill.ts";
import { CLI_COMMANDS } from "../../src/cli/commands.ts";
import { commandsIn, shellIn } from "../support/pages.ts";
import { REPOSITORY, Sandbox } from "../support/sandbox.ts";

const FOLDER = join(REPOSITORY, "skill");
const SKILL = SKILL_FILES["SKILL.md"];

test("every file of the skill is embedded, and every link leads to one", () => {
  const files = readdirSync(FOLDER, { recursive: true }).filter((path) => path.endsWith(".md"));
  expect(SKILL_FILES).toEqual(
    Object.fromEntries(files.map((path) => [path, readFileSync(join(FOLDER, path), "utf8")])),
  );
  const linked = new Set([...SKILL.matchAll(/\]\((.+?)\)/g)].map(([, path]) => path));
  expect(["SKILL.md", ...linked].sort()).toEqual(files.sort());
});

test("its front matter follows the Agent Skills rules, and it is short", () => {
  const { name, description, compatibility } = parse(SKILL.split("---\n")[1]);
  expect(name).toBe("handoff-steward");
  expect(description.length).toBeWithin(1, 1025);
  expect(description).toContain("hand this off");
  expect(compatibility.length).toBeWithin(1, 501);
  expect(Buffer.byteLength(SKILL)).toBeLessThan(7000);
});

test.each(Object.keys(SKILL_FILES))("every command in %s runs as shown", async (path) => {
  const sandbox = await Sandbox.withStore();
  sandbox.git(["init"]);
  for (const file of ["src/worker.ts", "src/muxer.ts", "docs/spec.md", "audit.md"])
    sandbox.write(file, "first\n");
  sandbox.git(["add", "."]);
  sandbox.git(["commit", "-m", "Start"]);
  sandbox.write("src/worker.ts", "second\n");
  const shell = shellIn(sandbox);
  const commands = commandsIn(SKILL_FILES[path]);
  expect(commands.length).toBeGreaterThan(2);
  let nonce = "";
  for (const { command, exit } of commands) {
    const { status, stdout, stderr } = shell(command.replace("NONCE", nonce));
    nonce = /"nonce":"(\w+)"/.exec(stdout)?.[1] ?? nonce;
    expect(status, `${command}${stdout}${stderr}`).toBe(exit);
  }
});

test("a command within a sentence runs too, and no flag is named that no command takes", async () => {
  const text = Object.values(SKILL_FILES).join("\n");
  const shell = shellIn(new Sandbox());
  for (const [, command] of text.matchAll(/`(handoff-steward [^`]+)`/g))
    expect(shell(command).status).toBe(0);
  const modules = await Promise.all(Object.values(CLI_COMMANDS).map((load) => load()));
  const fields = modules
    .flatMap(({ operations }) => operations)
    .flatMap(({ input }) => Object.keys(input.shape));
  for (const [, flag] of text.matchAll(/[` ]--([a-z][a-z-]+)/g))
    expect(["as", "root", "output", "help", ...fields]).toContain(flag.replaceAll("-", "_"));
});

test("it loads under Deno", () => {
  const sandbox = new Sandbox({ DENO_NO_UPDATE_CHECK: "1" });
  const program = `import { SKILL_FILES } from "./src/agents/skill.ts"; console.log(JSON.stringify(SKILL_FILES));`;
  const deno = join(REPOSITORY, "node_modules", "deno", "deno");
  const options = { cwd: REPOSITORY, env: sandbox.env, input: program, encoding: "utf8" };
  expect(JSON.parse(spawnSync(deno, ["run", "--no-lock", "-A", "-"], options).stdout)).toEqual(
    SKILL_FILES,
  );
});

test("it teaches replacing, and never a person's --by", () => {
  expect(SKILL).toContain("--replaces");
  expect(Object.values(SKILL_FILES).join("\n")).not.toMatch(/--by\b/);
});
