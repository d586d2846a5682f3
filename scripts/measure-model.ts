/**
 * Measures the question that the `agent` and `chat` judges ask, with a model that sees only the
 * requests.
 *
 *   bun scripts/measure-model.ts record FOLDER PAIRS.jsonl... [--in-force IN-FORCE.json]
 *   bun scripts/measure-model.ts score FOLDER [--errors HALF]
 *
 * `record` has the product send each pair as one write, and each list of rules in force as one
 * batch, to a loopback server. It saves the system prompt and the shuffled requests in FOLDER/HALF,
 * and the labels in FOLDER/labels.json. Put the replies in FOLDER/HALF/answers.jsonl, as lines of
 * {"request": 1, "conflicts": [...]}. The halves are those of measure-judge.ts. Pairs without a
 * `source` go with the held-out half.
 */
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { parseArgs } from "node:util";
import { openStores } from "../src/catalog/features.ts";
import { parseProposal } from "../src/document/parse-proposal.ts";
import { gateFor } from "../src/gate/open.ts";
import { submitAll } from "../src/gate/submit.ts";
import { Steward } from "../src/index.ts";
import type { LabelledPair } from "../src/judge/calibration.ts";
import { findingsIn } from "../src/judge/question.ts";
import { Context } from "../src/operations/context.ts";
import { parseBatch } from "../src/text/json.ts";

interface Labelled {
  half: string;
  /** The file of pairs and the label, or "in force". */
  kind: string;
  input: string;
}

const HALVES = ["tuning", "held-out"];

function readLines<Line>(path: string): Line[] {
  return parseBatch(readFileSync(path, "utf8"), path).map(({ value }) => value as Line);
}

/**
 * The requests that the product makes when each group of texts is submitted as a batch, in a new
 * store.
 */
async function requestsFor(
  groups: readonly string[][],
): Promise<{ system: string; input: string }[]> {
  const sent: { system: string; input: string }[] = [];
  using server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      const { messages } = (await request.json()) as {
        messages: [{ content: string }, { content: string }];
      };
      sent.push({ system: messages[0].content, input: messages[1].content });
      return Response.json({ choices: [{ message: { content: '{"conflicts": []}' } }] });
    },
  });
  const cwd = mkdtempSync(join(tmpdir(), "measure-model-"));
  const variables = {
    HOME: cwd,
    HANDOFF_CHAT_URL: `${server.url}v1`,
    HANDOFF_CHAT_MODEL: "recorder",
  };
  const env = { cwd, variables, now: () => new Date() };
  const [steward, stores] = [new Steward({ env }), openStores(env)];
  try {
    await steward.init({ goal: "Develop and maintain this repository", judge: "chat" });
    const gate = await gateFor(new Context({ env, door: "library", stores }));
    for (const texts of groups) {
      const proposals = texts.map((content) =>
        parseProposal({ section: "decisions", content }, "measure"),
      );
      await Array.fromAsync(submitAll(gate, proposals));
    }
    return sent;
  } finally {
    await Promise.all([steward.close(), stores.close()]);
    rmSync(cwd, { recursive: true });
  }
}

async function record(
  folder: string,
  files: readonly string[],
  inForcePath?: string,
): Promise<void> {
  const pairs = files.flatMap((file) =>
    readLines<LabelledPair & { source?: string }>(file).map((pair) => ({ ...pair, file })),
  );
  const inForce: Record<string, string[]> = inForcePath
    ? JSON.parse(readFileSync(inForcePath, "utf8"))
    : {};
  const sources = [
    ...new Set([...pairs.flatMap(({ source }) => source ?? []), ...Object.keys(inForce)]),
  ].sort();
  const halfOf = (source?: string): string =>
    HALVES[source ? sources.indexOf(source) % 2 : 1] as string;
  const jobs = [
    ...pairs.map(({ a, b, label, source, file }) => ({
      source,
      kind: `${basename(file)} ${label}`,
      groups: [[a], [b]],
    })),
    ...Object.entries(inForce).map(([source, rules]) => ({
      source,
      kind: "in force",
      groups: [rules],
    })),
  ];
  const labelled: Labelled[] = [];
  let instructions = "";
  for (const { source, kind, groups } of jobs) {
    for (const { system, input } of await requestsFor(groups)) {
      instructions = system;
      labelled.push({ half: halfOf(source), kind, input });
    }
  }
  labelled.sort((one, other) => (Bun.hash(one.input) < Bun.hash(other.input) ? -1 : 1));
  for (const half of HALVES) {
    const lines = labelled.flatMap((one, request) =>
      one.half === half ? `{"request":${request},"input":${one.input}}\n` : [],
    );
    mkdirSync(join(folder, half), { recursive: true });
    writeFileSync(join(folder, half, "instructions.txt"), instructions);
    writeFileSync(join(folder, half, "requests.jsonl"), lines.join(""));
  }
  writeFileSync(join(folder, "labels.json"), JSON.stringify(labelled));
}

/**
 * A new note counts as held if a sure conflict names it. Of two new notes, only the later one would
 * be.
 */
function score(folder: string, errorsOf?: string): void {
  const labelled: Labelled[] = JSON.parse(readFileSync(join(folder, "labels.json"), "utf8"));
  const halves = HALVES.filter((half) => existsSync(join(folder, half, "answers.jsonl")));
  const answers = halves.flatMap((half) =>
    readLines<{ request: number }>(join(folder, half, "answers.jsonl")),
  );
  const writes = labelled.flatMap(({ half, kind, input }, request) => {
    if (!halves.includes(half)) return [];
    const { goal, live, new: added } = JSON.parse(input);
    const answer = JSON.stringify(answers.find((one) => one.request === request) ?? "missing");
    const findings = findingsIn(answer, { goal, live, added });
    const ids: string[] = added.map(({ id }: { id: string }) => id);
    return ids.map((_, at) => {
      const found = findings.filter(({ a, b }) => Math.max(ids.indexOf(a), ids.indexOf(b)) === at);
      const held = found.some(({ sure }) => sure);
      if (half === errorsOf && held !== kind.endsWith("conflict")) {
        console.log(
          kind,
          JSON.stringify({
            live: live.length === 1 ? live[0].text : undefined,
            new: added[at].text,
            found,
          }),
        );
      }
      return { row: `${kind} | ${half}`, held, doubted: !held && found.length > 0 };
    });
  });
  console.log("| Writes | Half | Held | Only doubted |\n|---|---|---|---|");
  for (const [row, some] of [...Map.groupBy(writes, ({ row }) => row)].sort()) {
    const [held, doubted] = [
      some.filter((one) => one.held).length,
      some.filter((one) => one.doubted).length,
    ];
    console.log(
      `| ${row} | ${held} of ${some.length} (${((100 * held) / some.length).toFixed(1)}%) | ${doubted} |`,
    );
  }
}

const { values, positionals } = parseArgs({
  options: { "in-force": { type: "string" }, errors: { type: "string" } },
  allowPositionals: true,
});
const [job, folder, ...files] = positionals;
if (job === "record" && folder) await record(folder, files, values["in-force"]);
else if (job === "score" && folder) score(folder, values.errors);
else throw new Error("Give record or score, and a folder.");
