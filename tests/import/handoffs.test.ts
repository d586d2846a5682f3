import { expect, test } from "bun:test";
import fc from "fast-check";
import { matchTitle } from "../../src/import/titles.ts";
import { placed, read } from "./read.ts";

test.each([
  ["🎯 2. Goal", "goal"],
  ["Where things stand", "current_state"],
  ["Completed tasks", "completed"],
  ["Resolved blockers", "completed"],
  ["Not yet completed", "next_actions"],
  ["What’s Next", "next_actions"],
  ["What Didn't Work (avoid these)", "dead_ends"],
  ["What's Not Working", "blockers"],
  ["Pending decisions", "open_questions"],
  ["Decisions & gotchas", "decisions"],
  ["Test results", "evidence_log"],
  ["Definition of Done", "aside"],
  ["If Blocked", "aside"],
  ["三、下一步", "next_actions"],
  ["未完成", "next_actions"],
  ["完了条件", "aside"],
  ["완료된 작업", "completed"],
  ["Блокеры", "blockers"],
  ["Próximos pasos", "next_actions"],
  ["State reducers", undefined],
  ["Non-blocking issues", undefined],
  ["Why the todo parser is slow", undefined],
])("the title %p means %p", (title, meaning) => {
  expect(matchTitle(title)?.meaning).toBe(meaning as never);
});

const SIMPLE = { next_actions: ["Resize posters", "Ship"], blockers: ["No signing key"] };

test.each([
  ["headings", "## Next steps\n- Resize posters\n- Ship\n\n## Blockers\n- No signing key"],
  [
    "headings without a space",
    "##Next steps\n- Resize posters\n- Ship\n##Blockers\nNo signing key",
  ],
  [
    "underlined headings",
    "Next steps\n---\n* Resize posters\n* Ship\n\nBlockers\n---\nNo signing key",
  ],
  ["bold labels", "**Next steps:**\n- Resize posters\n- Ship\n**Blockers**\n- No signing key"],
  ["plain labels", "TODO:\n• Resize posters\n• Ship\n\nBLOCKERS\nNo signing key"],
  [
    "tags",
    "<next_action>\n- Resize posters\n- Ship\n</next_action>\n<blockers>\nNo signing key\n</blockers>",
  ],
  [
    "labelled bullets",
    "- **Next steps:**\n  - Resize posters\n  - Ship\n- Blockers:\n\t- No signing key",
  ],
  ["AsciiDoc", "== Next steps\n\n* Resize posters\n* Ship\n\n== Blockers\n\nNo signing key"],
  ["Chinese", "## 下一步\n・Resize posters\n・Ship\n\n【阻塞】\nNo signing key"],
  ["JSON", '{"nextSteps": ["Resize posters", "Ship"], "blockers": "No signing key"}'],
])("sections may be written as %s", (_, text) => {
  expect(placed(text)).toEqual(SIMPLE);
});

test.each(["1. Back up\n2. Drop", "1、Back up\n2、Drop", "1) Back up\n1) Drop"])(
  "the steps %p keep their numbers",
  (steps) =>
    expect(placed(`## Next steps\n${steps}`)).toEqual({ next_actions: ["1. Back up", "2. Drop"] }),
);

test.each([
  ["Obiettivo", "Stato attuale", "Prossimi passi", "Problemi noti"],
  ["Objectif", "État actuel", "Prochaine étape", "Points bloquants"],
  ["Ziel", "Aktueller Stand", "Nächste Schritte", "Bekannte Probleme"],
  ["Objetivo", "Status atual", "Próximas etapas", "Impedimentos"],
  ["목표", "현재 상태", "다음 단계", "알려진 문제"],
  ["Цель", "Текущее состояние", "Дальнейшие шаги", "Проблемы"],
  ["目的", "現状", "次のステップ", "問題点"],
  ["目标", "当前状态", "待修复", "遗留问题"],
  ["Goal", "Current Work Focus", "What's Left to Build", "Current Challenges"],
])("%p, %p, %p and %p name sections", (...titles) => {
  const meanings = titles.map((title, n) => matchTitle(`📌 ${n + 1}. ${title}`)?.meaning);
  expect(meanings).toEqual(["goal", "current_state", "next_actions", "blockers"]);
});

