/**
 * `bun tests/store/freeze.ts FOLDER` makes a store with every event type, and saves it with what
 * this build says of it. Run it again whenever an unreleased format gains an event. A released one
 * is never made again.
 */
import { copyFileSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { FORMAT } from "../../src/store/layout.ts";
import { JevStandIn } from "../support/jev-stand-in.ts";
import { RELEASED } from "../support/released.ts";
import { cleanUp, Sandbox } from "../support/sandbox.ts";

/** Their answers depend on neither the clock nor the store's place. */
const READS = [
  "show --all",
  "show --at 3",
  "history",
  "escalations --all",
  "config get",
  "search 缓存",
  "task list",
  "task show T-1",
  "dispatch list --all",
  "inbox list --all --as codex:2",
  "journal list",
  "handoff list --all",
];

/** Raise it with the release that first writes a later format. */
const RELEASED_FORMAT = 1;

const box = new Sandbox({ HANDOFF_AUTHOR: "claude:1" });

/** Words are split at spaces, but for those in single quotes. */
async function run(line: string, exit = 0) {
  const words = (line.match(/'[^']*'|\S+/g) ?? []).map((word) => word.replaceAll("'", ""));
  const { code, stdout, stderr } = await box.run([...words, "--json"]);
  if (code !== exit) throw new Error(`${line}: exit ${code}\n${stdout}${stderr}`);
  return JSON.parse(stdout.split("\n")[0] || "{}");
}

async function writeDocument() {
  await run(
    "add decisions 'State storage uses PostgreSQL' --key state.storage --value postgres --basis 'We run it'",
  );
  await run(
    "add dead_ends 'Encoding in the browser is too slow' --environment Firefox --evidence bench.txt",
  );
  await run("add evidence_log 缓存命中率是百分之九十 --scope staging --refs VID-7");
  await run("add next_actions 'Add a progress bar' --request-id bar");
  await run("add notes 'A private remark'");
  await run("update current_state 'Uploads work' --base 5");
  await run("done N-1 --base 6");
  await run("redact R-1");
  await run("add decisions 'Use MongoDB for state' --as codex:1", 3);
  await run("resolve E-1 --by Ada --reject");
  await run("reopen E-1 --by Ada");
  await run("resolve E-1 --by Ada --accept --supersede D-1");
  await run("add decisions 'Use MySQL for state' --as codex:1", 3);
  const path = ".handoff/demo/handoff.md";
  box.write(path, box.read(path).replace("Uploads work", "Uploads and downloads work"));
  await run("reconcile");
}

async function consultJev() {
  using jev = new JevStandIn();
  Object.assign(box.env, jev.env);
  await run("config set judge jev");
  jev.fault = "unauthorized";
  await run("add decisions 'Thumbnails are square'", 3);
  jev.fault = undefined;
  jev.conflict = (proposed, question) =>
    proposed.includes("square") && question.includes("MongoDB") ? 0.9 : 0;
  await run("recheck", 3);
  await run("config set judge local");
}

async function outlastModel() {
  await run("config set judge chat");
  await run("add decisions 'Subtitles are burnt in'");
}

async function workAsTeam() {
  await run("task add 'Write the encoder' --gate --priority high");
  await run("task add 'Ship it' --blocked-by T-1");
  await run("task update T-2 --phase launch");
  for (const ending of [
    "release T-1",
    "fail T-1 --reason 'No disk'",
    "done T-1 --result Written --wrote encoder.ts",
  ]) {
    await run("task claim T-1");
    await run(`task ${ending}`);
  }
  await run("task gate T-1 passed --as codex:1");
  const parts =
    "--context Uploads --task 'Count the codecs' --boundaries 'Read only' --return-format 'A number'";
  const { id, nonce } = await run(`dispatch create --to gemini ${parts}`);
  const { receipt } = await run(
    `dispatch return ${id} --nonce ${nonce} --result Three --as gemini:1`,
  );
  await run(`dispatch close ${id} --receipt ${receipt.id}`);
  await run("task add 'Port it to Flash'");
  await run("task cancel T-4 --reason 'Nobody runs it'");
  await run("journal add 'The encoder is in' --task T-1");
  await run("inbox send 'Mind the header' --to claude:1 --as gemini:1");
}

async function handOff() {
  await run(
    "handoff create --next 'Tune the encoder' --check true --writable encoder.ts --route handoffs",
  );
  await run("handoff accept H-1 --as codex:2");
  await run("inbox read --as codex:2");
  await run("handoff close H-1 --as codex:2");
}

async function freeze(folder: string) {
  if (FORMAT > RELEASED_FORMAT) rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder);
  const answers: Record<string, unknown[]> = {};
  for (const line of READS)
    answers[line] = (await box.run([...line.split(" "), "--root", box.root, "--json"])).lines;
  writeFileSync(join(folder, "answers.json"), `${JSON.stringify(answers, null, 1)}\n`);
  writeFileSync(
    join(folder, "export.jsonl"),
    (await box.run(["export", "--root", box.root])).stdout,
  );
  copyFileSync(join(box.root, "steward.db"), join(folder, "steward.db"));
  const [routed = ""] = readdirSync(join(box.project, "handoffs"));
  copyFileSync(join(box.project, "handoffs", routed), join(folder, "package.md"));
}

try {
  const [folder] = process.argv.slice(2);
  if (!folder || basename(folder) !== `format-${FORMAT}`) {
    throw new Error(`Name the folder to make: tests/fixtures/format-${FORMAT}`);
  }
  box.git(["init"]);
  box.git(["config", "user.name", "Tester"]);
  box.git(["config", "user.email", "tester@example.com"]);
  box.write("encoder.ts", "export {};\n");
  box.git(["add", "."]);
  box.git(["commit", "-m", "Start"]);
  // Begun by the earlier release, so that the log has the event that raises its format.
  await box.ok(["init", "--goal-id", "demo", "--goal", "Ship the video pipeline"], RELEASED);
  for (const step of [writeDocument, consultJev, outlastModel, workAsTeam, handOff]) await step();
  await run("add notes 'The header is described' --evidence docs/header.md");
  await run(`review --dismiss ${(await box.ok(["show", "notes"])).notes.at(-1).id}`);
  await run("archive");
  await freeze(folder);
} finally {
  cleanUp();
}
