import { expect, test } from "bun:test";
import fc from "fast-check";
import { SettingsFile } from "../../src/agents/install/settings-file.ts";

const RUNS = { seed: 4, numRuns: 300 };
const ITEM = { command: `'/a "b"/$x \\ 工具' hook`, timeout: 5 };
const comments = (text) => (text.match(/note\d+/g) ?? []).sort();

/**
 * A JSON text with a drawn gap between any two tokens, and maybe commas before closing brackets.
 */
function spaced(value, gaps, trailing) {
  let count = 0;
  const gap = () => gaps[count % gaps.length].replace("note", `note${count++}`);
  const members = (parts) =>
    parts.map((part) => gap() + part + gap()).join(",") +
    (trailing && parts.length ? "," : "") +
    gap();
  const show = (inner) => {
    if (Array.isArray(inner)) return `[${members(inner.map(show))}]`;
    if (typeof inner !== "object") return JSON.stringify(inner);
    return `{${members(Object.entries(inner).map(([key, each]) => `"${key}"${gap()}:${gap()}${show(each)}`))}}`;
  };
  return gap() + show(value) + gap();
}

const others = fc.array(fc.constantFrom({ command: "a, // b" }, { command: "]}" }), {
  maxLength: 2,
});
const optional = { requiredKeys: [], noNullPrototype: true };
const document = fc.record(
  {
    a: fc.constant(1),
    hooks: fc.record({ Stop: others, Start: others }, optional),
    z: fc.constant("x"),
  },
  optional,
);
const gaps = fc.array(
  fc.constantFrom("", " ", "\n", "\n\t", "\r\n  ", " // note, ]\n", "/* note, } */"),
  {
    minLength: 1,
    maxLength: 7,
  },
);

test("however JSON is laid out, adding an item and removing any keeps the other values and every comment", () => {
  fc.assert(
    fc.property(document, gaps, fc.boolean(), fc.nat(), (value, drawn, trailing, pick) => {
      const text = spaced(value, drawn, trailing);
      const settings = new SettingsFile("a.json", text);
      const list = [...(value.hooks?.Start ?? []), ITEM];
      settings.set(["hooks", "Start", list.length - 1], ITEM);
      expect(Bun.JSONC.parse(settings.text)).toEqual({
        ...value,
        hooks: { ...value.hooks, Start: list },
      });
      expect(comments(settings.text)).toEqual(comments(text));
      if (!trailing && comments(text).length === 0) JSON.parse(settings.text);

      const index = pick % list.length;
      settings.remove(["hooks", "Start", index]);
      const { hooks: { Start = [], Stop } = {}, ...rest } = Bun.JSONC.parse(settings.text);
      expect([Start, Stop, rest]).toEqual([
        list.toSpliced(index, 1),
        value.hooks?.Stop,
        { a: value.a, z: value.z },
      ]);
      if (index === list.length - 1) expect(comments(settings.text)).toEqual(comments(text));
      if (!trailing && comments(text).length === 0) JSON.parse(settings.text);
    }),
    RUNS,
  );
});

const top = fc.constantFrom(
  "",
  "# note1\n",
  'model = "x" # note2\nwhen = 2026-01-02\n',
  "hooks = []\n",
  'mcp_servers = { o = { command = "a" } }\n',
  'mcp_servers.o.command = "a"\n',
);
const tables = fc.shuffledSubarray([
  "[mcp_servers.docs] # note3\ncommand = 'd'\n\n",
  '# note4\n[[hooks]]\nevent = "Stop"\n',
  '[projects."/a b"]\ntext = """\n[mcp_servers.handoff-steward]\n"""\n\n# note5\n',
]);

test("however TOML is laid out, our table and list item go in and out, and every comment stays", () => {
  fc.assert(
    fc.property(
      top,
      tables,
      fc.constantFrom("\n", "\r\n"),
      fc.boolean(),
      (first, rest, lineEnd, closed) => {
        fc.pre(
          !rest.some(
            (table) =>
              /^\w+/.test(first) &&
              table.includes(
                `[${/^\w+/.exec(first)[0]}${first.startsWith("hooks") ? "]" : ".docs"}`,
              ),
          ),
        );
        const whole = [first, ...rest].join("").replaceAll("\n", lineEnd);
        const text = closed ? whole : whole.trimEnd();
        const before = Bun.TOML.parse(text);
        const settings = new SettingsFile("a.toml", text);
        const hooks = [...(before.hooks ?? []), ITEM];
        settings.set(["mcp_servers", "handoff-steward"], ITEM);
        settings.set(["hooks", hooks.length - 1], ITEM);
        expect(Bun.TOML.parse(settings.text)).toEqual({
          ...before,
          hooks,
          mcp_servers: { ...before.mcp_servers, "handoff-steward": ITEM },
        });
        settings.remove(["hooks", hooks.length - 1]);
        settings.remove(["mcp_servers", "handoff-steward"]);
        expect({ hooks: [], ...Bun.TOML.parse(settings.text) }).toEqual({ hooks: [], ...before });
        expect(comments(settings.text)).toEqual(comments(text));
      },
    ),
    RUNS,
  );
});

test("a comment on, in, above or below our TOML tables outlives their refresh and removal", () => {
  const LINES = [
    ...[
      'model = "x"',
      "",
      "[mcp_servers.handoff-steward]",
      'command = "a # b"',
      "args = [",
      '"mcp",',
    ],
    ...["]", "[mcp_servers.handoff-steward.env]", 'A = "b"', "", "[[hooks]]", 'command = "old"'],
  ];
  const marks = fc.array(fc.constantFrom("", "", " # note", "\n# note", "\n\n# note\n"), {
    minLength: LINES.length,
    maxLength: LINES.length,
  });
  const tail = fc.constantFrom("", "\n", "\n[tui]\nx = 1\n", '\n\n[[hooks]]\ncommand = "theirs"');
  fc.assert(
    fc.property(marks, tail, fc.constantFrom("\n", "\r\n"), (drawn, rest, lineEnd) => {
      const body = LINES.map((line, at) => line + drawn[at].replace("note", `note${at}`));
      const text = (body.join("\n") + rest).replaceAll("\n", lineEnd);
      const refreshed = new SettingsFile("a.toml", text);
      refreshed.set(["mcp_servers", "handoff-steward", "args"], ["run", "mcp"]);
      refreshed.set(["hooks", 0], ITEM);
      expect(comments(refreshed.text)).toEqual(comments(text));
      const settings = new SettingsFile("a.toml", text);
      settings.remove(["hooks", 0]);
      settings.remove(["mcp_servers", "handoff-steward"]);
      expect(Bun.TOML.parse(settings.text)).toEqual({ model: "x", ...Bun.TOML.parse(rest) });
      const inOrder = (each) => each.match(/note\d+|\[tui]|theirs/g);
      expect(inOrder(settings.text)).toEqual(inOrder(text));
    }),
    { ...RUNS, numRuns: 100 },
  );
});
