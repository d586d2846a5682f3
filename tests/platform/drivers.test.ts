import { expect, test } from "bun:test";
import { join } from "node:path";
import { DENO, DENO_ENV, Sandbox } from "../support/sandbox.ts";

test.each([
  ["Bun", [process.execPath]],
  ["Deno", DENO.slice(0, -1)],
])(
  "%s's SQLite driver gives the values and error codes that the store relies on",
  async (_, command) => {
    const { stdout, stderr } = await new Sandbox(DENO_ENV).run(
      [join(import.meta.dirname, "probe.ts")],
      { command },
    );
    expect(stderr).toBe("");
    expect(JSON.parse(stdout)).toEqual({
      row: { text: "缓存", large: 9 * 2 ** 40, json: null },
      busy: [5, 5],
      full: 13,
      readOnly: 8,
      cannotOpen: 14,
      notADatabase: 26,
      hash: "ba7816bf",
    });
  },
);
