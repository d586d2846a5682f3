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

export function cronLine({ command, variables, log }: Service): string {
  const settings = Object.entries(variables).map(
    ([name, value]) => `${name}=${shellLine([value])}`,
  );
  const line = `${settings.join(" ")} ${shellLine(command)} >> ${shellLine([log])} 2>&1`;
  // To cron, a bare percent sign ends the command.
  return `* * * * * ${line.replaceAll("%", "\\%")} ${CRON_MARK}\n`;
}
