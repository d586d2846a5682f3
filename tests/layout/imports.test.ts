/**
 * Imports run one way: lazy ones and those of types too. The order of the folders is the manual's.
 */
import { expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { REPOSITORY } from "../support/sandbox.ts";

const read = (...path: string[]) => readFileSync(join(REPOSITORY, ...path), "utf8");
const filesIn = (folder: string) =>
  readdirSync(join(REPOSITORY, folder), { recursive: true, encoding: "utf8" }).filter((name) =>
    name.endsWith(".ts"),
  );
const folderOf = (file: string) => file.replace(/\/.*/, "/");

/** An import `with { type: "text" }` embeds a file, and runs none of it. */
const IMPORTS = new Map(
  filesIn("src").map((file) => {
    const found = read("src", file).matchAll(
      /(?:from |import\(\s*|import )"(\.[^"]+\.ts)"(?! with)/g,
    );
    return [file, [...found].map(([, path]) => join(dirname(file), path))];
  }),
);

/** The first cell of each row of the table, from the top. Names in one cell are peers. */
const LAYERS = read("docs", "architecture.md")
  .split("## Where things are")[1]
  .split("\n## ")[0]
  .match(/^\| `[^|]+/gm)
  .map((cell) => cell.match(/[\w.]+(?:\/|\.ts)/g));
const layerOf = (file: string) => LAYERS.findIndex((names) => names.includes(folderOf(file)));

test("the architecture page names every folder, and no other", () => {
  expect(new Set(LAYERS.flat())).toEqual(new Set([...IMPORTS.keys()].map(folderOf)));
});

test("a folder imports only from those below it", () => {
  const upward = [...IMPORTS].flatMap(([file, targets]) =>
    targets
      .filter((target) => folderOf(target) !== folderOf(file) && layerOf(target) <= layerOf(file))
      .map((target) => `${file} → ${target}`),
  );
  expect(upward).toEqual([]);
});

test("no file imports itself by way of others", () => {
  const circles: string[] = [];
  const seen = new Set<string>();
  const visit = (file: string, path: string[]) => {
    if (path.includes(file)) circles.push([...path.slice(path.indexOf(file)), file].join(" → "));
    if (seen.has(file)) return;
    seen.add(file);
    for (const target of IMPORTS.get(file) ?? []) visit(target, [...path, file]);
  };
  for (const file of IMPORTS.keys()) visit(file, []);
  expect(circles).toEqual([]);
});

test("no front door writes SQL", () => {
  const doors = [...IMPORTS.keys()].filter((file) => /^(cli|mcp|http|hooks)\//.test(file));
  const query = /\bsql\s*\.(all|get|run|exec|value|column|json)\b|\bSELECT\b|\bstate IN\b/;
  expect(doors.filter((file) => query.test(read("src", file)))).toEqual([]);
});

test("an exported type's name has one meaning", () => {
  const declared = [...IMPORTS.keys()].flatMap((file) =>
    [...read("src", file).matchAll(/^export (?:interface|type|class) (\w+)/gm)].map(([, name]) => ({
      name,
      file,
    })),
  );
  const twice = [...Map.groupBy(declared, ({ name }) => name)].filter(([, all]) => all.length > 1);
  expect(twice.map(([name, all]) => `${name}: ${all.map(({ file }) => file).join(" ")}`)).toEqual(
    [],
  );
});

test("no line of the source is over 100 columns", () => {
  const long = [...IMPORTS.keys()].flatMap((file) =>
    read("src", file)
      .split("\n")
      .flatMap((line, at) => (line.length > 100 ? `${file}:${at + 1}` : [])),
  );
  expect(long).toEqual([]);
});
