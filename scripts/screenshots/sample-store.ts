/** An afternoon's work by a few agents, with something for every view of the page. */
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export const BINARY = join(import.meta.dirname, "..", "..", "dist", "handoff-steward");

const HELD = 3;
const [LEAD, SCOUT, CODEX, GEMINI] = [
  "claude:lead",
  "claude:subagent-1",
  "codex:session-2",
  "gemini:session-1",
] as const;

const ENTRIES = [
  [LEAD, "current_state", "Uploads and transcoding work end to end. Subtitles are next."],
  [LEAD, "decisions", "Uploads are limited to 2 GB", "--key", "upload.limit", "--value", "2 GB"],
  [SCOUT, "dead_ends", "Encoding in the browser is ten times too slow"],
  [SCOUT, "evidence_log", "The transcoder streams its output", "--evidence", "docs/encoder.md"],
  [CODEX, "next_actions", "Add a progress bar to the upload page"],
  [GEMINI, "open_questions", "Do customers need subtitles in more than one language?"],
  [GEMINI, "blockers", "The staging bucket refuses files over 1 GB"],
] as const;

const TASKS = [
  "Resume an upload after a lost connection",
  "Make thumbnails while transcoding",
  "Burn in subtitles",
];

function storage(value: string, basis: string, evidence: string): string[] {
  const fields = ["--key", "state.storage", "--value", value, "--basis", basis];
  return ["decisions", `Job state is stored in ${value}`, ...fields, "--evidence", evidence];
}

/** Makes the store in `project`, running the binary with no variables but `env`. */
export function fillStore(project: string, env: Record<string, string>): void {
  const run = (author: string, args: readonly string[], expected = 0): void => {
    const { exitCode, stdout, stderr } = Bun.spawnSync([BINARY, ...args, "--as", author], {
      cwd: project,
      env,
    });
    if (exitCode !== expected)
      throw new Error(`${args.join(" ")} exited ${exitCode}: ${stdout}${stderr}`);
  };
  mkdirSync(join(project, "docs"));
  for (const name of ["storage", "load-test"])
    writeFileSync(join(project, "docs", `${name}.md`), `# ${name}\n`);

  run("Ada", ["init", "--goal-id", "video", "--goal", "Ship the video pipeline"]);
  const atomic = "A job and its invoice must change in one transaction";
  run(LEAD, ["add", ...storage("PostgreSQL", atomic, "docs/storage.md")]);
  for (const [author, ...entry] of ENTRIES) run(author, ["add", ...entry]);

  for (const title of TASKS) run(LEAD, ["task", "add", title]);
  run(SCOUT, ["task", "claim", "T-1"]);
  run(SCOUT, ["task", "done", "T-1", "--result", "An upload resumes from its last 8 MB part"]);
  run(CODEX, ["task", "claim", "T-2"]);
  run(LEAD, ["task", "add", "Load-test the queue", "--blocked-by", "T-2", "--priority", "high"]);
  run(LEAD, [
    ...["dispatch", "create", "--to", GEMINI, "--task", "Compare two subtitle formats"],
    ...["--context", "Players differ in what they show", "--boundaries", "Change no code"],
    ...["--return-format", "A table"],
  ]);
  run(LEAD, ["inbox", "send", "The staging encoder restarts at noon", "--to", "all"]);
  run(CODEX, ["inbox", "send", "Are 320 px thumbnails enough?", "--to", "Ada", "--task", "T-2"]);
  run(LEAD, ["handoff", "create", "--next", "Add the subtitle track", "--check", "npm test"]);

  const loose = "Each codec reports different fields, so jobs share no schema";
  run(CODEX, ["add", ...storage("MongoDB", loose, "docs/load-test.md")], HELD);
  const limit = ["Uploads are limited to 10 GB", "--key", "upload.limit", "--value", "10 GB"];
  run(GEMINI, ["add", "decisions", ...limit], HELD);
}
