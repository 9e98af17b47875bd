import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { defaultConfigPath, expandHome, withTilde } from "@x/config";
import { loadConfigToEdit } from "@x/config/edit";
import { printable } from "@x/format";
import { launchAgent, serviceFor, systemdUnit } from "@x/runner/service";
import { FORGES } from "../forges.js";

export interface ServiceFlags {
  config?: string;
  launchd?: boolean;
}

const AGENT = "~/Library/LaunchAgents/forge-sync.plist";

/** Where each service manager looks for the file, and how it is told to use it. */
const MANAGERS = {
  systemd: {
    path: join(dirname(defaultConfigPath()), "../systemd/user/forge-sync.service"),
    start: "systemctl --user enable --now forge-sync",
    restart: "systemctl --user restart forge-sync",
  },
  launchd: {
    path: expandHome(AGENT),
    start: `launchctl bootstrap gui/$UID ${AGENT}`,
    restart: "launchctl kickstart -k gui/$UID/forge-sync",
  },
};

/** The command that restarts the service, if one is installed. */
export function restartCommand(): string | undefined {
  return Object.values(MANAGERS).find(({ path }) => existsSync(path))?.restart;
}

export function serviceCommand({ config: file, launchd }: ServiceFlags): void {
  const config = loadConfigToEdit(file, { forges: FORGES });
  const service = serviceFor(config, [process.execPath, ...process.argv.slice(1, 2)], { forges: FORGES });
  process.stdout.write(launchd ? launchAgent(service) : systemdUnit(service));
  const { path, start } = launchd ? MANAGERS.launchd : MANAGERS.systemd;
  const lines = service.secrets.map((name) => `${name}=…`).join(", ");
  const notes = [
    config.mirrors.length === 0 && `${config.path} lists no mirror yet. First run: forge-sync add URL`,
    lines &&
      `The service does not see your shell's variables. Put ${lines} in ${service.environmentFile}, with mode 0600.`,
    `Once it is saved as ${withTilde(path)}, run: ${start}`,
  ];
  for (const note of notes) if (note) console.error(`forge-sync: ${printable(note)}`);
}
