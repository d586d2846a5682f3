import { expect, test } from "bun:test";
import { createHash } from "node:crypto";
import fc from "fast-check";
import { contentOf, difference } from "../../src/document/entry.ts";
import { LISTS, TEXTS } from "../../src/document/sections.ts";
import { Steward, StewardError } from "../../src/index.ts";
import { Sandbox } from "../support/sandbox.ts";

const text = fc.constantFrom(
  "Use PostgreSQL",
  "Use MongoDB",
  "The API streams",
  "The API does not stream",
  "a\nb",
  "a\nc",
  "缓存",
);
const small = fc.integer({ min: 1, max: 3 });
const id = fc.tuple(fc.constantFrom("D", "N", "F"), small).map((parts) => parts.join("-"));
const escalation = small.map((number) => `E-${number}`);
const section = fc.constantFrom("decisions", "next_actions", "evidence_log", "current_state");
const answer = fc.oneof(
  fc.constantFrom(
    { reject: true },
    { accept: true },
    { accept: true, coexist: true },
    { amend: "Amended", coexist: true },
  ),
  id.map((loser) => ({ accept: true, supersede: [loser] })),
);
const call = (name: string, fields) => fc.tuple(fc.constant(name), fc.record(fields));
const step = fc.oneof(
  { weight: 5, arbitrary: call("add", { section, text }) },
  call("add", { section, text, key: fc.constant("k"), value: small.map(String) }),
  call("update", { target: fc.oneof(id, fc.constant("current_state")), text, base: fc.nat(6) }),
  call("update", { target: id, evidence: fc.array(text, { minLength: 1 }) }),
  call("remove", { ids: fc.tuple(id) }),
  call("done", { ids: fc.tuple(id) }),
  call("dispute", { first: id, second: id }),
  call("withdraw", { id: escalation }),
  call("rollback", { to: fc.nat(6) }),
  fc
    .tuple(escalation, answer)
    .map(([one, rest]) => ["resolve", { ids: [one], by: "Ada", ...rest }]),
);

const listed = (document) => LISTS.flatMap((name) => document[name]);

/** The hash as docs/store-format.md defines it, worked out from what `show` returns. */
function hashOf(document) {
  const texts = TEXTS.filter((name) => document[name]).map((name) => ({
    id: name,
    text: document[name],
  }));
  const hashes = [...texts, ...listed(document)].map((entry) =>
    BigInt(
      `0x${createHash("sha256")
        .update(JSON.stringify([entry.id, contentOf(entry)]))
        .digest("hex")}`,
    ),
  );
  return hashes
    .reduce((all, one) => all ^ one)
    .toString(16)
    .padStart(64, "0");
}

test("after any operations the views equal a fold of the log, and every version can be shown again", async () => {
  const property = fc.asyncProperty(
    fc.array(fc.tuple(fc.nat(1), step), { minLength: 15, maxLength: 40 }),
    async (steps) => {
      const env = new Sandbox().environment;
      const authors = ["claude", "codex"].map((author) => new Steward({ env, author }));
      const [steward] = authors;
      await steward.init({ goal: "Hold together" });
      const seen = [await steward.show()];
      for (const [who, [name, input]] of steps) {
        await authors[who][name](input).catch((error) => {
          if (!(error instanceof StewardError) || error.exit === 1) throw error;
        });
        // A challenge comes and goes within a version, and is no part of it.
        const now = JSON.parse(JSON.stringify(await steward.show()), (name, value) =>
          name === "challenged_by" || name === "challenges" ? undefined : value,
        );
        seen[now.meta.version] ??= now;
        expect(now).toEqual(seen.at(-1));
      }
      for (const [at, document] of seen.entries()) {
        expect(await steward.show({ at })).toEqual(document);
        expect(document.meta.doc_hash).toBe(hashOf(document));
        const { meta, decisions } = document;
        expect(await steward.show({ at, part: "decisions" })).toEqual({ meta, decisions });
        const other = (at * 7) % seen.length;
        const { added, changed, removed } = await steward.diff({ from: at, to: String(other) });
        const inLists = ({ id }) => !TEXTS.includes(id);
        expect([added, changed, removed].map((some) => some.filter(inLists))).toEqual(
          Object.values(difference(listed(document), listed(seen[other]))),
        );
      }
      expect(await steward.verify()).toMatchObject({ ok: true, problems: [] });
      await Promise.all(authors.map((one) => one.close()));
    },
  );
  await fc.assert(property, { seed: 20, numRuns: 25 });
});
