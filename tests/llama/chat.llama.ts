/** The chat judge against a real llama-server. Its tiny model tests the wiring, not the judging. */
import { afterAll, beforeEach, expect, test } from "bun:test";
import { Sandbox } from "../support/sandbox.ts";
import { CONTEXT, MODEL, startLlama } from "./server.ts";

const DISK = "Uploads go to the local disk";
const S3 = "Uploads go to S3, because the local disk is too small";

const llama = await startLlama();
afterAll(llama.stop);
beforeEach(() => llama.exchanges.splice(0));

/** The entries go in before the model becomes the judge. */
async function storeWith(decisions: string[]) {
  const box = await Sandbox.withStore(llama.env);
  for (const text of decisions) await box.ok(["add", "decisions", text]);
  await box.ok(["config", "set", "judge", "chat"]);
  await box.ok(["config", "set", "judge_deadline_seconds", "300"]);
  return box;
}

const addS3 = (box: Sandbox, env = {}) => box.run(["--json", "add", "decisions", S3], { env });

test("the server takes the schema, and the answer names only ids that were sent", async () => {
  const box = await storeWith([DISK]);
  const { json: verdict } = await addS3(box);
  expect(verdict.gate).toMatchObject({ judge: "chat", model: MODEL });
  expect(verdict.gate.unreviewed).toBeFalsy();
  expect(llama.exchanges.map(({ status }) => status)).toEqual([200]);

  const [{ notes, reply }] = llama.exchanges;
  const id = expect.stringMatching(`^(${notes.live[0].id}|${notes.new[0].id})$`);
  const conflict = { a: id, b: id, why: expect.any(String), sure: expect.any(Boolean) };
  const answer = JSON.parse(reply.choices[0].message.content);
  expect(answer).toEqual({ conflicts: answer.conflicts.map(() => conflict) });
});

test("notes too long for the context are asked again, with the nearest that fit", async () => {
  const word = (index: number) => Bun.hash(String(index)).toString(36).replace(/\d/g, "");
  const filler = (index: number) => [0, 1, 2, 3, 4, 5].map((at) => word(index * 6 + at)).join(" ");
  const box = await storeWith([DISK, ...Array.from({ length: 80 }, (_, index) => filler(index))]);
  const { json: verdict } = await addS3(box);
  expect(verdict.gate).toMatchObject({ judge: "chat", model: MODEL });
  expect(verdict.gate.unreviewed).toBeFalsy();

  const [first, last] = [llama.exchanges[0], llama.exchanges.at(-1)];
  expect(first.notes.live).toHaveLength(81);
  expect(first.reply.error).toMatchObject({ type: "exceed_context_size_error", n_ctx: CONTEXT });
  expect(last.reply.choices[0].finish_reason).toBe("stop");
  expect(last.notes.live.map(({ text }) => text)).toContain(DISK);
});

test("a wrong key is named, and not shown", async () => {
  const box = await storeWith([DISK]);
  const { stdout, stderr, json } = await addS3(box, { HANDOFF_CHAT_KEY: "not-the-right-key" });
  expect(llama.exchanges.map(({ status }) => status)).toEqual([401]);
  expect(json.gate.unreviewed).toBe(true);
  expect(stdout + stderr).toMatch(/does not accept the key.*HANDOFF_CHAT_KEY/);
  expect(stdout + stderr).not.toContain("not-the-right-key");
});

test("doctor --live fails the model as too weak", async () => {
  const box = await storeWith([]);
  const { code, stdout } = await box.run(["doctor", "--live"]);
  expect(stdout).toMatch(new RegExp(`model ${MODEL}.* too weak`));
  expect(code).toBe(1);
});
