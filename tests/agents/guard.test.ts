import { beforeAll, describe, expect, test } from "bun:test";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { answer } from "../../src/hooks/answer.ts";
import { isPlainlyUnrelated } from "../../src/hooks/screen.ts";
import { toolUseOf } from "../../src/hooks/tool-use.ts";
import { Sandbox } from "../support/sandbox.ts";

const sandbox = new Sandbox({ HANDOFF_AUTHOR: undefined });
const { project, root } = sandbox;
const DOC = ".handoff/demo/handoff.md";

beforeAll(async () => {
  await sandbox.init();
  sandbox.write("docs/guide.md", "Mine");
  sandbox.write("src/deep/a.ts", "");
  for (const folder of ["docs", "~/存储 a"])
    await sandbox.ok(["init", "--goal", "Another", "--root", folder]);
  const links = {
    "link.md": DOC,
    "dangling.md": ".handoff/demo/new.md",
    "chain.md": "dangling.md",
    shortcut: ".handoff/demo/escalations",
    deep: "src/deep",
    loop: "loop",
  };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(project, name));
  mkdirSync(join(project, ".handoff/not-a-store"));
});

/**
 * The full check, and with it the promise that the screen before it clears nothing that it denies.
 */
async function denial(tool_name, tool_input, more = {}) {
  const payload = { cwd: project, tool_name, tool_input, ...more };
  const { denial, fault } = await answer(
    { hook: "guard", input: JSON.stringify(payload) },
    sandbox.environment,
  );
  expect(fault).toBeUndefined();
  if (denial) expect(isPlainlyUnrelated(toolUseOf(payload), undefined)).toBe(false);
  return denial;
}

describe("a file tool", () => {
  test.each([
    DOC,
    join(root, "canonical.json"),
    ".handoff/demo/steward.db",
    ".handoff/demo/new/folder/a.md",
    "src/../.handoff/./demo//handoff.md",
    "absent/../.handoff/demo/handoff.md",
    "link.md",
    "dangling.md",
    "chain.md",
    "shortcut/esc-1.json",
    "shortcut/../handoff.md",
    "deep/../.handoff/demo/handoff.md",
    "deep/../../.handoff/demo/handoff.md",
    "~/存储 a/anything.md",
    `@${DOC}`,
    "docs/handoff.md",
  ])("is denied %s", async (file_path) => {
    expect(await denial("Write", { file_path })).toContain("submit_proposal");
  });

  test.each([
    "handoff.md",
    "src/canonical.json",
    ".handoff/demo-notes.md",
    ".handoff/not-a-store/handoff.md",
    ".handoff/demo/../../README.md",
    "docs/guide.md",
    "docs/.gitignore",
    "loop",
    "src/deep/a.ts/below",
    "a\0b",
  ])("may write %j", async (file_path) => {
    expect(
      await denial("Write", { file_path, content: `> ${DOC}\n*** Add File: ${DOC}` }),
    ).toBeUndefined();
  });

  test("may read the store", async () => {
    for (const tool of ["Read", "Grep", "read_file", "view", "mcp__handoff-steward__get_status"]) {
      expect(await denial(tool, { file_path: DOC, path: DOC, root })).toBeUndefined();
    }
    expect(await denial("str_replace_editor", { command: "view", path: DOC })).toBeUndefined();
  });

  test("every file of a patch counts, and its text does not", async () => {
    const patch = (line) =>
      `*** Begin Patch\r\n*** Update File: a.ts\r\n@@\r\n+x\r\n${line}\r\n*** End Patch`;
    for (const marker of ["Add File", "Update File", "Delete File", "Move to"]) {
      expect(
        await denial("apply_patch", { command: patch(`  *** ${marker}: ${DOC} `) }),
      ).toBeString();
    }
    expect(await denial("apply_patch", { patchText: patch(`*** Add File: ${DOC}`) })).toBeString();
    expect(await denial("apply_patch", patch(`*** Add File: ${DOC}`))).toBeString();
    expect(
      await denial("apply_patch", { command: patch(`+*** Add File: ${DOC}`) }),
    ).toBeUndefined();
  });

  test("arguments that the host cut off still name their file", async () => {
    expect(
      await denial("search_replace", `{"file_path":"${DOC}","new_string":"a \\"long`),
    ).toBeString();
  });

  test("whatever the spelling of a path, the screen clears none that is denied", async () => {
    const part = fc.constantFrom(
      "..",
      ".",
      "",
      "src",
      "deep",
      "shortcut",
      ".handoff",
      "demo",
      "docs",
      "handoff.md",
      "link.md",
    );
    let denied = 0;
    const check = async (parts) => {
      if (await denial("Edit", { file_path: ["."].concat(parts).join("/") })) denied++;
    };
    await fc.assert(fc.asyncProperty(fc.array(part, { maxLength: 5 }), check), {
      seed: 4,
      numRuns: 400,
    });
    expect(denied).toBeGreaterThan(20);
  });
});

