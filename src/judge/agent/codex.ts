/** Codex. It ignores the user's settings, and is given back those that choose the provider. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import { type Client, linesOf } from "./client.ts";
import { codexRoute } from "./codex-provider.ts";

const DEFAULT_MODEL = "gpt-6-luna";

const FLAGS = [
  ...["exec", "--json", "--ephemeral", "--ignore-user-config", "--ignore-rules"],
  ...["--skip-git-repo-check", "--sandbox=read-only"],
];

/** As settings, since `--disable` refuses a feature that this version does not have. */
const FEATURES_OFF = [
  ...["hooks", "shell_tool", "unified_exec", "apps", "plugins", "multi_agent", "goals"],
  ...["view_image", "image_generation", "sleep_tool", "tool_suggest", "shell_snapshot"],
  ...["incremental_tools", "incremental_tools_legacy"],
  ...["code_mode_host", "daemon_auto_start", "fast_mode", "unbounded_connection_retries"],
];

const SETTINGS = {
  features: Object.fromEntries(FEATURES_OFF.map((name) => [name, false])),
  approval_policy: "never",
  include_permissions_instructions: false,
  include_environment_context: false,
  web_search: "disabled",
  project_doc_max_bytes: 0,
  project_root_markers: [],
  "skills.include_instructions": false,
  "agents.enabled": false,
  "tools.experimental_request_user_input.enabled": false,
};

/** No setting removes `exec`, `wait` or `apply_patch`: they come with a model's catalogue entry. */
const NO_TOOLS = {
  tool_mode: null,
  apply_patch_tool_type: null,
  experimental_supported_tools: [],
  supports_search_tool: false,
};

/** Failures not worth waiting out: a lapsed login, a rate limit, no network at the second try. */
const HOPELESS = /status:? 4(01|29)|2\/\d.*(Connection (refused|failed)|lookup|unreachable)/;

const Catalogue = z.object({ models: z.array(z.looseObject({})) });
const Said = z.object({ item: z.object({ type: z.literal("agent_message"), text: z.string() }) });
const Trouble = z.object({ type: z.literal("error"), message: z.string() });
const Completed = z.object({
  type: z.literal("turn.completed"),
  usage: z.object({ input_tokens: z.number(), output_tokens: z.number() }),
});

export const codex: Client = {
  login: "Run `codex login`",
  async ask({ env, prompt, model: picked, scratch, run }) {
    const { variables, ...route } = codexRoute(env);
    const model = picked ?? route.model ?? DEFAULT_MODEL;
    const listed = await run({ args: ["debug", "models", "--bundled"], variables });
    const [catalogue] = linesOf(Catalogue, listed.stdout);
    if (!catalogue) return { complaint: listed.stderr };

    const saved = (name: string, text: string): string => {
      writeFileSync(join(scratch, name), text);
      return join(scratch, name);
    };
    const models = catalogue.models.map((entry) => ({ ...entry, ...NO_TOOLS }));
    const settings = {
      ...route.settings,
      ...SETTINGS,
      model_catalog_json: saved("models.json", JSON.stringify({ models })),
      model_instructions_file: saved("instructions.md", prompt.system),
    };
    const { stdout, stderr } = await run({
      args: [
        ...FLAGS,
        ...Object.entries(settings).map(([key, value]) => `--config=${key}=${inlineToml(value)}`),
        `--model=${model}`,
        `--output-schema=${saved("schema.json", JSON.stringify(prompt.schema))}`,
        "-",
      ],
      variables,
      input: prompt.input,
      settled,
    });
    const usage = linesOf(Completed, stdout).at(-1)?.usage;
    if (!usage) return { complaint: linesOf(Trouble, stdout).at(-1)?.message ?? stderr };
    return {
      text: linesOf(Said, stdout).at(-1)?.item.text ?? "",
      model,
      tokens: { input: usage.input_tokens, output: usage.output_tokens },
    };
  },
};

/** It can take five seconds to exit, and no setting stops it retrying its built-in provider. */
function settled(stdout: string): boolean {
  const refused = linesOf(Trouble, stdout).some(({ message }) => HOPELESS.test(message));
  return refused || linesOf(Completed, stdout).length > 0;
}

function inlineToml(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inlineToml).join(",")}]`;
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const pairs = Object.entries(value).map((pair) => pair.map(inlineToml).join("="));
  return `{${pairs.join(",")}}`;
}
