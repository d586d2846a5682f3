/** The parsers that we wrote, on generated input. FUZZ_SEED and FUZZ_TIMES make a longer run. */
import { describe, expect, test } from "bun:test";
import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import fc from "fast-check";
import { readGlobals, readInput } from "../../src/cli/arguments.ts";
import { assemble } from "../../src/document/document.ts";
import { changesOf } from "../../src/document/edits/changes.ts";
import { readHandoff } from "../../src/document/edits/handoff.ts";
import { renderDocument, renderEntry } from "../../src/document/markdown.ts";
import { shellTargets } from "../../src/hooks/shell.ts";
import { StewardError } from "../../src/system/errors.ts";
import { read } from "../import/read.ts";
import { Sandbox } from "../support/sandbox.ts";

function check(property, runs: number) {
  const [seed, times] = [process.env.FUZZ_SEED ?? 1, process.env.FUZZ_TIMES ?? 1].map(Number);
  fc.assert(property, { seed, numRuns: runs * times, includeErrorInReport: true });
}

const some = (pieces: string[], maxLength: number) =>
  fc.array(fc.constantFrom(...pieces), { maxLength, size: "max" });

/** Gives each § a word of its own, by which its loss would show. */
function numbered(text: string) {
  let count = 0;
  const marked = text.replaceAll("§", () => `zq${count++}x`);
  return { marked, words: Array.from({ length: count }, (_, at) => `zq${at}x`) };
}

describe("flags", () => {
  const FLAGS = [
    { field: "text", label: "TEXT", kind: "value", positional: true },
    { field: "more", label: "MORE", kind: "list", positional: true },
    { field: "key", label: "--key", kind: "value" },
    { field: "evidence", label: "--evidence", kind: "list" },
    { field: "dry_run", label: "--dry-run", kind: "switch" },
  ];
  const WORDS = [
    ...["§", "§", "- §", "-§", "--§", "--key", "--key=§", "--key=", "--evidence", "--evidence=-§"],
    ...["--dry-run", "--dry-run=§", "--", "", "--json", "--as", "--as=§", "--root", "--=§", "-h"],
    ...["--constructor", "--__proto__=§", "--toString", "-é§", "--key=a=\n§"],
  ];

  test("every word is used, or the line is refused", () => {
    const property = fc.property(some(WORDS, 7), (picked) => {
      const { marked, words } = numbered(picked.join("\0"));
      const args = ["add", ...marked.split("\0")];
      // Of a global flag that is given twice, the last counts, so that a wrapper can set a default.
      fc.pre(["--as", "--root"].every((flag) => marked.split(flag).length <= 2));
      let got: string;
      try {
        got = JSON.stringify([readGlobals(args).globals, readInput(args, FLAGS, 1, "")]);
      } catch (error) {
        return void expect(error).toBeInstanceOf(StewardError);
      }
      for (const word of words) expect(got).toContain(word);
    });
    check(property, 3000);
  });

  test("a list may be as long as a command line", () => {
    const args = ["add", ...Array(200_000).fill("a")];
    expect(readInput(args, FLAGS, 1, "").more).toHaveLength(199_999);
  });
});

describe("the guard's shell reader", () => {
  const { project, environment } = new Sandbox();
  const NAMES = ["a", "'b c'", '"d e"', "f\\ g", "h#i", "./j", "$V", '"$V"k', "l'm'\"n\"", "é"];
  const WRITES = ["echo x > @", "echo x>>@", "echo x | tee @", "cp seed @", ": 2>@", "(: >@)"];
  const OTHERS = [
    ...["echo '> no'", 'echo "a > no"', "echo \\> no", "echo x # > no", "echo $((1 > 2))", "V=w"],
    ...[
      "cat <<E\n> no\nE",
      "cat <<'E' > @\nit's\nE",
      "echo x \\\n > @",
      "cd . && : > @",
      "cat < seed",
    ],
    ...[
      "sh -c 'echo x > o'",
      "if true; then : > @; fi",
      "echo x >&2",
      'echo "\'" > @',
      "echo a#b > @",
    ],
    ...[`echo \${#} \${V%x} > @`, "echo '${' > @", "case x in x) : > @;; esac", "{ :; } > @"],
  ];

  test("it names the files that sh writes", () => {
    const line = fc.tuple(fc.constantFrom(...WRITES, ...OTHERS), fc.constantFrom(...NAMES));
    let runs = 0;
    const property = fc.property(fc.array(line, { maxLength: 5 }), (lines) => {
      const commands = lines.map(([command, name]) => command.replace("@", () => name));
      const script = ["V=v", ...commands].join("\n");
      const cwd = join(project, String(runs++));
      mkdirSync(cwd);
      writeFileSync(join(cwd, "seed"), "");
      const named = shellTargets(environment, script, cwd).map((path) => resolve(path));
      spawnSync("/bin/sh", ["-c", script], { cwd, env: environment.variables });
      const written = readdirSync(cwd).flatMap((name) => (name === "seed" ? [] : join(cwd, name)));
      expect(new Set(named)).toEqual(new Set(written));
    });
    check(property, 100);
  });

  test("nothing that comes after a write hides it", () => {
    const JUNK = [
      ..."'\"\\#$({[`<>|&;)} \n*~",
      "<<E",
      "${",
      "$((",
      "[[ ",
      "$(cat <<E\n",
      "cd ",
      "a=",
    ];
    const property = fc.property(some(JUNK, 20), (junk) => {
      expect(shellTargets(environment, `: > a\n${junk.join("")}`, "/p")).toContain("/p/a");
    });
    check(property, 3000);
  });

  test.each(["a=xx$a$a;", "((", "(", "$(cat <<E\n", "cd a;", "'", "<<E\n"])(
    "a long run of %p is read",
    (piece) => {
      const script = `: > a\n${piece.repeat(200_000 / piece.length)}`;
      expect(shellTargets(environment, script, "/p")).toEqual(["/p/a"]);
    },
  );
});

