/** What a service is given of the user's environment. It starts with next to none. */
import { resolve } from "node:path";
import { JUDGES } from "../judge/kinds.ts";
import { isSecretParameter } from "../judge/transport.ts";
import { type Environment, homeFolder, variable } from "../system/environment.ts";
import { CERTIFICATE_FILES, NETWORK_VARIABLES } from "../system/network.ts";

const PASSED_ON: readonly string[] = [
  "PATH",
  "XDG_CONFIG_HOME",
  "XDG_STATE_HOME",
  ...JUDGES.flatMap(({ variables }) => variables.plain),
  ...NETWORK_VARIABLES,
];

/** A proxy's address may come without a scheme. */
function holdsCredential(name: string, value: string): boolean {
  if (!/_(?:PROXY|URL)$/i.test(name)) return false;
  const parameters = URL.parse(value)?.searchParams.keys() ?? [];
  return /^(?:\w+:\/\/)?[^/]*@/.test(value) || [...parameters].some(isSecretParameter);
}

/** `withheld` names those that hold a login or a key, which no service's file may. */
export function serviceVariables(env: Environment): {
  variables: Record<string, string>;
  withheld: string[];
} {
  const variables: Record<string, string> = { HOME: homeFolder(env) };
  const withheld: string[] = [];
  for (const name of PASSED_ON) {
    const value = variable(env, name);
    if (!value) continue;
    if (holdsCredential(name, value)) withheld.push(name);
    else variables[name] = CERTIFICATE_FILES.includes(name) ? resolve(env.cwd, value) : value;
  }
  return { variables, withheld };
}
