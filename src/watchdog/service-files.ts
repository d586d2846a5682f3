/** The watchdog's file for each service manager, with every word quoted in that manager's way. */
import { shellLine } from "../system/program.ts";

export const SERVICE_NAME = "handoff-steward";

/** Marks our line in a crontab. */
export const CRON_MARK = `# ${SERVICE_NAME} watchdog`;

export interface Service {
  command: string[];
  variables: Record<string, string>;
  log: string;
}

export function systemdUnit({ command, variables }: Service): string {
  const quoted = (word: string): string => JSON.stringify(word).replaceAll("%", "%%");
  // Variables are expanded in the arguments, but not in the program's path.
  const words = command.map((word, index) =>
    index === 0 ? quoted(word) : quoted(word).replaceAll("$", "$$$$"),
  );
  return `[Unit]
Description=handoff-steward watchdog

[Service]
ExecStart=${words.join(" ")}
${Object.entries(variables)
  .map(([name, value]) => `Environment=${quoted(`${name}=${value}`)}`)
  .join("\n")}
Restart=on-failure
RestartSec=10

[Install]
WantedBy=default.target
`;
}

export function launchdPlist({ command, variables, log }: Service): string {
  const string = (text: string): string =>
    `<string>${text.replace(/[&<>]/g, (mark) => `&#${mark.charCodeAt(0)};`)}</string>`;
  const pairs = Object.entries(variables).map(
    ([name, value]) => `<key>${name}</key>${string(value)}`,
  );
  return `<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0">
<dict>
  <key>Label</key>${string(SERVICE_NAME)}
  <key>ProgramArguments</key>
  <array>
    ${command.map(string).join("\n    ")}
  </array>
  <key>EnvironmentVariables</key>
  <dict>
    ${pairs.join("\n    ")}
  </dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><true/>
  <key>StandardOutPath</key>${string(log)}
  <key>StandardErrorPath</key>${string(log)}
</dict>
</plist>
`;
}

/** Vixie cron and its heirs refuse a command of 1,000 bytes. */
const MOST_CRON_BYTES = 990;

function settingsOf({ variables }: Service): string[] {
  return Object.entries(variables).map(([name, value]) => `${name}=${shellLine([value])}`);
}

/** Nor has cron a way to spell a backslash before a percent sign. */
export function fitsCron(service: Service): boolean {
  const line = cronLine(service);
  return Buffer.byteLength(line) <= MOST_CRON_BYTES && !line.includes("\\\\%");
}

/** For a service that does not fit in a crontab, whose line then runs this. */
export function cronScript(service: Service): string {
  const exports = settingsOf(service).map((setting) => `export ${setting}\n`);
  return `${exports.join("")}exec ${shellLine(service.command)}\n`;
}

export function cronLine(service: Service): string {
  const command = [...settingsOf(service), shellLine(service.command)].join(" ");
  const line = `${command} >> ${shellLine([service.log])} 2>&1`;
  // To cron, a bare percent sign ends the command.
  return `* * * * * ${line.replaceAll("%", "\\%")} ${CRON_MARK}\n`;
}