test.each(["```markdown", "```", "````md"])("a file that is one %p block is read", (fence) => {
  const inside = "## Next steps\n- Resize posters\n- Ship\n## Blockers\n- No signing key";
  expect(placed(`${fence}\n${inside}\n${fence.replace(/\w+/, "")}\n`)).toEqual(SIMPLE);
});

test.each([
  "**File:** `cart.ts`\n\nThe total is a string.\n\n**Fix:** Parse it.",
  "- Error: no such table\n- Cause: an old dump\n- Tried: a new dump",
])("one problem is one entry: %p", (body) => {
  expect(placed(`## Active build error\n${body}`)).toEqual({
    blockers: [`Active build error\n${body}`],
  });
});

test.each(["Test results after the fix (expected)", "Verification plan", "How to verify"])(
  "%p is no evidence",
  (title) => expect(Object.keys(placed(`## ${title}\n- The suite passes`))).toEqual(["notes"]),
);

test("a memory bank's project brief gives the goal", () => {
  const text = "# Shop\n## Project Overview\nSell bicycle parts.\n## Stack\nBun";
  expect(placed(text, "projectbrief.md").goal).toEqual(["Project Overview\nSell bicycle parts."]);
});

test("headings in a fence or a comment are text", () => {
  const text =
    "## Setup\n````md\n```\n## Blockers\n- made up\n```\n````\n<!--\n## Next steps\n- example\n-->";
  expect(Object.keys(placed(text))).toEqual(["notes"]);
});

test("an item keeps its nested items and code, and a cell its column", () => {
  const item = "Build\n- for arm\n\n```sh\n# comment\nmake\n```";
  const text = `## To do\n- ${item.replaceAll("\n", "\n  ")}\n\n| Task | Owner |\n|---|---|\n| Tag a \\| b | Ops |`;
  expect(placed(text)).toEqual({ next_actions: [item, "Task: Tag a \\| b; Owner: Ops"] });
});

test("a subheading is one item, unless it only groups items", () => {
  const text =
    "## Remaining work\n### Port the muxer\n**Files:**\n- mux.ts\n### Low priority\n- Rename\n- Tidy";
  expect(read({ "a.md": text }).parts.map(({ content }) => content)).toEqual([
    { text: "Port the muxer\n**Files:**\n- mux.ts" },
    { text: "Low priority: Rename", refs: ["Low priority"] },
    { text: "Low priority: Tidy", refs: ["Low priority"] },
  ]);
});

test("a child that names a section wins over its parent", () => {
  expect(placed("## Current state\nGreen\n### Done\n- Muxer\n### Blockers\n- Quota")).toEqual({
    current_state: ["Green"],
    completed: ["Muxer"],
    blockers: ["Quota"],
  });
});

test("marks of completion count in a list of tasks, but not among criteria", () => {
  const text =
    "## Tasks\n- [x] One\n- [ ] Two\n- ✅ Three\n- ~~Four~~\n- Get five done\n## Done\n- [ ] Six\n## Definition of done\n- [ ] Seven";
  expect(placed(text)).toEqual({
    completed: ["One", "✅ Three", "~~Four~~"],
    next_actions: ["Two", "Get five done", "Six"],
    notes: ["Definition of done\n- [ ] Seven"],
  });
});

test.each([
  "None",
  "_None._",
  "None. All clear.",
  "- (none)",
  "N/A",
  "无",
  "(пока нет)",
  "No known blockers",
])("%p is no blocker", (marker) =>
  expect(Object.keys(placed(`## Blockers\n${marker}`))).toEqual(["notes"]),
);

test.each(["None of the runners start", "No disk space", "无法登录"])("%p is a blocker", (text) => {
  expect(placed(`## Blockers\n- ${text}`)).toEqual({ blockers: [text] });
});

test("labelled lines in the opening are placed, and front matter is kept", () => {
  expect(
    placed(
      "---\nphase: null\n---\n# Muxer\n**Date:** Monday\n**Status:** Red\n**Next step:** Fix CI",
    ),
  ).toEqual({
    notes: ["phase: null", "Muxer\n**Date:** Monday"],
    current_state: ["**Status:** Red"],
    next_actions: ["**Next step:** Fix CI"],
  });
});

