/**
 * The contract that every host's description must meet, tried through the files that the installer
 * writes.
 */
import { beforeAll, describe, expect, test } from "bun:test";
import { existsSync, readFileSync, realpathSync, renameSync } from "node:fs";
import { join } from "node:path";
import { HOSTS } from "../../src/agents/hosts/index.ts";
import { planInstall } from "../../src/agents/install/install.ts";
import { registeredHooks, registeredServer } from "../../src/agents/install/registered.ts";
import { findSites } from "../../src/agents/install/sites.ts";
import { connect } from "../support/mcp.ts";
import { REPOSITORY, Sandbox } from "../support/sandbox.ts";
import { EXPECTED } from "./expected-hosts.ts";
import { binaryAt, mark, parsed, shell, snapshot } from "./home.ts";

const KEY = "ts-test-never-in-a-file";
const sandbox = new Sandbox();
const { binary, run } = binaryAt(
  sandbox,
  `my "own" $HOME \${PATH} 工具's \\ \`x\`/handoff-steward`,
);

beforeAll(async () => {
  await sandbox.init();
  await sandbox.ok(["add", "decisions", "Frames are stored as AVIF"]);
  for (const expected of Object.values(EXPECTED)) mark(sandbox, expected.mark);
  run("install");
});

test("there are ten hosts, and the manual says which of them are run", () => {
  expect(HOSTS.map(({ id }) => id)).toEqual(Object.keys(EXPECTED));
  const manual = readFileSync(join(REPOSITORY, "docs/agents.md"), "utf8");
  for (const { id, name, evidence } of HOSTS)
    expect(manual).toContain(`| ${name} | \`${id}\` | ${evidence}`);
});

test("a second install changes nothing", () => {
  const before = snapshot(sandbox.home);
  const { changed, items } = run("install");
  expect([changed, items.length, [...new Set(items.map(({ action }) => action))]]).toEqual([
    false,
    30,
    ["unchanged"],
  ]);
  expect(snapshot(sandbox.home)).toEqual(before);
});

