import { beforeAll, expect, test } from "bun:test";
import { Sandbox } from "../support/sandbox.ts";

const box = new Sandbox();
const NOTES = [
  "Workers are retrying failed uploads",
  "getHTTPClient caches its socket",
  "State lives in PostgreSQL",
  "缓存层使用本地内存",
  "字幕はサーバーで生成する",
  "The café's menu is in src/menu/items.ts",
  "Guests may watch without an account",
];

beforeAll(async () => {
  await box.init();
  await box.submit(NOTES.map((content) => ({ section: "notes", content })));
});

test.each([
  ["retries", 0],
  ["getHTTPClient", 1],
  ["get_http_client", 1],
  ["postgres", 2],
  ["ＰＯＳＴＧＲＥＳＱＬ", 2],
  ["内存", 3],
  ["层", 3],
  ["字幕", 4],
  ["cafe", 5],
  ["items.ts", 5],
  ['" OR uploads* NEAR(', 0],
])("%s finds its note first", async (text, at) => {
  expect((await box.ok(["search", text])).results[0].text).toBe(NOTES[at]);
});

test("what nobody wrote is not found", async () => {
  expect(await box.ok(["search", "zeppelin"])).toEqual({ results: [] });
});

test.each([
  ["Try MongoDB", 2],
  ["Login is mandatory", 6],
])("%s is related to a note with which it shares no word", async (text, at) => {
  expect((await box.ok(["add", "decisions", text, "--dry-run"])).related[0].text).toBe(NOTES[at]);
});
