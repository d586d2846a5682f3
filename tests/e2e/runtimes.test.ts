import { expect, test } from "bun:test";
import { BINARY, DENO, DENO_ENV, Sandbox } from "../support/sandbox.ts";
import { range } from "../support/steps.ts";

test("Deno and Bun write to one store at once, and each verifies the other's work", async () => {
  const box = await Sandbox.withStore(DENO_ENV);
  const runtimes = [DENO, [BINARY]];
  const writers = [...runtimes, ...runtimes].map(async (command, writer) => {
    for (const round of range(3)) {
      const batch = range(20).map((step) => ({
        section: "notes",
        content: `Note ${writer} ${round} ${step} 缓存`,
      }));
      expect(await box.submit(batch, { command })).toMatchObject({ code: 0, stderr: "" });
    }
  });
  await Promise.all(writers);
  const [onDeno, onBun] = await Promise.all(
    runtimes.map((command) => box.ok(["verify"], { command })),
  );
  expect(onDeno).toMatchObject({ ok: true, version: 240 });
  expect(onBun).toEqual(onDeno);
});