test("a manual becomes notes, with no goal", () => {
  expect(placed("# Guide\nRead me.\n## Install\nRun it.\n### Linux\nUse apt.")).toEqual({
    notes: ["Guide\nRead me.", "Install\nRun it.", "Install › Linux\nUse apt."],
  });
});

test.each([
  [["2026-03-02", "2026-03-01"], 0],
  [["2026-03-01", "2026-03-09", "2026-03-04"], 1],
  [["2026-03-01", "2026-03-02 am", "2026-03-02 pm"], 2],
  [["2026-03-02 pm", "2026-03-02 am", "2026-03-01"], 0],
  [["Session 9", "Session 10"], 1],
  [["March 30, 2026", "2 April 2026"], 1],
  [["2026-03-02", "The first week"], 0],
])("of the sessions %p only number %p says what is next", (titles, latest) => {
  const text = titles
    .map((title, n) => `## ${title}\n### Done\n- did ${n}\n### Next steps\n- do ${n}`)
    .join("\n");
  const { next_actions, completed, notes } = placed(`# Log\n${text}`);
  expect(next_actions).toEqual([`do ${latest}`]);
  expect(completed).toHaveLength(titles.length);
  expect(notes?.filter((note) => note.includes("- do "))).toHaveLength(titles.length - 1);
});

test("a text past the limit is cut, and all of it is kept", () => {
  const { parts } = read({ "a.md": `## Blockers\n- x${"😀".repeat(40_000)}` });
  expect(parts.map(({ section }) => section)).toEqual(["blockers", "notes", "notes"]);
  expect(parts.every(({ content: { text } }) => text.length <= 32_000 && text.isWellFormed())).toBe(
    true,
  );
  expect(parts.map(({ content }) => content.text).join("")).toBe(`x${"😀".repeat(40_000)}`);
});

test("no word is lost, whatever the shape of the file", () => {
  const shapes = [
    ...[
      "# @",
      "## @",
      "### @",
      "#### @",
      "## Next steps (@)",
      "## Decisions",
      "## Done",
      "## Goal",
      "## Status",
    ],
    ...[
      "## Blockers: @",
      "## Notes",
      "## Never",
      "## Rules @",
      "- Never @",
      "Do not @:",
      "- Rules:",
      "## Decision",
      "### D-1 @",
      "## 2026-01-02 @",
      "## 2026-01-03 @",
      "## Verified @",
    ],
    ...[
      "**@**",
      "**Why:**",
      "**Done**",
      "**Decision:** @",
      "**Status:** superseded @",
      "Next steps: @",
      "Goal: @",
      "TODO:",
    ],
    ...[
      "- @",
      "  - @",
      "\t- @",
      "1. @",
      "- [ ] @",
      "- [x] @",
      "- Blockers:",
      "- **Next:** @",
      "-",
      "None. @",
      "- None (@)",
    ],
    ...[
      "@",
      "@:",
      "    @",
      "> @",
      "",
      "",
      "---",
      "===",
      "```",
      "  ```",
      "~~~ @",
      "<!-- @",
      "@ -->",
      "| @ | @ |",
      "|---|---|",
    ],
    ...[
      "| @ | |",
      "<blockers>",
      "</blockers>",
      "<context>@</context>",
      "key: @",
      "<details>",
      "## @\n---",
    ],
  ];
  const file = fc.constantFrom("HANDOFF.md", "AGENTS.md", "DECISIONS.md", "0001-record.md");
  const property = fc.property(
    file,
    fc.array(fc.constantFrom(...shapes), { maxLength: 25, size: "max" }),
    (name, lines) => {
      let words = 0;
      const text = lines.join("\n").replaceAll("@", () => `w${words++}x`);
      const kept = JSON.stringify(read({ [name]: text }).parts.map(({ content }) => content));
      expect((text.match(/w\d+x/g) ?? []).filter((word) => !kept.includes(word))).toEqual([]);
    },
  );
  fc.assert(property, { seed: 5, numRuns: 4000 });
});

test("reading takes time in step with the length of a list", () => {
  const cost = (items: number) => {
    const [text, before] = [`## To do\n${"- one more item\n".repeat(items)}`, process.cpuUsage()];
    expect(read({ "a.md": text }).parts).toHaveLength(items);
    return process.cpuUsage(before).user;
  };
  const [few, many] = [cost(4000), cost(40_000)];
  expect(many).toBeLessThan(40 * few);
});
