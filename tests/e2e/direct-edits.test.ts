import { describe, expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { Sandbox } from "../support/sandbox.ts";
import { MONGO, POSTGRES, range, texts } from "../support/steps.ts";

const [MARKDOWN, CANONICAL] = [".handoff/demo/handoff.md", ".handoff/demo/canonical.json"];

async function filledStore() {
  const box = await Sandbox.withStore();
  await box.submit([
    { section: "decisions", content: { text: POSTGRES, evidence: ["docs/db.md"] } },
    { section: "notes", content: "The encoder is slow" },
    { section: "current_state", content: "Encoder written" },
  ]);
  return box;
}

const json = (change) => (text: string) => {
  const file = JSON.parse(text);
  change(file);
  return JSON.stringify(file, null, 4);
};
const under = (title: string, line: string) => (text: string) =>
  text.replace(`## ${title}\n\n`, `$&${line}\n`);

/** Each edit as it is made in either file, and what must come of it. */
const EDITS = {
  "an added entry goes live under the name external": {
    [MARKDOWN]: under("Blockers", "- The staging key has expired"),
    [CANONICAL]: json((file) =>
      file.blockers.push({ id: "B-7", text: "The staging key has expired", author_ref: "Ada" }),
    ),
    check(document, held) {
      expect(document.blockers).toMatchObject([
        { id: "B-1", text: "The staging key has expired", author_ref: "external" },
      ]);
      expect(held).toEqual([]);
    },
  },
  "a changed note and state are updated": {
    [MARKDOWN]: (text) =>
      text.replace("is slow", "is fast now").replace("> Encoder written", "$&\nTests pass"),
    [CANONICAL]: json((file) => {
      file.notes[0].text = "The encoder is fast now";
      file.current_state += "\nTests pass";
      file.meta.version += 1;
    }),
    check(document, held) {
      expect(document.notes).toMatchObject([{ id: "R-1", text: "The encoder is fast now" }]);
      expect(document.current_state).toBe("Encoder written\nTests pass");
      expect(held).toEqual([]);
    },
  },
  "a changed decision is held": {
    [MARKDOWN]: (text) => text.replace("PostgreSQL", "flat files"),
    [CANONICAL]: (text) => text.replace("PostgreSQL", "flat files"),
    check: (_, held) =>
      expect(held).toMatchObject([
        { reason: "settled", proposal: { text: "State storage uses flat files" } },
      ]),
  },
  "a contradiction is held": {
    [MARKDOWN]: under("Decisions", `- **D-2** ${MONGO} — \`Ada\`\n  - _ruled by \`Ada\`_`),
    [CANONICAL]: json((file) => file.decisions.push({ text: MONGO, ruled_by: "Ada" })),
    check: (_, held) =>
      expect(held).toMatchObject([
        { reason: "conflict", proposal: { text: MONGO, author_ref: "external" } },
      ]),
  },
  "removals become one escalation": {
    [MARKDOWN]: (text) => text.replace(/^- \*\*.*\n(?: {2}.*\n)*/gm, ""),
    [CANONICAL]: json((file) => Object.assign(file, { decisions: [], notes: [] })),
    check(document, held) {
      expect(document.notes).toHaveLength(1);
      expect(held).toMatchObject([
        { reason: "external_removal", removes: [{ id: "D-1" }, { id: "R-1" }] },
      ]);
    },
  },
  "an unreadable file becomes one escalation": {
    [MARKDOWN]: under("Notes", "<<<<<<< HEAD\n- ours\n=======\n- theirs\n>>>>>>> topic"),
    [CANONICAL]: (text) => text.slice(0, -20),
    check(document, held) {
      expect(document.notes).toHaveLength(1);
      expect(held).toMatchObject([{ reason: "external_unreadable" }]);
    },
  },
  "saving it with a BOM and CRLF changes nothing": {
    [MARKDOWN]: (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`,
    [CANONICAL]: (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`,
    check(document, held) {
      expect([texts(document.notes), document.current_state]).toEqual([
        ["The encoder is slow"],
        "Encoder written",
      ]);
      expect(held).toEqual([]);
    },
  },
};

const CATCHERS = {
  "the watchdog": ["watch", "--once"],
  "the next write": ["add", "open_questions", "Which codec?"],
};

describe.each([MARKDOWN, CANONICAL])("in %s", (file) => {
  for (const [catcher, command] of Object.entries(CATCHERS)) {
    test.each(Object.keys(EDITS))(`%s, by ${catcher}`, async (name) => {
      const box = await filledStore();
      const edited = EDITS[name][file](box.read(file));
      box.write(file, edited);
      await box.ok(command);
      const [document, { escalations }, history] = await Promise.all([
        box.ok(["show"]),
        box.ok(["escalations"]),
        box.run(["history"]),
      ]);
      expect(texts(document.decisions)).toEqual([POSTGRES]);
      EDITS[name].check(document, escalations);
      expect(history.lines.filter(({ type }) => type === "external_write_detected")).toMatchObject([
        { bytes: edited },
      ]);
      expect(box.read(file)).toContain(document.meta.doc_hash);
      expect(box.read(file)).not.toBe(edited);
    });
  }

  test("an old or missing copy is written again, and nothing is proposed", async () => {
    const box = await filledStore();
    const old = box.read(file);
    await box.ok(["remove", "R-1"]);
    const [current, before] = [box.read(file), await box.ok(["verify"])];
    for (const spoil of [() => box.write(file, old), () => rmSync(join(box.project, file))]) {
      spoil();
      expect(await box.ok(["reconcile"])).toMatchObject({
        external_write: false,
        recovered: 0,
        results: [],
      });
      expect(box.read(file)).toBe(current);
    }
    expect(await box.ok(["verify"])).toEqual(before);
  });

  test("an edit of an old copy is read against that copy's version", async () => {
    const box = await filledStore();
    const old = box.read(file);
    await box.ok(["add", "next_actions", "Profile the encoder"]);
    box.write(file, old.replace("is slow", "is fast now"));
    const result = await box.ok(["reconcile"]);
    expect(result).toMatchObject({
      external_write: true,
      recovered: 1,
      results: [{ action: "auto_commit" }],
    });
    expect((await box.ok(["show"])).next_actions).toHaveLength(1);
  });
});

test("text under a heading of somebody's own becomes a note", async () => {
  const box = await filledStore();
  box.write(MARKDOWN, `${box.read(MARKDOWN)}\n## Session two\n\nTried the GPU.\n- It overheats\n`);
  await box.ok(["reconcile"]);
  expect(texts((await box.ok(["show"])).notes).at(-1)).toBe(
    "Session two\n\nTried the GPU.\n- It overheats",
  );
});

test("many processes that meet one edit propose it once", async () => {
  const box = await filledStore();
  box.write(
    MARKDOWN,
    under("Decisions", `- ${MONGO}`)(box.read(MARKDOWN)).replace(/^- \*\*R-1.*\n/m, ""),
  );
  await Promise.all(range(8).map(() => box.ok(["reconcile"])));
  const events = (await box.run(["history"])).lines;
  expect(
    events.filter(({ type, author }) => type === "proposal_submitted" && author === "external"),
  ).toHaveLength(1);
  expect((await box.ok(["escalations"])).escalations.map(({ reason }) => reason)).toEqual([
    "conflict",
    "external_removal",
  ]);
});

test("a person can let a direct removal through", async () => {
  const box = await filledStore();
  box.write(MARKDOWN, box.read(MARKDOWN).replace(/^- \*\*R-1.*\n/m, ""));
  await box.ok(["reconcile"]);
  await box.ok(["resolve", "E-1", "--accept", "--by", "Ada"]);
  expect((await box.ok(["show"])).notes).toEqual([]);
});

test("bytes that are not UTF-8 are kept, and the cause is named", async () => {
  const box = await filledStore();
  const bytes = Buffer.from(`\ufeff${box.read(MARKDOWN)}`, "utf16le");
  box.write(MARKDOWN, bytes);
  expect((await box.ok(["reconcile"])).results[0].message).toContain("handoff.md is not UTF-8");
  const kept = (await box.run(["history"])).lines.find(
    ({ type }) => type === "external_write_detected",
  );
  expect(Buffer.from(kept.bytes, "base64").equals(bytes)).toBe(true);
});

test("a valid edit of config.json is a change of settings, and an invalid one is undone", async () => {
  const box = await Sandbox.withStore();
  const config = ".handoff/demo/config.json";
  box.write(
    config,
    json((file) => Object.assign(file, { conflict_probability: 0.8 }))(box.read(config)),
  );
  expect(await box.ok(["config", "get", "conflict_probability"])).toEqual({
    conflict_probability: 0.8,
  });
  box.write(config, '{"base_url": "http://127.0.0.1:1"}');
  expect((await box.ok(["reconcile"])).warnings[0]).toContain("base_url");
  expect(JSON.parse(box.read(config))).toMatchObject({ conflict_probability: 0.8 });
});

test.each([
  [["task", "add", "Write the encoder"]],
  [["journal", "add", "Started"]],
  [["handoff", "create", "--next", "Go on", "--check", "test -d ."]],
])("%j takes in a direct edit too", async (command) => {
  const box = await Sandbox.withStore();
  box.write(MARKDOWN, `${box.read(MARKDOWN)}\n## Blockers\n\n- The staging key has expired\n`);
  expect((await box.run(command)).stderr).toContain("sent through the gate");
  expect((await box.ok(["show"])).blockers).toMatchObject([{ author_ref: "external" }]);
});
