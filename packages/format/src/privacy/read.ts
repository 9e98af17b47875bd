// Reads the files that the rule depends on.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { readIntactJson } from "../json.js";
import { AUTHENTICATED_MARK, STATE_DIRECTORY, type Layout } from "../layout.js";
import type { Manifest } from "../manifest.js";
import { keptBackIn } from "./kept-back.js";
import { ruleFor, type Audience, type Rule } from "./rule.js";
import { exposureOf, parseClearance, wasEverStopped, type Clearance, type Exposure } from "./visibility.js";

/** The state of a mirror's remotes. It is outside the history, so that beginning a new one does not start the pushes again. */
export const CLEARANCE_FILE = `${STATE_DIRECTORY}/pushed.json`;

export function readPushClearance(dir: string): Clearance | undefined {
  return parseClearance(readIntactJson(join(dir, CLEARANCE_FILE)));
}

function readProject(dir: string, { projectFiles: [file] }: Layout): unknown {
  return file === undefined ? undefined : readIntactJson(join(dir, file));
}

/** `isKnownPublic` is the forge's own verdict, which also covers manifests that do not speak of logins. */
export function readExposure(
  dir: string,
  manifest: Manifest,
  layout: Layout,
  isKnownPublic = false,
): Exposure {
  const usedLogin =
    existsSync(join(dir, AUTHENTICATED_MARK)) || (isKnownPublic ? false : manifest.authenticated);
  const exposure = exposureOf(manifest, readProject(dir, layout), usedLogin);
  // Earlier versions did not note in the manifest that a project had been public, but they did for its remotes.
  const pushed = readPushClearance(dir);
  return pushed?.visibility === "public" || wasEverStopped(pushed)
    ? { ...exposure, wasPublic: true }
    : exposure;
}

export function readRule(
  dir: string,
  manifest: Pick<Manifest, "identity" | "other_names">,
  layout: Layout,
  audience: Audience,
): Rule {
  const rule = ruleFor(layout, manifest, readProject(dir, layout), audience);
  return { ...rule, isKeptBack: keptBackIn(dir, layout, rule) };
}
