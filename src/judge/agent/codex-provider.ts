/** The part of the user's Codex settings that says where requests go and how they log in. */
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "@decimalturn/toml-patch";
import * as z from "zod/mini";
import { type Environment, homeFolder, variable } from "../../system/environment.ts";
import { typedPath } from "../../system/paths.ts";
import { NotReached } from "../model.ts";

const CARRIED = /^(model_provider|oss_provider|cli_auth_.+|forced_.+|(openai|chatgpt)_base_url)$/;
const BUILT_IN = /^(openai|ollama|lmstudio|amazon-bedrock.*)$/;
const KEY_IN_ADDRESS = /:\/\/[^/"]*@|[?&][\w-]*(key|token|secret|sig|code)[\w-]*=/i;

const Texts = z.record(z.string(), z.string());

const Provider = z.looseObject({
  experimental_bearer_token: z.optional(z.string()),
  http_headers: z.optional(Texts),
  env_http_headers: z.optional(Texts),
  query_params: z.optional(Texts),
});

const Config = z.looseObject({
  model: z.optional(z.string()),
  model_provider: z._default(z.string(), "openai"),
  model_providers: z._default(z.record(z.string(), Provider), {}),
  profile: z.optional(z.string()),
  profiles: z._default(z.record(z.string(), z.looseObject({})), {}),
});

export interface ProviderRoute {
  settings: Record<string, unknown>;
  /** The secrets, which the settings only name: anyone on the machine can read arguments. */
  variables: Record<string, string>;
  /** The user's own model, where the provider may not have OpenAI's. */
  model?: string;
}

export function codexRoute(env: Environment): ProviderRoute {
  const moved = variable(env, "CODEX_HOME");
  const home = moved ? typedPath(env, moved) : join(homeFolder(env), ".codex");
  const path = join(home, "config.toml");
  const config = readConfig(path);
  const id = config.model_provider;
  const settings = Object.fromEntries(Object.entries(config).filter(([key]) => CARRIED.test(key)));
  const variables: Record<string, string> = moved ? { CODEX_HOME: home } : {};
  const provider = config.model_providers[id];
  if (provider) {
    const noRetries = BUILT_IN.test(id) ? {} : { request_max_retries: 0, stream_max_retries: 1 };
    settings.model_providers = { [id]: { ...withoutSecrets(provider, variables), ...noRetries } };
  }
  const query = new URLSearchParams(provider?.query_params);
  if (KEY_IN_ADDRESS.test(`${JSON.stringify(settings)}?${query}`)) {
    throw new NotReached(
      `codex has a key in its provider's address, which would show in the list of processes. ` +
        `Move it to env_key or http_headers in ${path}.`,
    );
  }
  const isCustom = id !== "openai" || "openai_base_url" in settings;
  return { settings, variables, model: isCustom ? config.model : undefined };
}

/** Settings that cannot be read stop the question, which might otherwise go to the wrong place. */
function readConfig(path: string): z.infer<typeof Config> {
  try {
    const text = existsSync(path) ? new TextDecoder().decode(readFileSync(path)) : "";
    const config = Config.parse(parse(text));
    return Config.parse({ ...config, ...(config.profile && config.profiles[config.profile]) });
  } catch {
    throw new NotReached(`codex has settings that cannot be read. Correct ${path}.`);
  }
}

function withoutSecrets(
  provider: z.infer<typeof Provider>,
  variables: ProviderRoute["variables"],
): object {
  const { experimental_bearer_token: token, http_headers: headers = {}, ...rest } = provider;
  const hide = (secret: string): string => {
    const name = `JUDGE_PROVIDER_SECRET_${Object.keys(variables).length}`;
    variables[name] = secret;
    return name;
  };
  if (token) rest.env_key ??= hide(token);
  for (const [header, value] of Object.entries(headers)) {
    rest.env_http_headers = { [header]: hide(value), ...rest.env_http_headers };
  }
  return rest;
}
