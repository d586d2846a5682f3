import { beforeAll, expect, test } from "bun:test";
import { Sandbox } from "../support/sandbox.ts";

const box = new Sandbox();

beforeAll(async () => {
  await box.init();
  const notes = [
    { text: "Uploads stall", refs: ["GH-482"], evidence: ["src/net/Retry.ts:12", "Makefile"] },
    { text: "Captions drift", refs: ["GH-48", "#7"], evidence: ["app/[id].tsx", "文档/设计.md"] },
    { text: "Files go to R2", evidence: ["C:\\logs\\run.txt", "npm run soak"] },
  ];
  await box.submit(notes.map((content) => ({ section: "notes", content })));
  await box.ok(["add", "decisions", "Encode on the server"]);
  await box.ok(["update", "D-1", "Encode on the workers"]);
});

test.each([
  ["GH-482", ["R-1"]],
  ["gh-48", ["R-2"]],
  ["what about GH-482?", ["R-1"]],
  ["#7", ["R-2"]],
  ["./src/net/retry.ts", ["R-1"]],
  ["Retry.ts", ["R-1"]],
  ["Makefile", ["R-1"]],
  ["app/[id].tsx", ["R-2"]],
  ["文档/设计.md", ["R-2"]],
  ["C:\\logs\\run.txt", ["R-3"]],
  ["npm run soak", ["R-3"]],
  ["r-2", ["R-2"]],
  ["R2", ["R-3", "R-2"]],
  ["D-1", ["D-2"]],
  ["GH-4", []],
  ["%", []],
  ["*", []],
])("search %s finds %j", async (query, ids) => {
  expect((await box.ok(["search", query])).results.map(({ id }) => id)).toEqual(ids);
});

test("a section and a limit hold for references and ids too", async () => {
  expect((await box.ok(["search", "GH-482 R-2", "--section", "decisions"])).results).toEqual([]);
  expect((await box.ok(["search", "GH-482 GH-48", "--limit", "1"])).results).toHaveLength(1);
});