describe("a shell command", () => {
  test.each([
    `echo x > ${DOC}`,
    `echo x>>"${DOC}"`,
    `make 2> '${DOC}'`,
    `make &> link.md`,
    `> ${DOC}`,
    `echo "a > b" | sudo tee -a other.txt ${DOC}`,
    `cat > ${DOC} <<'EOF'\nIt's text\nEOF`,
    `cat <<-EOF > a.txt\n\tIt's text\n\tEOF\necho x > ${DOC}`,
    `# It's a comment\necho a#b $# > ${DOC}`,
    `echo x \\\n  > ${DOC}`,
    "cd .handoff && cd demo; echo x > handoff.md",
    "cd .handoff/demo\necho x > new.md",
    `(cd src && ls); echo x > ${DOC}`,
    `echo $(date) > ${DOC}`,
    'echo x > "$HOME/存储 a/handoff.md"',
    "echo x > ~/存储\\ a/handoff.md",
    'S=.handoff/demo; echo x > "$S/handoff.md"',
    `if true; then echo x > $PWD/${DOC}; fi`,
    `bash -lc 'echo x > ${DOC}'`,
    `sh <<EOF\necho x > ${DOC}\nEOF`,
    `sed -i 's/a/b/' ${DOC}`,
    `sed -i.bak -e 's/a/b/' ${DOC}`,
    `perl -pi -e 's/a/b/' ${DOC}`,
    `cp a.md ${DOC} 2>/dev/null`,
    "cp a.md .handoff/demo",
    `mv ${DOC} old.md`,
    "rm -f .handoff/demo/*.json",
    `truncate -s 0 ${DOC}`,
    `dd if=a of=${DOC}`,
    `apply_patch <<'EOF'\n*** Begin Patch\n*** Delete File: ${DOC}\n*** End Patch\nEOF`,
  ])("is denied: %j", async (command) => {
    expect(await denial("Bash", { command })).toContain("handoff-steward add");
  });

  test.each([
    `cat ${DOC} > copy.md`,
    `grep -c x < ${DOC} 2>&1 | tee count.txt`,
    `cp ${DOC} backup.md`,
    `sed -n '1,5p' ${DOC} > /dev/null`,
    `echo "never run: x > ${DOC}"`,
    `git commit -m 'Stop\necho > ${DOC}'`,
    `ls # > ${DOC}`,
    `cat > notes.md <<EOF\necho x > ${DOC}\nEOF`,
    `git commit -m "$(cat <<'EOF'\nNo more "echo x > ${DOC}" here\nEOF\n)"`,
    `handoff-steward --root .handoff/demo add notes "a > b" > out.json`,
    "(cd .handoff/demo && ls) > list.txt",
    "cd .handoff/demo && cat handoff.md 2>&1 >/dev/null >&2",
    "cd .handoff/demo && sed -i 's/a/b/' ../../a.txt",
    "cd .handoff/demo && ls && cd - && echo x > a.txt",
    'cd .handoff/demo && cat handoff.md > "$(mktemp)"',
    "cd .handoff/demo && cat handoff.md > `mktemp`",
    "cd .handoff/demo && [[ $a > 5 ]] && echo $((3 > 2))",
    "cd .handoff/demo && cat handoff.md > $UNSET/a.txt",
    "rm -rf .handoff/demo",
    "echo 'never closed > a",
  ])("goes ahead: %j", async (command) => {
    expect(await denial("Bash", { command })).toBeUndefined();
  });

  test("starts in the folder that the tool names, and may come as a list of words", async () => {
    for (const field of ["dir_path", "workdir"]) {
      expect(
        await denial("bash", { command: "echo x > a.md", [field]: ".handoff/demo" }),
      ).toBeString();
    }
    expect(await denial("shell", { command: ["bash", "-lc", `echo x > ${DOC}`] })).toBeString();
  });

  test("of megabytes is read, whatever it holds", async () => {
    const lines = 'It\'s "text" > here\n'.repeat(100_000);
    expect(
      await denial("Bash", { command: `cat > a.txt <<'EOF'\n${lines}EOF\necho x > ${DOC}` }),
    ).toBeString();
    expect(
      await denial("Bash", { command: `echo "${"x ".repeat(500_000)}" > ${DOC}` }),
    ).toBeString();
  });
});

test("the command that a denial names works as it stands, and config.json has its own", async () => {
  const reason = await denial("Write", { file_path: "~/存储 a/handoff.md" }, { session_id: "s1" });
  const [, words] = /run: handoff-steward (.*?) \(also/.exec(reason);
  const prefix = ["/bin/sh", "-c", `"$0" ${words.replace("SECTION", "notes")}`];
  expect((await sandbox.run([], { prefix })).json.action).toBe("auto_commit");
  expect((await sandbox.ok(["show", "--root", "~/存储 a"])).notes).toMatchObject([
    { author_ref: "claude:s1" },
  ]);
  expect(await denial("Write", { file_path: join(root, "config.json") })).toContain("config set");
});
