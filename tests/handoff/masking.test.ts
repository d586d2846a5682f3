import { expect, test } from "bun:test";
import { spawnSync } from "node:child_process";
import fc from "fast-check";
import { isSound } from "../../src/evidence/masking.ts";

test.each([
  "npm test || true",
  "npm test||true",
  "npm test; true",
  "npm test ; true ;",
  "npm test; echo done",
  'npm test; echo "exit $?"',
  "npm test || :",
  "npm test || /bin/true",
  "npm test || exit 0",
  "npm test; exit 0",
  "npm test && echo ok || echo failed",
  "npm test || { echo failed; }",
  "npm test || (echo failed)",
  "(npm test || true) && ls",
  "npm test || true # flaky",
  "npm test; echo a && echo b",
  "npm test &",
  "npm test 2>&1 | tail -5",
  "npm test | tee log",
  "curl -f localhost/a#b || true",
  "bash -lc 'npm test || true'",
  "if npm test; then echo ok; fi",
  "npm test\ntrue",
  "# npm test",
])("%j is refused as masked", (command) => expect(isSound(command)).toBe(false));

test.each([
  "npm test",
  "npm test;",
  "cd web && npm test",
  "cd web; npm test",
  "npm test && echo ok",
  "npm test 2>&1 >log",
  "npm test || exit 1",
  "npm test || { echo failed; exit 1; }",
  "npm test; code=$?; rm -f log; exit $code",
  "grep -q '|| true' script.sh",
  'python3 -c "import json; print(1); json.load(open(1))"',
  "find . -name '*.ts' -exec test -s {} \\;",
  "echo hello | grep -q hello",
  "bash -o pipefail -c 'npm test | tail'",
  'test "$(wc -c < a)" -gt 500',
])("%j can fail, and is allowed", (command) => expect(isSound(command)).toBe(true));

test("whatever is allowed after a failing command, the real shell does not turn into success", () => {
  const tail = fc.tuple(
    fc.constantFrom(";", "||", "&&", "|", "&"),
    fc.constantFrom(
      "true",
      ":",
      "echo x",
      "exit 0",
      "exit 3",
      "false",
      "(echo x)",
      "{ echo x; false; }",
    ),
  );
  const failing = fc
    .array(tail, { minLength: 1, maxLength: 3 })
    .map((tails) => ["false", ...tails.flat()].join(" "));
  const fails = (command: string) => spawnSync("/bin/sh", ["-c", command]).status !== 0;
  fc.assert(
    fc.property(failing, (command) => !isSound(command) || fails(command)),
    { seed: 5, numRuns: 400 },
  );
});
