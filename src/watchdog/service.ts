/** Handing the watchdog to the user's service manager, and taking it back. */
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { configFolder, type Environment, homeFolder, stateFolder } from "../system/environment.ts";
import { failure } from "../system/errors.ts";
import {
  CRON_MARK,
  cronLine,
  cronScript,
  fitsCron,
  launchdPlist,
  SERVICE_NAME,
  type Service,
  systemdUnit,
} from "./service-files.ts";

export const KINDS = ["launchd", "systemd", "cron"] as const;
export type Kind = (typeof KINDS)[number];

export interface Manager {
  /** The file that it reads; cron has none that is ours to write. */
  path?: string;
  render(service: Service): string;
  install(content: string, service: Service): void;
  remove(): void;
}

export function usualKind(): Kind {
  return process.platform === "darwin"
    ? "launchd"
    : existsSync("/run/systemd/system")
      ? "systemd"
      : "cron";
}

export function managerOf(kind: Kind, env: Environment): Manager {
  return { launchd, systemd, cron }[kind](env);
}

function systemd(env: Environment): Manager {
  const unit = `${SERVICE_NAME}.service`;
  const path = join(dirname(configFolder(env)), "systemd", "user", unit);
  return {
    path,
    render: systemdUnit,
    install(content) {
      save(path, content);
      for (const step of [["daemon-reload"], ["enable", unit], ["restart", unit]])
        run(env, ["systemctl", "--user", ...step]);
    },
    remove() {
      if (existsSync(path))
        run(env, ["systemctl", "--user", "disable", "--now", unit], { harmless: /./ });
      rmSync(path, { force: true });
    },
  };
}

function launchd(env: Environment): Manager {
  const path = join(homeFolder(env), "Library", "LaunchAgents", `${SERVICE_NAME}.plist`);
  const domain = `gui/${process.getuid?.()}`;
  const remove = (): void => {
    if (existsSync(path)) run(env, ["launchctl", "bootout", domain, path], { harmless: /./ });
    rmSync(path, { force: true });
  };
  return {
    path,
    render: launchdPlist,
    remove,
    install(content) {
      remove();
      save(path, content);
      run(env, ["launchctl", "bootstrap", domain, path]);
    },
  };
}

function cron(env: Environment): Manager {
  const replaceOurs = (line: string): void => {
    // Any other failure to read it must stop us, or the user's own lines would be lost.
    const table = run(env, ["crontab", "-l"], { harmless: /no crontab|No such file/i });
    const theirs = table
      .split(/(?<=\n)/)
      .filter((one) => one && !one.trimEnd().endsWith(CRON_MARK));
    const input = theirs.join("").replace(/[^\n]$/, "$&\n") + line;
    if (input !== table) run(env, ["crontab", "-"], { input });
  };
  const script = join(stateFolder(env), "watch.sh");
  const lineFor = (service: Service): string =>
    cronLine(
      fitsCron(service) ? service : { ...service, command: ["/bin/sh", script], variables: {} },
    );
  return {
    render(service) {
      if (fitsCron(service)) return lineFor(service);
      const shown = cronScript(service).replace(/^(?=.)/gm, "#   ");
      return `# The line below runs ${script}, which must hold:\n${shown}${lineFor(service)}`;
    },
    install(_, service) {
      if (!fitsCron(service)) save(script, cronScript(service));
      replaceOurs(lineFor(service));
      if (fitsCron(service)) rmSync(script, { force: true });
    },
    remove() {
      replaceOurs("");
      rmSync(script, { force: true });
    },
  };
}

function save(path: string, content: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content, { mode: 0o600 });
}

/**
 * Returns what the program printed. A failure whose message matches `harmless` counts as printing
 * nothing.
 */
function run(
  env: Environment,
  command: string[],
  { input, harmless }: { input?: string; harmless?: RegExp } = {},
): string {
  const [program = "", ...args] = command;
  const { status, stdout, stderr, error } = spawnSync(program, args, {
    env: env.variables,
    input,
    encoding: "utf8",
  });
  if (status === 0) return stdout;
  const said = error ? "it is not installed" : stderr.trim() || `exit ${status}`;
  if (harmless?.test(said)) return "";
  const hint =
    "Try another --kind, or set it up yourself from: handoff-steward install-service --print";
  throw failure("service_failed", `\`${command.join(" ")}\` failed: ${said}`, hint);
}
