/**
 * The main job in a few seconds: real processes on a scratch store, with no key. It leaves nothing
 * behind.
 */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const BINARY = join(import.meta.dirname, "..", "dist", "handoff-steward");
const scratch = mkdtempSync(join(tmpdir(), "handoff-demo-"));

/** Runs one command, and prints it with its output once it has ended with the expected code. */
async function run(args: string[], expected = 0): Promise<void> {
  const child = Bun.spawn([BINARY, ...args, "--output", "text"], {
    cwd: scratch,
    env: { HOME: scratch },
    stderr: "inherit",
  });
  const [output, code] = await Promise.all([new Response(child.stdout).text(), child.exited]);
  const typed = args.map((word) => (word.includes(" ") ? `"${word}"` : word)).join(" ");
  console.log(`$ handoff-steward ${typed}\n${output}`);
  if (code !== expected) throw new Error(`It exited ${code}, not ${expected}.`);
}

const UPDATES = [
  ["claude:lead", "decisions", "State storage uses PostgreSQL"],
  ["claude:subagent-1", "evidence_log", "The transcoding API streams its output"],
  ["claude:subagent-2", "dead_ends", "Encoding in the browser is ten times too slow"],
  ["codex:session-1", "next_actions", "Add a progress bar to the upload page"],
  ["gemini:session-1", "open_questions", "Do customers need subtitles?"],
] as const;

try {
  console.log("# A person starts a goal.\n");
  await run(["init", "--goal-id", "video", "--goal", "Ship the video pipeline", "--as", "Ada"]);
  console.log("# Five agents write at the same moment. Every update lands.\n");
  await Promise.all(
    UPDATES.map(([author, section, text]) => run(["add", section, text, "--as", author])),
  );
  console.log("# Another agent contradicts the first. That is held.\n");
  await run(["add", "decisions", "Use MongoDB for state", "--as", "codex:session-2"], 3);
  await run(["escalations"]);
  console.log("# The person rules.\n");
  await run([
    "resolve",
    "E-1",
    "--amend",
    "Reports read from a MongoDB replica",
    "--coexist",
    "--by",
    "Ada",
  ]);
  console.log("# Everybody reads one document, and the log behind it checks out.\n");
  await run(["show"]);
  await run(["verify"]);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
