import { expect, test } from "bun:test";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { commandsIn, shellIn } from "../support/pages.ts";
import { REPOSITORY, Sandbox } from "../support/sandbox.ts";

const read = (path) => readFileSync(join(REPOSITORY, path), "utf8");
const DOCS = readdirSync(join(REPOSITORY, "docs")).flatMap((name) =>
  name.endsWith(".md") ? `docs/${name}` : [],
);
const headingsOf = (page) =>
  [...page.replace(/^```.*?^```/gms, "").matchAll(/^#+ (.+)/gm)].map(([, title]) => title);
const anchorOf = (title) =>
  title
    .toLowerCase()
    .replace(/[^\p{L}\d -]/gu, "")
    .replaceAll(" ", "-");

test.each([
  ["docs/agents.md", "From session to session", /"escalation_opened"/],
  [
    "docs/agents.md",
    "Subagents report their findings",
    /curl -N localhost.*docs\/vendor\.md|docs\/vendor\.md.*curl -N/,
  ],
  [
    "docs/agents.md",
    "A decision log that is enforced",
    /State storage uses PostgreSQL.*D-2.*Use MongoDB/s,
  ],
  ["docs/quick-start.zh.md", "试一试", /D-2.*状态存储使用 MongoDB/],
])("%s, %s: the commands run as shown", (path, heading, shown) => {
  const [section] = read(path).split(`# ${heading}\n`)[1].split(/^#+ /m);
  const shell = shellIn(new Sandbox());
  const outputs = commandsIn(section).map(({ command, exit }) => {
    const { status, stdout, stderr } = shell(command);
    expect(status, `${command}${stdout}${stderr}`).toBe(exit);
    return stdout;
  });
  expect(outputs.at(-1)).toMatch(shown);
});

test("the first day runs as shown, and ends with a brief that has it all", () => {
  const shell = shellIn(new Sandbox());
  const outputs = commandsIn(read("docs/first-day.md")).map(({ command, exit }) => {
    const { status, stdout, stderr } = shell(command);
    expect(status, `${command}${stdout}${stderr}`).toBe(exit);
    return stdout;
  });
  for (const text of ["video pipeline", "PostgreSQL", "too slow", "4K previews", "progress bar"]) {
    expect(outputs.at(-1)).toContain(text);
  }
});

test("every link leads to a file and a heading, and the README lists every page", () => {
  for (const path of ["README.md", "AGENTS.md", ...DOCS]) {
    for (const [link, file, anchor] of read(path).matchAll(
      /\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g,
    )) {
      const target = file ? join(dirname(path), file) : path;
      expect(existsSync(join(REPOSITORY, target)), `${path}: ${link}`).toBe(true);
      if (anchor)
        expect(headingsOf(read(target)).map(anchorOf), `${path}: ${link}`).toContain(anchor);
    }
  }
  for (const path of DOCS) expect(read("README.md")).toContain(`(${path})`);
});
