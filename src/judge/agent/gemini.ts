/** Gemini CLI. It has few flags, so it gets a folder's settings and a home of its own. */
import { existsSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import { type Environment, homeFolder, variable } from "../../system/environment.ts";
import { typedPath } from "../../system/paths.ts";
import { type Client, linesOf } from "./client.ts";

const DEFAULT_MODEL = "flash-lite";

const FLAGS = [
  ...["--skip-trust", "--extensions=none", `--allowed-mcp-server-names=${crypto.randomUUID()}`],
  "--output-format=stream-json",
];

const SETTINGS = {
  hooksConfig: { enabled: false },
  skills: { enabled: false },
  tools: { core: [], sandbox: false, discoveryCommand: "", useRipgrep: false },
  context: { fileName: "none", includeDirectoryTree: false, includeDirectories: [] },
  general: { maxAttempts: 1, retryFetchErrors: false, enableAutoUpdate: false },
  ide: { enabled: false },
};

/** The files of the user's Gemini folder that are no part of a login or of the settings. */
const NOT_LENT = /^(tmp|history|projects\.json.*|trustedFolders\.json|.*\.md)$/;

const Said = z.object({ role: z.literal("assistant"), content: z.string() });
const Trouble = z.object({ type: z.literal("error"), message: z.string() });
const Result = z.object({
  type: z.literal("result"),
  status: z.string(),
  error: z.optional(z.object({ message: z.string() })),
  stats: z.object({
    input_tokens: z.number(),
    output_tokens: z.number(),
    models: z._default(z.record(z.string(), z.unknown()), {}),
  }),
});

export const gemini: Client = {
  login: "Start `gemini` and use /auth",
  async ask({ env, prompt, model = DEFAULT_MODEL, scratch, cwd, run }) {
    lendLogin(env, scratch);
    const generateContentConfig = {
      responseMimeType: "application/json",
      responseJsonSchema: prompt.schema,
    };
    const override = { match: { overrideScope: "core" }, modelConfig: { generateContentConfig } };
    const settings = { ...SETTINGS, modelConfigs: { customOverrides: [override] } };
    mkdirSync(join(cwd, ".gemini"));
    writeFileSync(join(cwd, ".gemini", "settings.json"), JSON.stringify(settings));
    writeFileSync(join(scratch, "instructions.md"), prompt.system);

    const { stdout, stderr } = await run({
      args: [...FLAGS, `--model=${model}`],
      variables: {
        GEMINI_CLI_HOME: scratch,
        GEMINI_CLI_TRUST_WORKSPACE: "true",
        GEMINI_CLI_NO_RELAUNCH: "true",
        GEMINI_SANDBOX: "false",
        GEMINI_SYSTEM_MD: join(scratch, "instructions.md"),
        NO_BROWSER: "true",
        // Its report of an error holds the whole request.
        TMPDIR: scratch,
      },
      input: prompt.input,
    });
    const end = linesOf(Result, stdout).at(-1);
    if (end?.status !== "success") {
      const trouble = end?.error ?? linesOf(Trouble, stdout).at(-1);
      // Only the log has the HTTP status. The names in its stack traces would mislead.
      return { complaint: `${trouble?.message}\n${stderr.replace(/^\s+at .*/gm, "")}` };
    }
    const pieces = linesOf(Said, stdout).map(({ content }) => content);
    return {
      text: pieces.join(""),
      model: Object.keys(end.stats.models)[0] ?? model,
      tokens: { input: end.stats.input_tokens, output: end.stats.output_tokens },
    };
  },
};

/** Links the user's login and settings into a home whose saved sessions go when it does. */
function lendLogin(env: Environment, home: string): void {
  const own = typedPath(env, variable(env, "GEMINI_CLI_HOME") ?? homeFolder(env));
  const folder = join(own, ".gemini");
  const files = (existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [])
    .filter((entry) => !entry.isDirectory() && !NOT_LENT.test(entry.name))
    .map(({ name }) => join(".gemini", name));
  mkdirSync(join(home, ".gemini"), { recursive: true });
  for (const path of files) symlinkSync(join(own, path), join(home, path));
  // It takes the nearest such file, and anyone can put one in the temporary folder above.
  if (existsSync(join(own, ".env"))) symlinkSync(join(own, ".env"), join(home, ".env"));
  else writeFileSync(join(home, ".env"), "");
}
