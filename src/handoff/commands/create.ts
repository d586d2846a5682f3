import * as z from "zod/mini";
import { settleEditsFor } from "../../gate/open.ts";
import type { Context } from "../../operations/context.ts";
import { encodingField, readInput, sourceName } from "../../operations/input-file.ts";
import { defineOperation } from "../../operations/operation.ts";
import { badInput, messageOf } from "../../system/errors.ts";
import * as field from "../../text/fields.ts";
import { isRecord } from "../../text/json.ts";
import { lines, type Style } from "../../text/style.ts";
import { LIMITS, oneLine } from "../../text/text.ts";
import type { Created } from "../create.ts";
import {
  contentFields,
  type HandoffRequest,
  outField,
  requestSchema,
  worktreeField,
} from "../request.ts";
import { callerOf, fileLines, LOCAL_DOORS, warningLines } from "./shared.ts";

const shared = {
  name: "handoff create",
  summary: "Save a package that a receiver can verify, and print its start-up prompt",
  access: "write",
  text: (result: Created, style: Style): string =>
    lines(
      `${style.good(`Handoff ${result.id}`)} is saved: ${style.line(result.path, 4096)}`,
      result.route?.commit &&
        "Committed as " +
          `${result.route.commit.slice(0, 12)}${result.route.pushed ? " and pushed" : ""}: ` +
          `${style.line(result.route.path, 4096)}`,
      result.message,
      fileLines("Stop writing", result.stop_writing, style),
      warningLines(result.warnings, style),
      "",
      style.dim("──────── Give the receiver all that follows ────────"),
      result.prompt,
    ),
} as const;

async function create(request: HandoffRequest, context: Context): Promise<Created> {
  const { createHandoff } = await import("../create.ts");
  const caller = callerOf(context);
  await settleEditsFor(context, caller.store);
  return createHandoff(caller, request);
}

export const handoffCreate = defineOperation({
  ...shared,
  details:
    "--next and --check are required, except with --from. " +
    "The store's decisions, dead ends, blockers, next actions\n" +
    "and completed work are quoted by themselves. " +
    "Changed files that you do not name go on the avoid list.",
  examples: [
    'handoff create --writable-dirty --next "Make tests/encode.test.ts pass" --check "npm test"',
    'handoff create --mode 2 --writable src/muxer --merge-back "Muxer tests pass" --next ' +
      '"Fix the header" --check "npm test"',
    "handoff create --file examples/handoffs/slice.json",
    "handoff create --from claude:session-abc",
  ],
  input: z.extend(requestSchema, {
    file: z.optional(
      field.path("A JSON object with these flags as its fields, or - for standard input"),
    ),
    encoding: encodingField,
  }),
  doors: LOCAL_DOORS,
  async run({ file, encoding, ...flags }, context): Promise<Created> {
    if (!file) return create(flags, context);
    const text = await readInput(context.env, file, LIMITS.proposalBytes, encoding);
    return create(merged(requestIn(text, sourceName(file)), flags), context);
  },
});

function requestIn(text: string, source: string): HandoffRequest {
  const hint =
    'It looks like {"next": "…", "check": "npm test", "writable": ["src/a.ts"]}; ' +
    "the fields are in --help.";
  let given: unknown;
  try {
    given = JSON.parse(text, (_, value) => (value === null || value === "" ? undefined : value));
  } catch (error) {
    throw badInput(
      "bad_json",
      `${source} is not valid JSON: ${oneLine(messageOf(error), 160)}.`,
      hint,
    );
  }
  // People copy the flags' names, hyphens and all.
  const respelt = isRecord(given)
    ? Object.fromEntries(
        Object.entries(given).map(([name, value]) => [
          name.toLowerCase().replaceAll("-", "_"),
          value,
        ]),
      )
    : given;
  return field.parse(requestSchema, respelt, hint, (path) =>
    [source, path.join(".")].filter(Boolean).join(": "),
  );
}

/** A flag replaces the file's value, or adds to its list. */
function merged(file: HandoffRequest, flags: HandoffRequest): HandoffRequest {
  const given = Object.entries(flags).filter(([, value]) => value !== undefined);
  const joined = given.map(([name, value]) => {
    const earlier = file[name as keyof HandoffRequest];
    return [name, Array.isArray(earlier) && Array.isArray(value) ? [...earlier, ...value] : value];
  });
  return { ...file, ...Object.fromEntries(joined) };
}

/** No command is run for an MCP caller, so nothing is committed: that would run git's hooks. */
export const mcpCreate = defineOperation({
  ...shared,
  examples: [],
  input: z.strictObject({ ...contentFields, out: outField, worktree: worktreeField }),
  doors: ["mcp"],
  run: create,
});
