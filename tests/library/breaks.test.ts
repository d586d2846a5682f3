/** The comparison of declarations has to be trusted, so it is tried on edits of a small library. */
import { beforeAll, expect, test } from "bun:test";
import { TypeReader } from "../../scripts/types/shapes.ts";
import { Sandbox } from "../support/sandbox.ts";
import { breaksBetween } from "./breaks.ts";

const EVENT = "export type LoggedEvent =";
const STATUS = "export type Status = {";
const OPTIONS = "export type Options = {";
const STAMP = "seq: number; at: string";
const LIBRARY = `export {};
${EVENT} | { ${STAMP}; type: "task_added"; title: string } | { ${STAMP}; type: "task_done" };
${STATUS} version: number; doc_hash: string; judge: "jev" | "local" };
${OPTIONS} root?: string };
export declare class Steward {
  constructor(options?: Options);
  readonly status: (...input: [{ all?: boolean }?]) => Promise<Status>;
  readonly taskAdd: (...input: [{ title: string }]) => Promise<void>;
  history(): Promise<LoggedEvent[]>;
}`;

const BREAKING = [
  ...["any", "never", "unknown"].flatMap((word) => [
    [`events that are ${word}`, EVENT, `${EVENT} ${word}; type Old =`, `became ${word}`],
    [`a result that is ${word}`, "Promise<Status>", `Promise<${word}>`, `became ${word}`],
  ]),
  ["a lost event", 'type: "task_added"', 'type: "task_made"', 'type: "task_added"'],
  ["an event with no stamp", EVENT, `${EVENT} | { type: "new" }`, "may now be"],
  ["a lost export", STATUS, "type Status = {", "Status: is gone"],
  ["a lost method", "readonly taskAdd:", "readonly addTask:", "Steward.taskAdd: is gone"],
  ["a lost optional input", "root?: string", "folder?: string", "root: is gone"],
  ["an input that became required", "root?: string", "root: string", "root: is now required"],
  ["a lost field of an event", "; title: string }", " }", "title: is gone"],
  ["a lost flag", "all?: boolean", "every?: boolean", "all: is gone"],
  ["an argument that became required", "}?]", "}]", "status(0): is now required"],
  ["a lost judge", '"jev" | "local"', '"local"', 'lost "jev"'],
  ["a new required input", OPTIONS, `${OPTIONS} key: string;`, "key: is new and required"],
  ["a narrower input", "root?: string", 'root?: "here"', 'root: string became "here"'],
  ["a result that may be null", "Promise<Status>", "Promise<Status | null>", "may now be null"],
  ["a result's field gone optional", "doc_hash: string", "doc_hash?: string", "is now optional"],
  ["a result's field of another type", "version: number", "version: string", "became string"],
];

const HARMLESS = [
  ["a new field of a result", STATUS, `${STATUS} more: string;`],
  ["a new optional input", OPTIONS, `${OPTIONS} more?: string;`],
  ["a wider input", "root?: string", "root?: string | string[]"],
  ["a new judge", '"jev" | "local"', '"jev" | "local" | "oracle"'],
  ["a new event", EVENT, `${EVENT} | { ${STAMP}; type: "new" }`],
];

const found = new Map<string, string[]>();

beforeAll(async () => {
  const sandbox = new Sandbox();
  const edits = [...BREAKING, ...HARMLESS];
  const original = sandbox.write("original.d.ts", LIBRARY);
  const files = edits.map(([name, before, after], at) => {
    expect(LIBRARY, name).toContain(before);
    return sandbox.write(`${at}.d.ts`, LIBRARY.replace(before, after));
  });
  await using reader = await TypeReader.open([original, ...files], { types: [] });
  const released = await reader.exportsOf(original);
  for (const [at, [name]] of edits.entries())
    found.set(name, breaksBetween(released, await reader.exportsOf(files[at])));
}, 120_000);

test.each(BREAKING)("it notices %s", (name, _before, _after, complaint) => {
  expect(found.get(name).join("\n")).toContain(complaint);
});

test.each(HARMLESS)("it allows %s", (name, _before, _after) => {
  expect(found.get(name)).toEqual([]);
});
