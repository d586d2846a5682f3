import { describe, expect, test } from "bun:test";
import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { applyPatch, parsePatch } from "diff";
import { planInstall } from "../../src/agents/install/install.ts";
import { findSites } from "../../src/agents/install/sites.ts";
import { SKILL_FILES } from "../../src/agents/skill.ts";
import { BINARY, Sandbox } from "../support/sandbox.ts";
import { binaryAt, mark, parsed, put, snapshot } from "./home.ts";

const CLAUDE = `{
\t// Mine
\t"hooks": {
\t\t"SessionStart": [
\t\t\t{ "hooks": [{ "type": "command", "command": "other-tool hook session-start --agent claude" }] } // keep this
\t\t],
\t\t"PreToolUse": [ ],
\t\t"Stop": [{ "hooks": [{ "type": "command", "command": "handoff-steward hook file-changed && say done" }] }]
\t},
\t"model": "opus" /* for now */
}`;

const CODEX = `# My settings
model = "gpt-5.5"   # the fast one
ratio = 1.0

[mcp_servers.docs]
command = 'docs-server'

# The end
`;

const SKILL = ".agents/skills/handoff-steward";
const read = (sandbox, path) => readFileSync(join(sandbox.home, path), "utf8");
const commandsOf = (groups) => groups.flatMap(({ hooks }) => hooks.map(({ command }) => command));

/** A home that other tools have lived in, with settings linked from a folder of dotfiles. */
function livedIn(save = (text) => text) {
  const sandbox = new Sandbox();
  mark(sandbox, ".claude");
  symlinkSync("../dotfiles/claude.json", join(sandbox.home, ".claude/settings.json"));
  put(sandbox.home, "dotfiles/claude.json", save(CLAUDE));
  chmodSync(
    put(sandbox.home, ".claude.json", save('{"numStartups":12345678901234567890,"mcpServers":{}}')),
    0o600,
  );
  put(sandbox.home, ".codex/config.toml", save(CODEX));
  put(
    sandbox.home,
    ".gemini/settings.json",
    save('{\n    "theme": "暗色", // trailing comma\n}\n'),
  );
  put(sandbox.home, ".cursor/hooks.json", "");
  put(sandbox.home, ".kimi/config.toml", save('default_model = "k2"\nhooks = []\n'));
  put(sandbox.home, ".config/opencode/opencode.jsonc", save("// Nothing yet\n"));
  return sandbox;
}

