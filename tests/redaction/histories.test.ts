import { expect, test } from "bun:test";
import { contentOf } from "../../src/document/entry.ts";
import { Crew } from "../team/crew.ts";
import { add, editByHand, HANDOFF, holders } from "./support.ts";

const SECRET = "zq7";
const FIELDS = [
  { text: `Shared words\n${SECRET}` },
  { text: `门禁 <b>*${SECRET}*</b> "quoted" \\ \`x` },
  { key: "door", value: SECRET },
  { evidence: [`logs/${SECRET}`] },
  { basis: SECRET },
  { refs: [SECRET] },
];

function random(seed) {
  let state = seed * 2654435761;
  return (below) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return (state >>> 8) % below;
  };
}

/** Every state that an entry outside `own` has had, and every task. */
function others(crew, own) {
  return crew.store.read((sql) => [
    sql
      .json("SELECT json FROM revisions ORDER BY place, version")
      .filter(({ id }) => !own.includes(id))
      .map((entry) => [entry.id, entry.status, contentOf(entry)]),
    sql.json("SELECT json FROM tasks"),
  ]);
}

const seeds = Array.from({ length: Number(process.env.SEEDS ?? 12) }, (_, index) => index + 1);

test.each(seeds)(
  "history %d: the secret is in no file, and the rest is unchanged",
  async (seed) => {
    const pick = random(seed);
    const crew = await Crew.start();
    const section = ["notes", "next_actions", "decisions", "completed"][pick(4)];
    const { text = "Shared words", ...fields } = FIELDS[seed % FIELDS.length];
    await add(crew, "bob", "blockers", "Shared words");
    const first = await add(crew, "ada", section, text, fields);
    const id = first.entry;
    const own = [id];
    const isLive = () =>
      crew.store.read((sql) => sql.value("SELECT 1 FROM entries WHERE id = ?", id));
    let buffer = crew.sandbox.read(".handoff/demo/handoff.md");
    const steps = [
      (n) => add(crew, "bob", "open_questions", `Shared words, ${n} times?`),
      (n) => add(crew, "bob", "decisions", `Door ${n}`, { key: "door", value: `v${n}` }),
      (n) => crew.add(`Shared words ${n}`),
      (n) => editByHand(crew, (page) => `${page}- By hand ${n}\n`),
      () => editByHand(crew, (json) => `${json}\n`, "canonical.json"),
      () => crew.run("ada", "handoff create", HANDOFF),
      (n) => crew.run("ada", "handoff create", { ...HANDOFF, out: `out-${n}` }),
      () => isLive() && add(crew, "bob", section, text, fields),
      (n) => isLive() && crew.run("ada", "update", { target: id, evidence: [`${SECRET}-${n}`] }),
      () => isLive() && crew.run("ada", "remove", { ids: [id] }),
      () => crew.run("lead", "rollback", { to: first.version }),
      (n) =>
        isLive() &&
        section !== "decisions" &&
        crew.run("bob", "update", { target: id, text: `${text} ${n}` }),
      async () =>
        isLive() &&
        section === "next_actions" &&
        own.push((await crew.run("bob", "done", { ids: [id] }))[0].entry),
      () => (buffer = crew.sandbox.read(".handoff/demo/handoff.md")),
    ];
    for (let n = 0; n < 10; n++) await steps[pick(steps.length)](n);
    // An added twin of a reworded entry is an entry of its own, which `redact` names.
    const twins = crew.store
      .read((sql) => sql.json("SELECT json FROM revisions WHERE instr(json, ?)", SECRET))
      .map((entry) => entry.id)
      .filter((other) => !own.includes(other));
    const before = others(crew, own);
    expect(await holders(crew, SECRET)).not.toEqual([]);

    const { remaining, quoted_by } = await crew.run("lead", "redact", { id });
    expect(remaining).toEqual([]);
    expect(others(crew, own)).toEqual(before);
    for (const twin of new Set(twins)) {
      expect(quoted_by).toContain(twin);
      await crew.run("lead", "redact", { id: twin });
    }
    expect(await holders(crew, SECRET)).toEqual([]);

    await crew.run("lead", "rollback", { to: first.version });
    await editByHand(crew, () => `${buffer}- Saved from an old buffer\n`);
    expect(await holders(crew, SECRET)).toEqual([]);
    await crew.expectSound();
  },
);
