/**
 * `bun scripts/demo.ts BINARY` shows the main job in a few seconds: real processes, hooks and git,
 * in a scratch folder and with no model. It leaves nothing behind.
 */
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { Machine } from "./demo/machine.ts";
import { Session } from "./demo/session.ts";

const UPDATES = [
  ["codex:s2", "decisions", "State storage uses PostgreSQL"],
  ["gemini:s3", "dead_ends", "Encoding in the browser is ten times too slow"],
] as const;

function say(words: string): void {
  console.log(`# ${words}\n`);
}

async function setUp(ada: Machine, remote: string): Promise<void> {
  await ada.git("init", "--bare", "--initial-branch=main", remote);
  await ada.git("clone", remote, ".");
  await ada.git("commit", "--allow-empty", "--message", "Start");
  await ada.git("push", "origin", "HEAD:main");
  say("Ada sets up her agent, in a throwaway HOME, and starts a goal.");
  await ada.type(["install", "--agent", "claude"]);
  await ada.type(["init", "--goal-id", "video", "--goal", "Ship the video pipeline"]);
}

async function tellRunningAgent(ada: Machine): Promise<void> {
  say("1. A RUNNING AGENT IS TOLD. This script plays Claude Code; the hooks are the real ones.");
  const session = new Session(ada, "s1");
  await session.start();
  say("While it works, other agents record what they have settled.");
  for (const [author, section, text] of UPDATES)
    await ada.type(["add", section, text, "--as", author]);
  say("After its next tool call it hears what bears on its work, once.");
  await session.read("src/store.ts");
  await session.read("src/upload.ts");
}

async function joinFromClone(ada: Machine, kim: Machine, remote: string): Promise<void> {
  say("2. A COLLEAGUE JOINS FROM A CLONE. Ada puts the log on a branch of the team's remote.");
  await ada.type(["share", "--git"]);
  say("Kim clones the project, and is told to join.");
  await kim.git("clone", remote, ".");
  await kim.type(["status"], 2);
  await kim.type(["join", "--git"]);
  say("Ada's agent makes a decision. Kim's agent, whose clone has not fetched it, contradicts it.");
  await ada.type(["add", "decisions", "Uploads time out after 30 seconds", "--as", "claude:s1"]);
  await kim.type(["add", "decisions", "Uploads time out after 2 minutes", "--as", "codex:kim"], 3);
  say("Ada rules in her clone, and Kim's agent hears of it in the other.");
  await ada.type(["resolve", "E-1", "--reject", "--by", "Ada"]);
  await kim.type(["sync"]);
  await kim.type(["news", "--as", "codex:kim"]);
  say("Both read the same decisions, and the log behind them checks out.");
  await kim.type(["show", "decisions"]);
  await kim.type(["verify"]);
}

const binary = resolve(process.argv[2] ?? "dist/handoff-steward");
const scratch = realpathSync(mkdtempSync(join(tmpdir(), "handoff-demo-")));
try {
  const remote = join(scratch, "video.git");
  const ada = new Machine(binary, scratch, "ada");
  await setUp(ada, remote);
  await tellRunningAgent(ada);
  await joinFromClone(ada, new Machine(binary, scratch, "kim"), remote);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
