// The files that have a service manager keep `watch` running. They hold paths, and never a token.
import { homedir } from "node:os";
import { delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import { defaultConfigPath, type Config, type MirrorConfig } from "@x/config";
import type { ForgeProvider } from "@x/mirror";
import { RunnerError } from "./errors.js";

export interface Service {
  /** The program and its arguments. */
  command: string[];
  /** The variables that lead to the same programs and files as in the shell. */
  environment: Record<string, string>;
  /** A file of lines `NAME=value`, for what is secret. It need not exist. */
  environmentFile: string;
  /** The variables that have to go into that file. */
  secrets: string[];
}

/** A service manager starts a program with none of these. */
const PATH_VARIABLES = [
  ...["CONFIG", "DATA", "STATE", "CACHE"].map((name) => `XDG_${name}_HOME`),
  ...["GH_CONFIG_DIR", "GLAB_CONFIG_DIR", "GIT_CONFIG_GLOBAL", "GNUPGHOME", "PASSWORD_STORE_DIR"],
  ...["NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "GIT_SSL_CAINFO"],
];
/** The address of a proxy may hold a password. */
const PROXY_VARIABLES = /^(https?|no)_proxy$/i;
/** Pushes get 30 seconds to end. */
const STOP_SECONDS = 45;
const RESTART_SECONDS = 30;

/** The variables that a mirror's login comes from. `names` are those that are set. */
function loginVariables(
  mirror: MirrorConfig,
  forges: readonly ForgeProvider[],
  names: readonly string[],
): string[] {
  if (mirror.tokenEnv !== undefined) return [mirror.tokenEnv];
  if (mirror.tokenCommand !== undefined) return [];
  const borrowed = forges.find(({ name }) => name === mirror.provider)?.loginVariables?.(mirror);
  return names.filter((name) => borrowed?.test(name));
}

/** `program` is the absolute path of Node, then that of the command's script. */
export function serviceFor(
  config: Config,
  program: readonly [string, ...string[]],
  { forges, env = process.env }: { forges: readonly ForgeProvider[]; env?: NodeJS.ProcessEnv },
): Service {
  const names = Object.keys(env)
    .filter((name) => env[name])
    .sort();
  const paths = names.filter(
    (name) => PATH_VARIABLES.includes(name) && !(name.startsWith("XDG_") && !isAbsolute(env[name] ?? "")),
  );
  const searched = new Set([...(env.PATH ?? "").split(delimiter).filter(isAbsolute), dirname(program[0])]);
  const tokens = config.mirrors.flatMap((mirror) => loginVariables(mirror, forges, names));
  const service = {
    command: [...program, "watch", "--log", "json", "--config", config.path],
    environment: {
      PATH: [...searched].join(delimiter),
      ...Object.fromEntries(paths.map((name) => [name, resolve(env[name] ?? "")])),
    },
    // It is not beside a file from --config, which may lie in a repository.
    environmentFile: join(dirname(defaultConfigPath()), "env"),
    secrets: [...new Set([...tokens, ...names.filter((name) => PROXY_VARIABLES.test(name))])],
  };
  const texts = [...service.command, ...Object.values(service.environment), service.environmentFile];
  if (!texts.some((text) => /\p{Cc}/u.test(text))) return service;
  throw new RunnerError("ERR_BAD_ARGUMENT", "A path that the service needs holds a control character.", {
    hint: "Check the configuration file's name, PATH and the XDG variables.",
  });
}

/** In every setting of a unit, % begins a specifier. */
function withoutSpecifiers(text: string): string {
  return text.replaceAll("%", "%%");
}

function unitWord(word: string): string {
  const text = withoutSpecifiers(word);
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `"${text.replace(/["\\]/g, "\\$&")}"`;
}

/** A unit for `systemctl --user`. */
export function systemdUnit({ command, environment, environmentFile }: Service): string {
  // systemd expands variables in the arguments, but not in the program's path.
  const words = command.map((word, at) => (at === 0 ? word : word.replaceAll("$", () => "$$")));
  const variables = Object.entries(environment).map(
    ([name, value]) => `Environment=${unitWord(`${name}=${value}`)}`,
  );
  return `[Unit]
Description=Keep forge-sync mirrors fresh

[Service]
ExecStart=${words.map(unitWord).join(" ")}
${variables.join("\n")}
EnvironmentFile=-${withoutSpecifiers(environmentFile).replace(/[*?[\\]/g, "\\$&")}
# SIGTERM goes to forge-sync alone, so that git can finish its pushes.
KillMode=mixed
TimeoutStopSec=${STOP_SECONDS}
Restart=on-failure
RestartSec=${RESTART_SECONDS}
# A mistake in the configuration is not cured by starting again.
RestartPreventExitStatus=2

[Install]
WantedBy=default.target
`;
}

function plistString(text: string): string {
  return `<string>${text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`)}</string>`;
}

/**
 * launchd cannot read a file of variables, and restarts a program after any failure. So a shell reads the file, passes
 * SIGTERM on, and hides exit code 2: a mistake in the configuration would otherwise run `on_failure` twice a minute.
 */
const LAUNCHER = [
  'set -a; [ ! -e "$0" ] || . "$0"',
  "trap 'kill $!; wait $!; exit $?' TERM",
  '"$@" & wait $!',
  "code=$?; [ $code = 2 ] || exit $code",
].join("; ");

/** A launch agent for macOS. */
export function launchAgent({ command, environment, environmentFile }: Service): string {
  const words = ["/bin/sh", "-c", LAUNCHER, environmentFile, ...command];
  const variables = Object.entries(environment).map(
    ([name, value]) => `<key>${name}</key>${plistString(value)}`,
  );
  const log = plistString(join(homedir(), "Library/Logs/forge-sync.log"));
  return `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key><string>forge-sync</string>
  <key>ProgramArguments</key>
  <array>
    ${words.map(plistString).join("\n    ")}
  </array>
  <key>EnvironmentVariables</key>
  <dict>
    ${variables.join("\n    ")}
  </dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>ThrottleInterval</key><integer>${RESTART_SECONDS}</integer>
  <key>ExitTimeOut</key><integer>${STOP_SECONDS}</integer>
  <key>StandardOutPath</key>${log}
  <key>StandardErrorPath</key>${log}
</dict>
</plist>
`;
}
