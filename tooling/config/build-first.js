// Tests start child processes that use the build. This brings it up to date when one package is tested alone.
import { execFileSync } from "node:child_process";

export default function buildFirst() {
  const { npm_package_name: name, TURBO_HASH: isUnderTurbo } = process.env;
  if (isUnderTurbo || !name?.startsWith("@x/")) return;
  execFileSync("turbo", ["run", "build", `--filter=${name}...`, "--output-logs=errors-only"], {
    env: { ...process.env, TURBO_TELEMETRY_DISABLED: "1" },
    stdio: "inherit",
  });
}