describe.each(Object.entries(EXPECTED))("%s", (id, expected) => {
  test("is found alone, set up without the key's value, and left as it was by uninstall", async () => {
    const alone = new Sandbox({ TYPESAFE_API_KEY: KEY });
    mark(alone, expected.mark);
    const before = snapshot(alone.home);
    const { items } = await alone.ok(["install"]);
    expect(items.map(({ agent, part, action }) => `${agent} ${part} ${action}`)).toEqual(
      ["skill", "mcp", "hooks"].map((part) => `${id} ${part} installed`),
    );
    expect(items.slice(1).map(({ path }) => path)).toEqual(
      [expected.mcp[0], expected.hooks[0]].map((path) => join(alone.home, path)),
    );
    expect(
      expected.readsSkills.filter((folder) =>
        existsSync(join(alone.home, folder, "handoff-steward/SKILL.md")),
      ),
    ).toHaveLength(1);
    expect(JSON.stringify(snapshot(alone.home))).not.toContain(KEY);
    if (expected.forwardsKey)
      expect(expected.forwardsKey(parsed(alone.home, expected.mcp[0]))).toBe(true);
    await alone.ok(["uninstall"]);
    expect(snapshot(alone.home)).toEqual(before);
  });

  test("--project writes in the project alone, and is undone", async () => {
    const alone = new Sandbox();
    const { items } = await alone.ok(["install", "--project", "--agent", id]);
    const wanted = [expected.mcp[1], expected.hooks[1] ?? []]
      .flat()
      .map((path) => join(alone.project, path));
    expect(items.slice(1).map(({ path }) => path)).toEqual(wanted);
    expect(existsSync(join(items[0].path, "SKILL.md"))).toBe(true);
    expect(snapshot(alone.home)).toEqual({});
    await alone.ok(["uninstall", "--project"]);
    expect(snapshot(alone.project)).toEqual({});
  });

  test("sees one skill beside all the other hosts", () => {
    const places = expected.readsSkills.map((folder) =>
      join(sandbox.home, folder, "handoff-steward"),
    );
    const copies = new Set(places.filter(existsSync).map((path) => realpathSync(path)));
    expect([...copies]).toEqual([join(sandbox.home, ".agents/skills/handoff-steward")]);
  });

  test("its registered server starts, and doctor reads back what the host would", async () => {
    const command = expected.server(parsed(sandbox.home, expected.mcp[0]));
    expect(command.join(" ")).not.toMatch(/\$[\w{]/);
    await using server = await connect(sandbox, { command });
    expect((await server.call("get_status")).version).toBe(1);
    const [site] = findSites(sandbox.environment).filter(({ host }) => host.id === id);
    expect(registeredServer(site)).toEqual(command);
    const guard = registeredHooks(site).find(({ hook }) => hook === "guard");
    const probe = {
      tool_name: "Write",
      tool_input: { file_path: join(sandbox.root, "handoff.md") },
    };
    const { stdout, stderr } = shell(sandbox, guard.command, probe);
    expect(stdout + stderr).toContain("takes no direct writes");
    // This process is another program than the installed one.
    expect(planInstall(sandbox.environment, [site]).items.map(({ state }) => state)).toEqual([
      "current",
      "outdated",
      "outdated",
    ]);
  });

  if (!expected.events) return;

  /** Runs the one handler that the host would, from a folder that is not the project's. */
  function fire(when, tool?, input?, project = sandbox.project) {
    const event = expected.events[when];
    const matches = ([matcher]) =>
      !matcher || matcher === "*" || new RegExp(`^(?:${matcher})$`).test(tool);
    const handlers = expected
      .handlers(parsed(sandbox.home, expected.hooks[0]), event)
      .filter(matches);
    expect(handlers).toHaveLength(1);
    expect(handlers[0][1]).not.toMatch(/\$[\w{]/);
    return shell(
      sandbox,
      handlers[0][1],
      expected.payload(event, tool, input, project),
      sandbox.home,
    );
  }
  const writes = (path) => [
    ...Object.entries(expected.writers).map(([tool, field]) => [
      tool,
      typeof field === "string" ? { [field]: path } : field(path),
    ]),
    [expected.shell[0], { [expected.shell[1]]: `echo x >> ${path}` }],
  ];
  const allowed = { code: 0, stdout: expected.allow ? `${JSON.stringify(expected.allow)}\n` : "" };

  test("each of its tools is denied a write into the store, in the host's own terms", () => {
    for (const [tool, input] of writes(".handoff/demo/handoff.md")) {
      const { code, stdout, stderr } = fire("guard", tool, input);
      expect(stderr.length).toBeLessThanOrEqual(expected.showsOfDenial ?? Infinity);
      if (expected.denial) {
        expect([code, JSON.parse(stdout)]).toEqual([
          0,
          expected.denial(expect.stringContaining("handoff-steward add")),
        ]);
      } else
        expect([code, stdout, stderr]).toEqual([
          2,
          "",
          expect.stringMatching(/^[^\n]*handoff-steward add[^\n]*\n$/),
        ]);
    }
  });

  test("and let through elsewhere", () => {
    for (const [tool, input] of writes("docs/handoff.md"))
      expect(fire("guard", tool, input)).toEqual({ ...allowed, stderr: "" });
  });

  test("a binary that has gone blocks no edit", () => {
    renameSync(binary, `${binary}.away`);
    try {
      const outcome = fire("guard", ...writes("a.txt")[0]);
      expect(outcome).toMatchObject(expected.blocksOnFailure ? allowed : { code: 127 });
    } finally {
      renameSync(`${binary}.away`, binary);
    }
  });

  test("a shell command's edit is undone afterwards", () => {
    const original = sandbox.read(".handoff/demo/canonical.json");
    sandbox.write(".handoff/demo/canonical.json", JSON.stringify(JSON.parse(original)));
    expect(
      fire("after", expected.shell[0], { [expected.shell[1]]: "python3 tidy.py" }),
    ).toMatchObject({
      code: 0,
      stderr: "",
    });
    expect(sandbox.read(".handoff/demo/canonical.json")).toBe(original);
  });

  test.each(["after", "failed"].filter((when) => expected.events[when]))(
    "a script's new entry is taken in (%s), and the model is told if it can be",
    async (when) => {
      const project = await Sandbox.withStore();
      const document = JSON.parse(project.read(".handoff/demo/canonical.json"));
      const notes = [{ text: "From a script" }];
      project.write(".handoff/demo/canonical.json", JSON.stringify({ ...document, notes }));
      const input = { [expected.shell[1]]: "python3 add.py" };
      const { stdout } = fire(when, expected.shell[0], input, project.project);
      expect((await project.ok(["show"])).notes).toMatchObject(notes);
      if (expected.notice) expect(expected.notice(stdout)).toContain("sent through the gate");
      else expect(stdout).toBe("");
    },
  );

  if (!expected.brief) return;

  test("a session begins with the brief and its own author_ref", () => {
    const brief = expected.brief(fire("start").stdout);
    expect(brief).toContain("Frames are stored as AVIF");
    expect(brief).toContain(`Your author_ref is \`${id}:s1\``);
  });
});
