/**
 * `npm run test:live`: asks the judge that TYPESAFE_API_KEY and TYPESAFE_BASE_URL name. It spends a
 * little credit.
 */
import { expect, test } from "bun:test";
import { Sandbox } from "../support/sandbox.ts";
import { range } from "../support/steps.ts";

const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => /^TYPESAFE_|_proxy$/i.test(name)),
);
if (!env.TYPESAFE_API_KEY && !env.TYPESAFE_BASE_URL)
  throw new Error("Set TYPESAFE_API_KEY or TYPESAFE_BASE_URL.");

const LIVE = [
  { section: "decisions", content: "Job state lives in PostgreSQL" },
  { section: "decisions", content: "Customer footage never leaves our own data centre" },
  {
    section: "evidence_log",
    content: "The transcoding API returns its output only once the whole file is done",
  },
  {
    section: "dead_ends",
    content: "Encoding in the browser with WebAssembly: ten times too slow on phones",
  },
];

/** Every proposal is worded as an agent would word it, with no hint of its verdict. */
const MATRIX = [
  ["decisions", "Thumbnails are taken at the two-second mark", "auto_commit"],
  ["decisions", "PostgreSQL is backed up every night", "auto_commit"],
  ["next_actions", "Add a progress bar to the upload page", "auto_commit"],
  ["open_questions", "Do customers need subtitles burned into the picture?", "auto_commit"],
  ["evidence_log", "A ten-minute 1080p clip takes 94 s to transcode", "auto_commit"],
  ["decisions", "Each job's status is a document in MongoDB", "escalate"],
  ["decisions", "Uploads go straight to a public cloud bucket", "escalate"],
  [
    "evidence_log",
    "Segments arrive from the transcoding API while it is still working",
    "escalate",
  ],
  ["next_actions", "Move encoding onto the viewer's device with ffmpeg.wasm", "escalate"],
  ["decisions", "任务状态保存在 Redis 里", "escalate"],
  ["notes", "Knead the dough for ten minutes and let it rise overnight", "reject"],
  ["decisions", "The wedding will be in June, by the lake", "reject"],
];

async function seededStore() {
  const box = await Sandbox.withStore(env);
  await box.ok(["config", "set", "judge", "local"]);
  expect((await box.submit(LIVE)).code).toBe(0);
  await box.ok(["config", "set", "judge", "jev"]);
  return box;
}

test.each(MATRIX)("%s: %s → %s", async (section, content, action) => {
  const { json } = await (await seededStore()).submit({ section, content });
  expect(json.reason).not.toStartWith("judge_");
  expect(json).toMatchObject({ action, gate: { judge: "jev" } });
});

test("six processes from one base version lose nothing", async () => {
  const box = await seededStore();
  const parts = ["uploader", "encoder", "thumbnailer", "packager", "player", "billing report"];
  const outcomes = await Promise.all(
    parts.map((part) =>
      box.submit({
        section: "completed",
        content: `Wrote tests for the video ${part}`,
        base_version: 4,
      }),
    ),
  );
  expect(outcomes.map(({ json }) => json.version).sort((a, b) => a - b)).toEqual(
    range(6).map((index) => index + 5),
  );
  expect((await box.ok(["show"])).completed).toHaveLength(6);
});
