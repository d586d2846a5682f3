import { describe, expect, test } from "bun:test";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { HOSTS } from "../../src/agents/hosts/index.ts";
import { KEY } from "../support/jev-stand-in.ts";
import { until } from "../support/sandbox.ts";
import { CLIENTS, claudeWith, codexWith, piWith } from "./clients.ts";
import { DECISION, machine } from "./machine.ts";

const DENIAL = "takes no direct writes";
const BRIEF = "# Handoff brief: demo";
const times = (text, part) => text.split(part).length - 1;
const proposal = (text) => ({ section: "decisions", content: { text } });
const texts = async (sandbox, section) =>
  (await sandbox.ok(["show"]))[section].map(({ text }) => text);
const authorIn = (request) => [...request.matchAll(/Your author_ref is `([^`]+)`/g)].at(-1)?.[1];

/**
 * Codex does not wait for its MCP servers before the first step, and a scripted model is quicker
 * than any real one.
 */
const pause = (client) => client.shell("sleep 3");

const MOVED = {
  claude: {
    from: ".claude",
    to: "work",
    variables: (home) => ({ CLAUDE_CONFIG_DIR: join(home, "work") }),
  },
  codex: { from: ".codex", to: "work", variables: (home) => ({ CODEX_HOME: join(home, "work") }) },
  gemini: {
    from: ".gemini",
    to: "work/.gemini",
    variables: (home) => ({ GEMINI_CLI_HOME: join(home, "work") }),
  },
  pi: {
    from: ".pi/agent",
    to: "work",
    variables: (home) => ({ PI_CODING_AGENT_DIR: join(home, "work") }),
  },
  opencode: {
    from: ".config",
    to: "work",
    variables: (home) => ({ XDG_CONFIG_HOME: join(home, "work") }),
  },
  kimi: {
    from: ".kimi-code",
    to: "work",
    variables: (home) => ({ KIMI_CODE_HOME: join(home, "work") }),
  },
  grok: { from: ".grok", to: "work", variables: (home) => ({ GROK_HOME: join(home, "work") }) },
  copilot: {
    from: ".copilot",
    to: "work",
    variables: (home) => ({ COPILOT_HOME: join(home, "work") }),
  },
};

/** How each client lists a skill to its model. Grok lists MCP servers in a like form. */
const SKILL_LISTED =
  /- handoff-steward:|<name>handoff-steward<\/name>|- handoff-steward \((?!\d+ tools)/g;

test("the hosts that are said to be run are the ones run here", () => {
  expect(
    HOSTS.filter(({ evidence }) => evidence === "run")
      .map(({ id }) => id)
      .sort(),
  ).toEqual(Object.keys(CLIENTS).sort());
});

describe.each(Object.keys(CLIENTS))("%s", (id) => {
  // Grok drops what a hook prints at a start, and Kimi what one prints after a tool.
  const isBriefed = id !== "grok";
  const hearsAfterTools = id !== "kimi";

  test("gets the brief and the skill, is denied direct writes, and lands a proposal over MCP with the key", async () => {
    using m = await machine(id, { judge: "jev" });
    const { sandbox, client } = m;
    expect(m.installed.items.map(({ agent }) => agent)).toEqual([id, id, id]);
    const { seen } = await m.session([
      client.write(join(sandbox.root, "notes.md"), "By the file tool"),
      client.shell("cd .handoff && echo By the shell >> demo/handoff.md"),
      client.write(join(sandbox.project, "ordinary.md"), "Hello"),
      pause(client),
      client.mcp("submit_proposal", proposal("Audio is encoded as Opus")),
    ]);

    expect(times(seen[0], BRIEF)).toBe(isBriefed ? 1 : 0);
    if (isBriefed) {
      expect(seen[0]).toContain(DECISION);
      expect(authorIn(seen[0])).toMatch(new RegExp(`^${id}:[\\w-]+$`));
    } else expect(seen[0]).toContain("Call get_status before you start");
    expect(seen[0].match(SKILL_LISTED)).toHaveLength(1);

    expect(seen[0]).not.toContain(DENIAL);
    // Grok cuts a long denial, so it gets a short one.
    const denied = (file) =>
      id === "grok"
        ? `This store ${DENIAL}`
        : `${file} is part of a handoff store, which ${DENIAL}`;
    expect(seen[1]).toContain(denied("notes.md"));
    expect(seen[2]).toContain(denied("handoff.md"));
    expect(times(seen[2], DENIAL)).toBe(2 * times(seen[1], DENIAL));
    expect(existsSync(join(sandbox.root, "notes.md"))).toBe(false);
    expect((await sandbox.run(["history"])).stdout).not.toContain("external_write_detected");
    expect(sandbox.read("ordinary.md")).toContain("Hello");

    expect(seen[5]).toContain("auto_commit");
    expect(await texts(sandbox, "decisions")).toEqual([DECISION, "Audio is encoded as Opus"]);
    expect(m.jev.requests.map(({ headers }) => headers.get("authorization"))).toEqual([
      `Bearer ${KEY}`,
    ]);
    for (const { part, path } of m.installed.items) {
      if (part !== "skill") expect(readFileSync(path, "utf8")).not.toContain(KEY);
    }
  });

  test("in a moved config folder: an edit that the guard cannot see is taken in, and the model is told if it can be", async () => {
    using m = await machine(id, { moved: MOVED[id] });
    const { sandbox, client } = m;
    const document = JSON.parse(readFileSync(join(sandbox.root, "canonical.json"), "utf8"));
    document.notes.push({ text: "Slipped in by a script" });
    sandbox.write("edited.json", JSON.stringify(document));
    sandbox.write("edit.sh", "cat edited.json > .handoff/demo/canonical.json");
    const { seen } = await m.session([
      client.shell("sh edit.sh"),
      pause(client),
      client.mcp("get_status", {}),
    ]);
    expect(seen[0].includes(DECISION)).toBe(isBriefed);
    expect(seen[0].match(SKILL_LISTED)).toHaveLength(1);
    expect(seen[1].includes("sent through the gate")).toBe(hearsAfterTools);
    expect((await sandbox.ok(["show"])).notes).toMatchObject([
      { text: "Slipped in by a script", author_ref: "external" },
    ]);
    expect(times(seen[3], BRIEF)).toBeGreaterThan(times(seen[2], BRIEF));
  });

  test("still edits files when the binary has gone", async () => {
    using m = await machine(id);
    rmSync(m.binary);
    await m.session([m.client.write(join(m.sandbox.project, "ordinary.md"), "Hello")]);
    expect(m.sandbox.read("ordinary.md")).toContain("Hello");
  });
});

describe("Codex's sandboxed shell", () => {
  const ADD = 'handoff-steward add decisions "Audio is encoded as Opus"';

  test("lands a proposal under the author_ref that the brief gave it", async () => {
    using m = await machine("codex");
    const { seen } = await m.session([m.client.shell("touch ../outside"), m.client.shell(ADD)]);
    expect(existsSync(join(m.sandbox.folder, "outside"))).toBe(false);
    const { decisions } = await m.sandbox.ok(["show"]);
    expect(decisions[1]).toMatchObject({
      text: "Audio is encoded as Opus",
      author_ref: authorIn(seen[0]),
    });
  });

  test("cannot write the store from a linked worktree, is pointed to MCP and writable_roots, and both work", async () => {
    using m = await machine("codex");
    const { sandbox, client } = m;
    const cwd = join(sandbox.folder, "linked");
    sandbox.git(["worktree", "add", cwd]);
    const viaMcp = client.mcp("submit_proposal", proposal("Subtitles are WebVTT"));
    const { seen } = await m.session([client.shell(ADD), pause(client), viaMcp], { cwd });
    expect(seen[0]).toContain(DECISION);
    expect(seen[1]).toMatch(/cannot be written from here.*writable_roots.*submit_proposal/);
    expect(await texts(sandbox, "decisions")).toEqual([DECISION, "Subtitles are WebVTT"]);
    expect(existsSync(join(cwd, ".handoff"))).toBe(false);
    const trouble = readFileSync(
      join(sandbox.home, ".agents/skills/handoff-steward/references/trouble.md"),
      "utf8",
    );
    for (const way of ["writable_roots", "MCP"]) expect(trouble).toContain(way);

    const allow = ["-c", `sandbox_workspace_write.writable_roots=["${sandbox.root}"]`];
    await m.session([client.shell(ADD)], { cwd, command: [...client.command, ...allow] });
    expect(await texts(sandbox, "decisions")).toContain("Audio is encoded as Opus");
  });
});

test("Codex runs no hook before the user approves it, as the installer says", async () => {
  using m = await machine("codex");
  expect(m.installed.notes.join()).toContain("/hooks");
  const { seen } = await m.session([], { command: codexWith("exec", "-m", "gpt-5.5", "go") });
  expect(seen[0]).not.toContain(BRIEF);
});

test("a subagent of Claude Code gets the brief, with an author_ref of its own", async () => {
  using m = await machine("claude");
  const task = {
    description: "Look around",
    prompt: "Report back",
    subagent_type: "general-purpose",
  };
  const { seen } = await m.session([{ name: "Agent", args: task }]);
  expect(seen[1]).toContain(DECISION);
  expect(authorIn(seen[1])).toMatch(new RegExp(`^${authorIn(seen[0])}:\\w+$`));
});

test("Claude Code is briefed afresh by a compaction", async () => {
  using m = await machine("claude");
  await m.session([m.client.shell('handoff-steward add next_actions "Profile the encoder"')]);
  await m.session([], { command: claudeWith("-p", "/compact", "--continue") });
  // With the store gone the next start adds nothing, so what the model sees came with the
  // compaction.
  rmSync(join(m.sandbox.project, ".handoff"), { recursive: true });
  const { seen } = await m.session([], { command: claudeWith("-p", "go on", "--continue") });
  expect(seen[0]).toContain(`${BRIEF}, version 2`);
  expect(seen[0]).not.toContain(`${BRIEF}, version 1`);
});

test("Pi is briefed afresh by a compaction", async () => {
  using m = await machine("pi");
  m.sandbox.write(
    "../home/.pi/agent/settings.json",
    JSON.stringify({ compaction: { keepRecentTokens: 1 } }),
  );
  m.model.play([m.client.shell('handoff-steward add next_actions "Profile the encoder"')]);
  const { child, log, finished } = m.start(piWith("--mode", "rpc"));
  const send = async (command, sign, count) => {
    child.stdin.write(`${JSON.stringify(command)}\n`);
    await until(() => times(log.text, sign) === count, sign);
  };
  await send({ type: "prompt", message: "go" }, '"type":"agent_settled"', 1);
  await send({ type: "compact" }, '"command":"compact"', 1);
  await send({ type: "prompt", message: "go on" }, '"type":"agent_settled"', 2);
  child.stdin.end();
  await finished;
  expect(times(m.model.requests.at(-1), `${BRIEF}, version 2`)).toBe(1);
});