describe("other people's settings", () => {
  test.each([
    ["as typed", (text) => text],
    ["with a byte-order mark and CRLF", (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`],
  ])("%s: kept by two installs, and given back byte for byte", async (_, save) => {
    const sandbox = livedIn(save);
    sandbox.git(["init"]);
    sandbox.write(".git/hooks/pre-commit", "#!/bin/sh\nlint\n");
    const [home, project] = [snapshot(sandbox.home), snapshot(sandbox.project)];
    for (const command of ["install-mcp", "install-hooks", "install-skill"])
      await sandbox.ok([command]);
    expect((await sandbox.ok(["install"])).changed).toBe(false);

    const { hooks } = parsed(sandbox.home, ".claude/settings.json");
    expect(commandsOf(hooks.SessionStart)).toEqual([
      "other-tool hook session-start --agent claude",
      `${BINARY} hook session-start --agent claude`,
    ]);
    expect(Object.keys(parsed(sandbox.home, ".codex/config.toml").mcp_servers)).toEqual([
      "docs",
      "handoff-steward",
    ]);
    expect(parsed(sandbox.home, ".kimi/config.toml").hooks).toHaveLength(7);
    expect(read(sandbox, ".codex/config.toml").startsWith(save(CODEX))).toBe(true);
    for (const comment of ["// Mine", "}, // keep this", "/* for now */"])
      expect(read(sandbox, "dotfiles/claude.json")).toContain(comment);
    expect(/(?<!\r)\n/.test(read(sandbox, "dotfiles/claude.json"))).toBe(
      !save("\n").includes("\r"),
    );
    expect(lstatSync(join(sandbox.home, ".claude/settings.json")).isSymbolicLink()).toBe(true);
    expect(lstatSync(join(sandbox.home, ".claude.json")).mode & 0o777).toBe(0o600);

    await sandbox.ok(["uninstall"]);
    expect([snapshot(sandbox.home), snapshot(sandbox.project)]).toEqual([home, project]);
    expect((await sandbox.ok(["uninstall"])).changed).toBe(false);
  });

  test("a dry run writes nothing, and its diff gives the files that the real run writes", async () => {
    const sandbox = livedIn();
    for (const command of ["install", "uninstall"]) {
      const before = snapshot(sandbox.home);
      const { diff } = await sandbox.ok([command, "--dry-run"]);
      expect(snapshot(sandbox.home)).toEqual(before);
      const content = (path) => (existsSync(path) ? readFileSync(path, "utf8") : "");
      const patches = parsePatch(diff).filter(
        ({ hunks }) => !hunks[0].lines[0].includes("link to "),
      );
      const predicted = patches.map((patch) => {
        const path = patch.newFileName === "/dev/null" ? patch.oldFileName : patch.newFileName;
        return [path, applyPatch(content(path), patch)];
      });
      expect(predicted).toHaveLength(11 + Object.keys(SKILL_FILES).length);
      await sandbox.ok([command]);
      expect(predicted.map(([path]) => [path, content(path)])).toEqual(predicted);
    }
  });

  test("a dry run does not print a neighbour's token", async () => {
    const sandbox = new Sandbox();
    const token = `ghp_${"a1B2".repeat(9)}`;
    put(
      sandbox.home,
      ".cursor/mcp.json",
      JSON.stringify({ mcpServers: { hub: { env: { TOKEN: token } } } }),
    );
    const { diff } = await sandbox.ok(["install-mcp", "--dry-run"]);
    expect([diff.includes('"hub"'), diff.includes(token)]).toEqual([true, false]);
  });

  test.each([
    [".claude.json", '{\n  "a": 1\n  "b": 2\n}', "does not parse (line 3: comma expected)"],
    [".claude.json", "[]", "object expected"],
    [
      ".claude.json",
      '{"mcpServers": {},\n"mcpServers": {}}',
      'line 2: "mcpServers" is given twice',
    ],
    [".claude.json", '{"mcpServers": []}', 'other than named entries under "mcpServers"'],
    [
      ".claude.json",
      '{"mcpServers": {"handoff-steward": {"url": "http://localhost/"}}}',
      "is not this program",
    ],
    [".claude.json", Buffer.from("\ufeff{}", "utf16le"), "is not UTF-8"],
    [
      ".cursor/hooks.json",
      '{"hooks": {"preToolUse": {}}}',
      'other than a list under "hooks.preToolUse"',
    ],
    [".codex/config.toml", 'a = 1\nb = "open\n', "does not parse (line 2"],
    [
      ".config/opencode/plugins/handoff-steward.js",
      "export const Mine = 1;",
      "was not written by this program",
    ],
    [`${SKILL}/SKILL.md`, "---\nname: mine\n---\n", "is another skill"],
  ])("%s holding %j is refused by name, and nothing is written", async (path, content, why) => {
    const sandbox = livedIn();
    put(sandbox.home, path, content);
    const before = snapshot(sandbox.home);
    const { code, error } = await sandbox.run(["install"]);
    expect([code, error.code, error.path]).toEqual([2, "bad_settings", join(sandbox.home, path)]);
    expect(error.message).toContain(why);
    await sandbox.ok(["uninstall"]);
    expect(snapshot(sandbox.home)).toEqual(before);
  });

  test("what the user changes after the install outlives a refresh and the uninstall", async () => {
    const sandbox = livedIn();
    binaryAt(sandbox, "old/steward").run("install");
    const settings = parsed(sandbox.home, ".claude/settings.json");
    settings.hooks.PreToolUse[0].hooks.push({ type: "command", command: "my-check" });
    settings.hooks.SessionStart.push({ hooks: [{ type: "command", command: "later" }] });
    put(sandbox.home, ".claude/settings.json", JSON.stringify(settings));
    const approval = 'default_tools_approval_mode = "approve"\n';
    put(
      sandbox.home,
      ".codex/config.toml",
      `${read(sandbox, ".codex/config.toml").replace("env_vars = [", 'env_vars = ["MINE", ')}${approval}\n[tui]\nx = 1\n`,
    );
    put(sandbox.home, `${SKILL}/my-notes.md`, "Mine");

    const { items } = await sandbox.ok(["install"]);
    expect(
      new Set(items.filter(({ part }) => part !== "skill").map(({ action }) => action)),
    ).toEqual(new Set(["updated"]));
    expect(JSON.stringify(snapshot(sandbox.home))).not.toContain("old/steward");
    const { hooks } = parsed(sandbox.home, ".claude/settings.json");
    expect(commandsOf(hooks.PreToolUse)).toEqual([
      `${BINARY} hook guard --agent claude`,
      "my-check",
    ]);
    expect(commandsOf(hooks.SessionStart).slice(1)).toEqual([
      `${BINARY} hook session-start --agent claude`,
      "later",
    ]);
    expect(parsed(sandbox.home, ".codex/config.toml").mcp_servers["handoff-steward"]).toMatchObject(
      {
        command: BINARY,
        default_tools_approval_mode: "approve",
        env_vars: expect.arrayContaining(["MINE", "TYPESAFE_API_KEY"]),
      },
    );

    await sandbox.ok(["uninstall"]);
    expect(
      Object.values(parsed(sandbox.home, ".claude/settings.json").hooks).flatMap(commandsOf),
    ).toEqual([
      "other-tool hook session-start --agent claude",
      "later",
      "my-check",
      "handoff-steward hook file-changed && say done",
    ]);
    expect(read(sandbox, ".codex/config.toml")).toBe(`${CODEX}\n[tui]\nx = 1\n`);
    expect(Object.keys(snapshot(join(sandbox.home, SKILL)))).toEqual(["my-notes.md"]);
  });

  test("uninstall works without the installer's own records", async () => {
    const sandbox = livedIn();
    await sandbox.ok(["install", "--agent", "all"]);
    rmSync(join(sandbox.home, ".local"), { recursive: true });
    await sandbox.ok(["uninstall"]);
    const left = JSON.stringify(snapshot(sandbox.home)).replace(
      "handoff-steward hook file-changed && say",
      "",
    );
    expect(left).not.toContain("handoff-steward");
    expect(read(sandbox, ".codex/config.toml")).toBe(CODEX);
  });

  test("a file that the host rewrites between our reading and writing is left to the host", () => {
    const sandbox = livedIn();
    const plan = planInstall(sandbox.environment, findSites(sandbox.environment), ["mcp"]);
    writeFileSync(join(sandbox.home, ".claude.json"), '{"numStartups":2}');
    expect(() => plan.apply()).toThrow("changed just now");
    expect(read(sandbox, ".claude.json")).toBe('{"numStartups":2}');
  });
});

describe("choosing hosts and folders", () => {
  const agentsOf = ({ items }) => [...new Set(items.map(({ agent }) => agent))];

  test("a host is found by its executable, named in any spelling, and never invented", async () => {
    const sandbox = new Sandbox();
    expect(await sandbox.ok(["install"])).toMatchObject({
      changed: false,
      notes: [expect.stringContaining("--agent")],
    });
    put(sandbox.folder, "bin/agy", "");
    expect(
      agentsOf(
        await sandbox.ok(["install", "--dry-run"], { env: { PATH: join(sandbox.folder, "bin") } }),
      ),
    ).toEqual(["antigravity"]);
    const named = await sandbox.ok([
      "install",
      "--dry-run",
      "--agent",
      "Claude-Code, agy",
      "--agent",
      "claude",
    ]);
    expect(agentsOf(named)).toEqual(["claude", "antigravity"]);
    for (const args of [
      ["--agent", "emacs"],
      ["claude"],
      ["--project", "absent"],
      ["--codex-home", "absent"],
    ]) {
      expect((await sandbox.run(["install", ...args])).code).toBe(2);
    }
    expect(snapshot(sandbox.home)).toEqual({});
  });

  test("a moved config folder is followed", async () => {
    const sandbox = new Sandbox();
    for (const folder of ["a", "b"]) mark(sandbox, folder);
    const { items } = await sandbox.ok(["install"], {
      env: { CLAUDE_CONFIG_DIR: "~/a", COPILOT_HOME: join(sandbox.home, "b") },
    });
    expect(items.map(({ path }) => path.slice(sandbox.home.length + 1))).toEqual([
      ...["a/skills/handoff-steward", "a/.claude.json", "a/settings.json"],
      ...["b/skills/handoff-steward", "b/mcp-config.json", "b/hooks/handoff-steward.json"],
    ]);
  });

  test("further Codex homes are set up, remembered and cleared, also where they share a file", async () => {
    const sandbox = new Sandbox();
    for (const folder of ["main", "codex-a", "codex-b"]) mark(sandbox, folder);
    symlinkSync("../main/config.toml", join(sandbox.home, "codex-a/config.toml"));
    const env = { CODEX_HOME: join(sandbox.home, "main") };
    const before = snapshot(sandbox.home);
    const { notes } = await sandbox.ok(
      ["install-mcp", "--codex-home=~/codex-a", "--codex-home", "../home/codex-b"],
      {
        env,
      },
    );
    expect(notes.join()).not.toContain("/hooks");
    expect((await sandbox.ok(["install"], { env })).notes.join()).toContain("/hooks");
    for (const home of ["main", "codex-a", "codex-b"]) {
      expect(
        parsed(sandbox.home, `${home}/config.toml`).mcp_servers["handoff-steward"].command,
      ).toBe(BINARY);
      expect(parsed(sandbox.home, `${home}/hooks.json`).hooks.PreToolUse).toHaveLength(1);
    }
    await sandbox.ok(["uninstall"]);
    expect(snapshot(sandbox.home)).toEqual(before);
  });

  test("--all-dirs links, --target copies, a later run refreshes both, and uninstall removes both", async () => {
    const sandbox = new Sandbox();
    for (const folder of [".codex/skills", ".pi/agent", "mine"]) mark(sandbox, folder);
    const before = snapshot(sandbox.home);
    await sandbox.ok(["install-skill", "--all-dirs", "--target", "~/mine"]);
    expect(snapshot(sandbox.home)[".codex/skills/handoff-steward"]).toBe(`-> ../../${SKILL}`);
    expect(existsSync(join(sandbox.home, ".pi/agent/skills"))).toBe(false);
    for (const folder of [SKILL, "mine/handoff-steward"])
      put(sandbox.home, `${folder}/SKILL.md`, "---\nname: handoff-steward\n---\nOld");
    const { items } = await sandbox.ok(["install-skill"]);
    expect(items.map(({ action }) => action)).toEqual(Array(4).fill("updated"));
    for (const [file, text] of Object.entries(SKILL_FILES)) {
      for (const folder of [".codex/skills", "mine"])
        expect(read(sandbox, `${folder}/handoff-steward/${file}`)).toBe(text);
    }
    await sandbox.ok(["uninstall"]);
    expect(snapshot(sandbox.home)).toEqual(before);
  });

  test("uninstalling one host leaves the others their skill, also through a linked folder of skills", async () => {
    const sandbox = new Sandbox();
    for (const folder of [".claude", ".codex"]) mark(sandbox, folder);
    mkdirSync(join(sandbox.home, ".agents/skills"), { recursive: true });
    symlinkSync("../.agents/skills", join(sandbox.home, ".claude/skills"));
    const before = snapshot(sandbox.home);
    await sandbox.ok(["install"]);
    await sandbox.ok(["uninstall", "--agent", "claude"]);
    expect(existsSync(join(sandbox.home, ".claude.json"))).toBe(false);
    expect((await sandbox.ok(["install", "--agent", "codex"])).changed).toBe(false);
    await sandbox.ok(["uninstall"]);
    expect(snapshot(sandbox.home)).toEqual(before);
  });
});
