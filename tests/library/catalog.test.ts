/** `Steward` is written by hand, for its types. This keeps it level with the catalog. */
import { expect, test } from "bun:test";
import { allOperations } from "../../src/catalog/commands.ts";
import { Steward } from "../../src/index.ts";
import { Sandbox } from "../support/sandbox.ts";

const methodOf = (command) => command.replace(/[ -](\w)/g, (_, letter) => letter.toUpperCase());
const operations = await allOperations("library");
/** Released as a method, though the catalog offers it to the command line alone. */
const UNLISTED = ["calibrate"];
const names = [...operations.map(({ name }) => name), ...UNLISTED];
const steward = new Steward({ env: new Sandbox().environment });

test("each operation offered to the library has its method, and each method its operation", () => {
  const methods = Object.keys(steward).filter((key) => typeof steward[key] === "function");
  expect(methods.sort()).toEqual(names.map(methodOf).sort());
});

test("the only other methods are `entry`, `close` and the private `bind`", () => {
  const methods = Object.getOwnPropertyNames(Steward.prototype);
  expect(methods.sort()).toEqual(["bind", "close", "constructor", "entry"]);
});

test.each(names)("the method for `%s` is bound to that operation", async (name) => {
  await expect(steward[methodOf(name)]("not an object")).rejects.toMatchObject({
    hint: `See the fields with: handoff-steward ${name} --help`,
  });
});

test("of the catalog's commands, only these have no method", async () => {
  const commands = (await allOperations("cli")).map(({ name }) => name);
  expect(commands.filter((name) => !names.includes(name)).sort()).toEqual([
    "doctor",
    "install",
    "install-hooks",
    "install-mcp",
    "install-service",
    "install-skill",
    "login",
    "resend",
    "uninstall",
    "use",
    "watch",
  ]);
});
