import { expect, test } from "bun:test";
import { DISK, down, S3, storeOnModel } from "../support/model-store.ts";
import { project } from "./project.ts";

const RULES =
  "\ufeff# Rules\r\n\r\n```\r\nUse MySQL.\r\n```\r\n<!-- Use Vitest -->\r\n" +
  "- Use pnpm as the\r\n  package manager.\r\n\r\n## Never\r\n\r\n- Commit generated files\r\n";

test("a decision that breaks a rule is told the file and line, until the rule goes", async () => {
  await using p = await project({ git: false });
  p.box.write("AGENTS.md", RULES);
  const warned = async (text) => (await p.add("decisions", text)).warnings.join();
  expect(await warned("We use yarn as the package manager")).toContain("AGENTS.md:7");
  expect(await warned("Commit generated files")).toContain("AGENTS.md:12");
  expect(await warned("Use PostgreSQL")).toBe("");
  expect(await warned("Use Jest")).toBe("");
  expect(await p.counted()).toBe(2);
  p.box.write("AGENTS.md", RULES.replace("pnpm", "yarn"));
  expect(await p.found()).toEqual(["breaks_rule D-2"]);
  await p.mend();
});

test("the state is stale after five finished pieces of work, but not imported ones", async () => {
  await using p = await project({ git: false });
  const old = ["Parser", "Encoder", "Muxer", "Uploader", "Player"].map((one) => `- ${one} built\n`);
  p.box.write("old.md", `# Current state\n\nEmpty skeleton\n\n# Completed\n\n${old.join("")}`);
  await p.steward.import({ path: "old.md" });
  for (const title of ["it's $(touch x)", "Two", "Three", "Four"]) {
    const { id } = await p.steward.taskAdd({ title });
    await p.steward.taskClaim({ id });
    await p.steward.taskDone({ id, result: "Done" });
  }
  expect(await p.found()).toEqual([]);
  await p.add("completed", "Five");
  expect(await p.found()).toEqual(["stale_state current_state"]);
  await p.mend();
  expect((await p.steward.show()).current_state).toContain("it's $(touch x)");
});

test("words that are put back are as stale as they were, unlike words written again", async () => {
  await using p = await project({ git: false });
  await p.add("current_state", "Empty skeleton");
  await p.add("evidence_log", "The limit is 60", "src/limiter.ts");
  for (const part of ["Parser", "Encoder", "Muxer", "Uploader", "Player"])
    await p.add("completed", `${part} built`);
  p.box.write("src/limiter.ts", "export const limit = 6000;\n");
  const stale = ["changed_evidence F-1", "stale_state current_state"];
  expect(await p.found()).toEqual(stale);
  const rewrite = async (text) =>
    p.steward.update({ target: "current_state", text, base: (await p.steward.status()).version });
  const { version } = await p.steward.status();
  await rewrite("All is built");
  await p.steward.remove({ ids: ["F-1"] });
  expect(await p.found()).toEqual([]);
  await p.steward.rollback({ to: version });
  expect(await p.found()).toEqual(stale);
  await rewrite("All is built");
  await rewrite("Empty skeleton");
  expect(await p.found()).toEqual(["changed_evidence F-1"]);
});

test("a claim is silent after an hour without a write by its holder", async () => {
  await using p = await project({ git: false });
  for (const worker of [p.as("dead"), p.as("busy")])
    await worker.taskClaim({ id: (await worker.taskAdd({ title: "Encode" })).id });
  p.clock.ahead += 50 * 60_000;
  await p.as("busy").journalAdd({ text: "Halfway" });
  expect(await p.found()).toEqual([]);
  p.clock.ahead += 20 * 60_000;
  expect(await p.found()).toEqual(["silent_claim T-1"]);
  await p.mend();
});

test("entries that the judge missed are found, and --deep opens their dispute", async () => {
  using store = await storeOnModel(DISK);
  const { answer } = store.chat;
  store.chat.answer = down;
  await store.add(S3);
  expect((await store.box.ok(["review"])).findings).toMatchObject([
    { kind: "unreviewed", ids: ["D-2"], command: "handoff-steward recheck --unreviewed" },
  ]);
  store.chat.answer = answer;
  const { findings, deep } = await store.box.ok(["review", "--deep"]);
  expect([findings, deep.reviewed, deep.opened]).toEqual([[], 2, ["E-1"]]);
});
