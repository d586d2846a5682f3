import { expect, test } from "bun:test";
import { allCliOperations } from "../../src/cli/commands.ts";
import { flagsOf } from "../../src/operations/flags.ts";
import { COMMAND, Sandbox } from "../support/sandbox.ts";

test("- reads standard input in a positional, a flag and an item of a list", async () => {
  const box = await Sandbox.withStore();
  await box.ok(["update", "current_state", "-", "--base", "0"], { input: "\ufeff一\r\n$two\r\n" });
  expect((await box.ok(["show"])).current_state).toBe("一\n$two");
  await box.ok(["add", "notes", "Slow", "--evidence", "a", "--evidence=-"], { input: "b\n" });
  expect((await box.ok(["show", "R-1"])).evidence).toEqual(["a", "b"]);
  const task = await box.ok(["task", "add", "Mux", "--description", "-"], { input: "-\n" });
  expect(task.description).toBe("-");
});

test("free texts take -, and paths, ids and names keep their own meaning of it", async () => {
  const piped = (await allCliOperations()).flatMap((operation) =>
    flagsOf(operation).flatMap(({ freeText, label }) =>
      freeText ? `${operation.name} ${label}` : [],
    ),
  );
  for (const text of [
    "init --goal",
    "add --value",
    "resolve --amend",
    "task add TITLE",
    "task done --result",
    "handoff create --dead-end",
    "dispatch create --context",
    "inbox send TEXT",
  ])
    expect(piped).toContain(text);
  for (const other of ["submit --proposal", "handoff create --file", "task add --assign"])
    expect(piped).not.toContain(other);
});

test("input that cannot be the text is refused, and nothing is written", async () => {
  const box = await Sandbox.withStore();
  const note = ["add", "notes", "-"];
  for (const [args, input, said] of [
    [note, " \n", "is empty"],
    [[...note, "--basis", "-"], "words", "TEXT and --basis"],
    [["handoff", "create", "--next", "-", "--file", "-"], "{}", "--next and --file"],
    [note, Buffer.from("caf\xe9", "latin1"), "not UTF-8"],
    [note, "x".repeat(32_001), "longer than 32000"],
    [note, "x".repeat(2 << 20), "larger than 1 MiB"],
  ]) {
    const { code, error } = await box.run(args, { input });
    expect([code, error.message]).toEqual([2, expect.stringContaining(said)]);
  }
  expect((await box.ok(["status"])).version).toBe(0);
});

test("- does not wait at a terminal", async () => {
  const box = await Sandbox.withStore();
  const shown = Promise.withResolvers();
  let screen = "";
  const data = (_, bytes) => {
    screen += Buffer.from(bytes);
    if (screen.includes("quotes")) shown.resolve(screen);
  };
  const options = { cwd: box.project, env: box.env, terminal: { data } };
  const child = Bun.spawn([...COMMAND, "add", "notes", "-"], options);
  expect(await child.exited).toBe(2);
  expect(await shown.promise).toContain("that is a terminal");
  child.terminal.close();
});

test("an argument that is not UTF-8 is refused, and a U+FFFD that was meant is kept", async () => {
  const box = await Sandbox.withStore();
  const prefix = ["/bin/sh", "-c", `exec "$@" "$(printf 'caf\\351')"`, "sh"];
  const { code, error } = await box.run(["add", "notes"], { prefix });
  expect([code, error.code]).toEqual([2, "bad_encoding"]);
  const text = "The subtitles show \ufffd";
  await box.ok(["add", "notes", process.platform === "linux" ? text : "-"], { input: text });
  expect((await box.ok(["show"])).notes).toMatchObject([{ text }]);
});
