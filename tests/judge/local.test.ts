import { describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { createLocalJudge } from "../../src/judge/local/judge.ts";
import { REPOSITORY, Sandbox } from "../support/sandbox.ts";

const judge = createLocalJudge();
const THRESHOLD = 0.6;

function weigh(entry, proposed, [theirs, ours] = ["decisions", "decisions"]) {
  const candidates = [{ id: "D-1", section: theirs, text: entry }];
  const statement = { section: ours, text: proposed };
  return judge.weigh({ goal: "", operation: "append", statement, candidates, changedSince: [] })
    .conflicts["D-1"];
}

test.each([
  ["State storage uses PostgreSQL", "Use MongoDB for state", "MongoDB against PostgreSQL"],
  ["The job queue runs on RabbitMQ", "The job queue runs on Kafka", "Kafka against RabbitMQ"],
  ["Requests time out after 60 s", "Requests time out after 30 s", "30 s against 60 s"],
  ["Uploads are limited to 2 GB", "Uploads are limited to 500 MB", "500 MB against 2 GB"],
  ["The build requires Node 20", "The build requires Node 22", "22 against 20"],
  ["The launch is on 2027-03-01", "The launch is on 2027-04-15", "2027-04-15 against 2027-03-01"],
  ["The API streams", "The API does not stream", "denied"],
  ["Workers retry failed uploads", "Never retry failed uploads", "denied"],
  ["The admin dashboard is public", "The admin dashboard is private", "private against public"],
  [
    "Sessions are cached in Redis",
    "We switched the session cache from Redis to Memcached",
    "Redis",
  ],
  [
    "Talked to the team. Captions are burned in. Lunch was late.",
    "Captions are not burned in",
    "denied",
  ],
  ["状态存储使用 PostgreSQL", "状态存储使用 MongoDB", "MongoDB against PostgreSQL"],
  ["请求超时设为 30 秒", "请求超时设为 60 秒", "60 秒 against 30 秒"],
  ["接口支持流式输出", "接口不支持流式输出", "denied"],
  ["State storage uses PostgreSQL", "状态存储使用 MongoDB", "MongoDB against PostgreSQL"],
])("holds %s | %s", (entry, proposed, why) => {
  expect(weigh(entry, proposed).probability).toBeGreaterThan(THRESHOLD);
  expect(weigh(entry, proposed).why).toContain(why);
  expect(weigh(proposed, entry).probability).toBeGreaterThan(THRESHOLD);
});

test.each([
  ["an alias", "State storage uses PostgreSQL", "State is stored in Postgres"],
  ["another unit", "Requests time out after 60 s", "Requests time out after 1 minute"],
  [
    "another subject",
    "Access tokens expire after 15 minutes",
    "Refresh tokens expire after 30 days",
  ],
  ["another environment", "Staging uses SQLite", "Production uses PostgreSQL"],
  ["another role", "State storage uses PostgreSQL", "Sessions are cached in Redis"],
  ["a narrower ban", "Log every error", "Never log passwords"],
  ["progress", "Ported 6 screens", "Ported 9 screens"],
  ["a question", "State storage uses PostgreSQL", "Should state storage use MongoDB?"],
  ["another subject in Chinese", "访问令牌 15 分钟过期", "刷新令牌 30 天过期"],
])("lets %s pass: %s | %s", (_, entry, proposed) => {
  expect(weigh(entry, proposed).probability).toBeLessThanOrEqual(THRESHOLD);
});

describe("a dead end", () => {
  const DEAD_END = "Polling the queue drops jobs under load";

  test.each(["decisions", "next_actions"])(
    "holds its approach in %s, with its evidence in the brief",
    async (section) => {
      const box = await Sandbox.withStore();
      await box.ok(["add", "dead_ends", DEAD_END, "--evidence", "logs/load-test.txt"]);
      const { json } = await box.run(["add", section, "Poll the queue"]);
      expect(json).toMatchObject({ reason: "conflict", conflicts: [{ id: "X-1" }] });
      expect(box.read(".handoff/demo/escalations/esc-1.json")).toContain("logs/load-test.txt");
    },
  );

  test.each(["Do not poll the queue", "Use LISTEN/NOTIFY for the queue"])(
    "lets a way out pass: %s",
    (plan) => {
      expect(weigh(DEAD_END, plan, ["dead_ends", "decisions"]).probability).toBeLessThanOrEqual(
        THRESHOLD,
      );
    },
  );
});

test.each(["tuning", "tuning-more"])("on %s.jsonl it keeps its ground", (name) => {
  const lines = readFileSync(join(REPOSITORY, "tests/fixtures/pairs", `${name}.jsonl`), "utf8")
    .trim()
    .split("\n");
  const heldOf = (wanted) => {
    const pairs = lines.map((line) => JSON.parse(line)).filter(({ label }) => label === wanted);
    return pairs.filter(({ a, b }) => weigh(a, b).probability > THRESHOLD).length / pairs.length;
  };
  expect(heldOf("conflict")).toBeGreaterThanOrEqual(0.8);
  expect(heldOf("compatible")).toBeLessThanOrEqual(0.02);
});

test("any two texts get a probability", () => {
  const word = fc.constantFrom(
    ..."not never 30 s MB v2 Redis MySQL from to ( ) , . 不 秒 缓存 than before the `".split(" "),
  );
  const text = fc.oneof(
    fc.string({ unit: "grapheme" }),
    fc.array(word, { maxLength: 14 }).map((words) => words.join(" ")),
  );
  const answers = (one, other) => expect(weigh(one, other).probability).toBeWithin(0, 1.001);
  fc.assert(fc.property(text, text, answers), { seed: 3, numRuns: 1000 });
});