describe("the Markdown scanner", () => {
  const PIECES = [
    ...[
      "§",
      "§ ",
      "\n",
      "\n",
      "\n\n",
      " ",
      "  ",
      "\t",
      "# ",
      "## ",
      "- ",
      "* ",
      "1. ",
      "> ",
      "|",
      ":",
    ],
    ...[
      "```",
      "~~~",
      "---",
      "===",
      "|---|",
      "<!--",
      "-->",
      "<x>",
      "</x>",
      "**",
      "`",
      "[ ] ",
      "[x] ",
    ],
    ...[
      "Next steps",
      "Decisions",
      "Status",
      "Done",
      "None",
      "[",
      "](",
      ")",
      "\\",
      "、",
      "😀",
      "<br>",
    ],
  ];

  test("no word is lost, whatever stands around it", () => {
    const file = fc.constantFrom("HANDOFF.md", "DECISIONS.md", "0001-record.md");
    const property = fc.property(file, some(PIECES, 40), (name, pieces) => {
      const { marked, words } = numbered(`Notes\n${pieces.join("")}`);
      const got = JSON.stringify(read({ [name]: marked }).parts);
      for (const word of words) expect(got).toContain(word);
    });
    check(property, 2000);
  });
});

describe("edits of handoff.md", () => {
  const stamp = { status: "active", author_ref: "ann", version: 1, updated_at: "2026" };
  const entries = [
    { id: "goal", text: "Ship" },
    { id: "current_state", text: "One\nTwo" },
    { id: "D-1", text: "Use disks\nfor now", basis: "Cheap", evidence: ["a.ts"], ruled_by: "Ada" },
    { id: "R-1", text: "A note" },
  ].map((entry) => ({ ...stamp, ...entry }));
  const meta = {
    goal_id: "demo",
    version: 1,
    doc_hash: "0",
    updated_at: "2026",
    updated_by: "ann",
  };
  const header = "<!-- handoff-steward version=1 doc_hash=0 checksum=sha256:0 -->\n";
  const page = header + renderDocument(assemble(meta, entries));
  const proposalsIn = (text: string) => changesOf(readHandoff(text), entries, 1).proposals;
  const PIECES = [
    ...[
      "§",
      " §",
      "\n§",
      "\n- §",
      "\n  - §",
      "\n  - basis: §",
      "\n  - evidence: §",
      "\n> §",
      "\n## §",
    ],
    ...["\n- **D-1** §", "\n- **D-9** §", "\n  - _replaces §_", "\n", "\n\n"],
    ...["\n## Notes\n", "\n## Goal\n", "\n- ", "\n<!-- § -->", "\n```\n", "\n- **R-1** "],
  ];

  test("a word typed at the end of any line is proposed", () => {
    const lines = page.split("\n");
    const edit = fc.tuple(fc.nat(lines.length - 1), some(PIECES, 4));
    const property = fc.property(fc.array(edit, { maxLength: 3 }), (edits) => {
      const edited = [...lines];
      for (const [at, pieces] of edits) edited[at] += ` ${pieces.join("")}`;
      const { marked, words } = numbered(edited.join("\n"));
      const got = JSON.stringify(proposalsIn(marked));
      for (const word of words) expect(got).toContain(word);
    });
    check(property, 3000);
  });

  test("words after a byline may look like one", () => {
    const [{ content }] = proposalsIn(page.replace("A note — `ann`", "$& — `see this`"));
    expect(content).toEqual({ id: "R-1", text: "A note — `see this`" });
  });

  test.each([" ", "a\n", " — `a`", "`", "` ``", "\n  - evidence: a"])(
    "a long run of %p is read",
    (piece) => {
      const long = `Use ${piece.repeat(200_000 / piece.length)} zq`;
      expect(JSON.stringify(proposalsIn(page.replace("Use", long)))).toContain("zq");
      expect(renderEntry({ ...entries[3], text: long.slice(-32_000) })).toContain("zq");
    },
  );
});
