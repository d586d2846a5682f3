import { expect, test } from "bun:test";
import { readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { replaceFile } from "../../src/system/files.ts";
import { Sandbox } from "../support/sandbox.ts";

test("a link in the place of a draft is not followed", () => {
  const box = new Sandbox();
  box.write("other", "kept");
  symlinkSync("other", join(box.project, ".file.draft"));
  replaceFile(join(box.project, "file"), "new", { locked: true });
  expect([box.read("file"), box.read("other")]).toEqual(["new", "kept"]);
  expect(readdirSync(box.project).sort()).toEqual(["file", "other"]);
});
