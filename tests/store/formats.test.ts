import { Database } from "bun:sqlite";
import { describe, expect, test } from "bun:test";
import { copyFileSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { VIEWS } from "../../src/catalog/features.ts";
import { REPOSITORY, Sandbox } from "../support/sandbox.ts";

const FIXTURES = join(REPOSITORY, "tests", "fixtures");
const FORMATS = readdirSync(FIXTURES).filter((name) => name.startsWith("format-"));
const read = (...path) => readFileSync(join(...path), "utf8");

describe.each(FORMATS)("a store frozen as %s", (format) => {
  const frozen = join(FIXTURES, format);
  const copy = (box) => {
    mkdirSync(box.root, { recursive: true });
    copyFileSync(join(frozen, "steward.db"), join(box.root, "steward.db"));
  };

  test.each([
    ["as it was left", copy],
    ["restored from its export", (box) => box.ok(["restore", join(frozen, "export.jsonl")])],
    [
      "with its views rebuilt",
      (box) => {
        copy(box);
        return box.ok(["verify", "--repair"]);
      },
    ],
  ])("says all that it said then, and takes new work: %s", async (_, place) => {
    const box = new Sandbox({ HANDOFF_AUTHOR: "claude:1" });
    box.env.HANDOFF_STORE = box.root;
    await place(box);
    for (const [line, answer] of Object.entries(JSON.parse(read(frozen, "answers.json")))) {
      expect((await box.run([...line.split(" "), "--json"])).lines, line).toMatchObject(answer);
    }
    expect((await box.run(["export"])).stdout).toStartWith(read(frozen, "export.jsonl"));
    await box.ok(["use", "demo"]);
    expect(
      await box.ok(["resolve", "E-2", "--by", "Ada", "--accept", "--supersede", "D-2"]),
    ).toMatchObject({
      superseded: ["D-2"],
    });
    expect(await box.ok(["verify"])).toMatchObject({ ok: true });
  });

  test("its handoff package still verifies the files that it lists", async () => {
    const box = new Sandbox();
    box.git(["init"]);
    const drift = async (content) => {
      box.write("encoder.ts", content);
      const { json } = await box.run(["handoff", "verify", join(frozen, "package.md")]);
      return json.drift.map(({ kind }) => kind);
    };
    expect(await drift("export {};\n")).toEqual(["head"]);
    expect(await drift("changed")).toEqual(["head", "writable"]);
  });
});

test("the present format is frozen, with every event type", async () => {
  const box = await Sandbox.withStore();
  using database = new Database(join(box.root, "steward.db"), { readonly: true });
  const { user_version } = database.query("PRAGMA user_version").get();
  const lines = read(FIXTURES, `format-${user_version}`, "export.jsonl").trim().split("\n");
  const frozen = new Set(lines.map((line) => JSON.parse(line).type));
  expect(frozen).toEqual(new Set(VIEWS.flatMap((view) => view.events)));
});
