import { expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { REPOSITORY } from "../support/sandbox.ts";

const SOURCE = join(REPOSITORY, "src");
const read = (file: string) => readFileSync(join(SOURCE, file), "utf8");

test("the library's LoggedEvent reaches every file that declares events", () => {
  const declaring = readdirSync(SOURCE, { recursive: true, encoding: "utf8" }).filter(
    (file) => file.endsWith(".ts") && /^ {2}interface Events \{/m.test(read(file)),
  );
  const imported = [...read("catalog/events.ts").matchAll(/^import "\.\.\/(.+)";/gm)];
  expect(new Set(imported.map(([, file]) => file))).toEqual(new Set(declaring));
  expect(read("index.ts")).toContain('export type { LoggedEvent } from "./catalog/events.ts"');
});
