import { expect } from "bun:test";
import type { Sandbox } from "../../support/sandbox.ts";

/** Runs doctor, checks what holds for every report, and gives the checks by name. */
export async function examine(sandbox: Sandbox, flags: string[] = [], options = {}) {
  const { code, json, stdout } = await sandbox.run(["doctor", ...flags], options);
  const failed = json.checks.filter(({ ok, required }) => !ok && required).map(({ name }) => name);
  expect({ ok: json.ok, code }).toEqual(
    failed.length > 0 ? { ok: false, code: 1 } : { ok: true, code: 0 },
  );
  for (const check of json.checks) {
    expect(Object.keys(check)).toEqual(["name", "ok", "detail", "required"]);
    expect(check.detail.includes(" Fix: ")).toBe(!check.ok);
  }
  return {
    ...Object.fromEntries(json.checks.map((check) => [check.name, check])),
    failed,
    fixed: json.fixed,
    stdout,
  };
}
