/** Every row of the routing table, in its order, with the judge's answers scripted. */
import { expect, test } from "bun:test";
import { JevStandIn } from "../support/jev-stand-in.ts";
import { MONGO, POSTGRES, storeOnJev } from "../support/steps.ts";

const STATE = "Encoder: written\nUploader: open";
const decision = (content, more = {}) => ({ section: "decisions", content, ...more });
const change = (section, operation, content) => ({ section, operation, content, base_version: 3 });
const fresh = decision("Thumbnails are made on upload");
const overlapping = { merge_risk: { 1: 1 } };

/** Each starts from version 3. `first` is sent before it, with the judge content. */
const ROWS = [
  [
    "field_merge",
    "duplicate",
    {
      proposal: decision({ text: " state storage  USES postgresql", key: "db", value: "pg" }),
      fault: "unavailable",
    },
  ],
  [
    "escalate",
    "already_held",
    {
      first: decision({ text: MONGO, key: "db", value: "mongo" }),
      proposal: decision({ text: MONGO, key: "db", value: "mongo" }, { author_ref: "other" }),
    },
  ],
  [
    "escalate",
    "edit_conflict",
    {
      first: change("notes", "remove", { id: "R-1" }),
      proposal: change("notes", "update", { id: "R-1", text: "Gone" }),
    },
  ],
  [
    "escalate",
    "edit_conflict",
    {
      first: change("current_state", "update", "Encoder: broken\nUploader: open"),
      proposal: change("current_state", "update", "Encoder: fast\nUploader: open"),
    },
  ],
  [
    "escalate",
    "edit_conflict",
    {
      first: change("notes", "update", { id: "R-1", evidence: "a.log" }),
      proposal: change("notes", "remove", { id: "R-1" }),
    },
  ],
  [
    "escalate",
    "conflict",
    {
      proposal: decision({ text: "Keep it simple", key: "DB", value: "files" }),
      fault: "unavailable",
    },
  ],
  [
    "auto_commit",
    "compatible",
    { proposal: decision({ text: "Keep it simple", key: "db", value: "files", scope: "tests" }) },
  ],
  ["escalate", "settled", { proposal: change("goal", "update", "Ship something else") }],
  [
    "escalate",
    "settled",
    {
      proposal: {
        ...change("decisions", "update", { id: "D-1", text: MONGO }),
        author_ref: "other",
      },
    },
  ],
  [
    "escalate",
    "settled",
    { proposal: { ...change("decisions", "remove", { id: "D-1" }), author_ref: "other" } },
  ],
  [
    "auto_commit",
    "compatible",
    { proposal: change("decisions", "update", { old: POSTGRES, new: MONGO }), conflict: 0.99 },
  ],
  ["escalate", "judge_unavailable", { proposal: fresh, fault: "unavailable" }],
  ["escalate", "judge_refused", { proposal: fresh, fault: "firewall" }],
  [
    "escalate",
    "conflict",
    { proposal: fresh, conflict: 0.61, answers: { update_kind: { unrelated: 1 } } },
  ],
  ["auto_commit", "compatible", { proposal: fresh, conflict: 0.6 }],
  [
    "reject",
    "unrelated",
    { proposal: fresh, answers: { update_kind: { unrelated: 0.9, new_info: 0.1 } } },
  ],
  [
    "reject",
    "outdated",
    {
      first: change("decisions", "remove", { id: "D-1" }),
      proposal: decision("State storage gets a replica", { base_version: 3 }),
      answers: { still_applies: 0.2 },
    },
  ],
  [
    "auto_commit",
    "compatible",
    {
      first: { section: "notes", content: "Meanwhile" },
      proposal: { ...fresh, base_version: 3 },
      answers: { still_applies: 0.2 },
    },
  ],
  [
    "escalate",
    "uncertain",
    {
      proposal: fresh,
      answers: { update_kind: { unrelated: 0.5, new_info: 0.3, correction: 0.2 } },
    },
  ],
  ["escalate", "uncertain", { proposal: fresh, answers: { merge_risk: { 0: 0.5, 2: 0.5 } } }],
  [
    "field_merge",
    "merged",
    {
      first: change("current_state", "update", "Encoder: fast\nUploader: open"),
      proposal: change("current_state", "update", "Encoder: written\nUploader: done"),
    },
  ],
  [
    "field_merge",
    "selected",
    { proposal: fresh, answers: { ...overlapping, resolution: { accept_proposed: 1 } } },
  ],
  [
    "reject",
    "kept_existing",
    { proposal: fresh, answers: { ...overlapping, resolution: { keep_existing: 1 } } },
  ],
  [
    "escalate",
    "needs_human",
    {
      proposal: fresh,
      answers: { ...overlapping, resolution: { accept_proposed: 0.6, needs_human: 0.4 } },
    },
  ],
  [
    "escalate",
    "needs_human",
    { proposal: fresh, answers: { merge_risk: { 2: 1 }, resolution: { accept_proposed: 1 } } },
  ],
];

const EXITS = { auto_commit: 0, field_merge: 0, escalate: 3, reject: 4 };

test.each(ROWS)(
  "row %#: %s, %s",
  async (action, reason, { first, proposal, fault, answers = {}, conflict = 0.02 }) => {
    using jev = new JevStandIn();
    const box = await storeOnJev(jev);
    const opening = [
      decision({ text: POSTGRES, key: "db", value: "pg" }),
      { section: "notes", content: "The encoder is slow" },
      { section: "current_state", content: STATE },
    ];
    const before = (await box.submit(first ? [...opening, first] : opening)).lines.at(-1);
    Object.assign(jev, { fault, answers, conflict: () => conflict });
    const { code, json } = await box.submit(proposal);
    expect([json.action, json.reason, code]).toEqual([action, reason, EXITS[action]]);
    expect(json.version).toBe(before.version + Number(code === 0 && reason !== "duplicate"));
    if (reason === "already_held") expect(json.escalation).toBe(before.escalation);
    if (reason === "outdated") expect(json.message).toContain(POSTGRES);
    if (reason === "merged")
      expect((await box.ok(["show"])).current_state).toBe("Encoder: fast\nUploader: done");
  },
);

test("a rejected proposal stays in the log, and a person can revive it", async () => {
  using jev = new JevStandIn();
  const box = await storeOnJev(jev);
  jev.answers = { update_kind: { unrelated: 1 }, target_section: { notes: 1 } };
  const { json } = await box.submit(fresh);
  expect(json.warnings).toEqual([expect.stringContaining("belongs in notes")]);
  expect(await box.ok(["resolve", json.proposal, "--accept", "--by", "Ada"])).toMatchObject({
    entry: "D-1",
  });
});
