import { expect, test } from "bun:test";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { addressPath, requireAddress } from "../../src/store/replica/address.ts";
import { Sandbox } from "../support/sandbox.ts";

const ADDRESS = "postgres://steward:p@ss%2Fword@db.example.com:5432/team?sslmode=verify-full";

function addressFrom(saved: string | Buffer, variables = {}) {
  const { environment } = new Sandbox(variables);
  mkdirSync(dirname(addressPath(environment)), { recursive: true });
  writeFileSync(addressPath(environment), saved);
  return requireAddress(environment);
}

test.each([
  ADDRESS,
  `\uFEFF${ADDRESS}\r\n`,
  `# The team's database\n\n  ${ADDRESS}  \n`,
  `"${ADDRESS}"`,
  `export HANDOFF_DATABASE_URL='${ADDRESS}'\n`,
  `DATABASE_URL=${ADDRESS}`,
])("an address saved as people save it is the same address: %j", (saved) => {
  expect(addressFrom(saved)).toBe(ADDRESS);
});

test.each([
  "host=db.example.com dbname=team",
  "postgres:///team",
  "postgres://steward:secret@/team",
  "postgres://steward:se/cret@db.example.com/team",
  `${ADDRESS}\n${ADDRESS}`,
  Buffer.from(`\uFEFF${ADDRESS}`, "utf16le"),
])("what could lead to another server is refused, and not repeated: %#", (saved) => {
  expect(() => addressFrom(saved)).toThrow(
    /database-url is not one PostgreSQL URL with a host, in UTF-8\.$/,
  );
});

test("the variable wins over the file, and may name a socket's folder", () => {
  const socket = "postgresql:///team?host=/run/postgresql";
  expect(addressFrom(ADDRESS, { HANDOFF_DATABASE_URL: socket })).toBe(socket);
});
