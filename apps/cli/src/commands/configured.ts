// For the commands that take the configured mirrors when they are given none.
import { loadConfig, mirrorDirectories, type Config, type MirrorConfig } from "@x/config";
import { RunnerError } from "@x/runner/config";
import { FORGES } from "../forges.js";

/** A check that covers no mirror must not pass for a good one. */
export function configWithMirrors(file: string | undefined): Config {
  const config = loadConfig(file, { forges: FORGES });
  if (config.mirrors.length > 0) return config;
  throw new RunnerError("ERR_BAD_ARGUMENT", `${config.path} lists no mirror.`, {
    hint: 'Run "forge-sync add URL", or give a mirror\'s directory.',
  });
}

export function configuredEntries(file: string | undefined): MirrorConfig[] {
  return configWithMirrors(file).mirrors;
}

export function configuredDirectories(file: string | undefined): string[] {
  return mirrorDirectories(configWithMirrors(file)).map(({ dir }) => dir);
}
