import { expect, test } from "bun:test";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { addressPath, requireKeywords } from "../../src/store/replica/postgres/address.ts";
import { Sandbox } from "../support/sandbox.ts";

const ADDRESS = "postgres://steward:p@ss%2Fword@db.example.com:5432/team?sslmode=verify-full";
const KEYWORDS = {
  user: "steward",
  password: "p@ss/word",
  host: "db.example.com",
  port: "5432",
  dbname: "team",
  sslmode: "verify-full",
};

function addressFrom(saved: string | Buffer, variables = {}) {
  const { environment } = new Sandbox(variables);
  mkdirSync(dirname(addressPath(environment)), { recursive: true });
  writeFileSync(addressPath(environment), saved);
  return Object.fromEntries(requireKeywords(environment));
}

test.each([
  ADDRESS,
  `\uFEFF${ADDRESS}\r\n`,
  `# The team's database\n\n  ${ADDRESS}  \n`,
  `"${ADDRESS}"`,
  `export HANDOFF_DATABASE_URL='${ADDRESS}'\n`,
  `DATABASE_URL=${ADDRESS}`,
  "host=db.example.com port = 5432 dbname=team\r\nuser=steward password='p@ss/word' sslmode=verify-full",
])("an address saved as people save it is the same address: %j", (saved) => {
  expect(addressFrom(saved)).toEqual(KEYWORDS);
});

test.each([
  "host=db.example.com password=two words",
  "host=db.example.com password='unclosed",
  "postgres://steward:12/34@db.example.com/team",
  "postgres://db.example.com/team?password=one&half",
  "postgres://steward:se/cret@db.example.com/team",
  `${ADDRESS}\n${ADDRESS}`,
  Buffer.from(`\uFEFF${ADDRESS}`, "utf16le"),
])("what could lead to another server is refused, and not repeated: %#", (saved) => {
  expect(() => addressFrom(saved)).toThrow(
    /database-url is not one PostgreSQL URL or key=value string, in UTF-8\.$/,
  );
});

test("the variable wins over the file, and may name a socket's folder", () => {
  const socket = "postgresql:///team?host=/run/postgresql";
  expect(addressFrom(ADDRESS, { HANDOFF_DATABASE_URL: socket })).toEqual({
    dbname: "team",
    host: "/run/postgresql",
  });
});

test.each([
  ["postgres:///team", { dbname: "team" }],
  ["postgres://[::1]:5433,other", { host: "::1,other", port: "5433," }],
  ["postgres://me:a?b#c:d%@db", { user: "me", password: "a?b#c:d%", host: "db" }],
  ["postgres://db/?user=me@db&password=a+b", { host: "db", user: "me@db", password: "a+b" }],
  ["postgres://db?options=-c+role%3Dx", { host: "db", options: "-c role=x" }],
  ["password='it\\'s \\\\' user=a\\ b", { password: "it's \\", user: "a b" }],
])("each part of %s is read as it was meant", (saved, keywords) => {
  expect(addressFrom(saved)).toEqual(keywords);
});
