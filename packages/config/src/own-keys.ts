import { isDeepStrictEqual } from "node:util";
import { field } from "@x/format";
import { withTilde } from "./places.js";
import { HOOK_KEYS, PUBLISH_KEYS, READING_KEYS } from "./schema.js";
import { camelCase } from "./settings.js";
import type { Keys } from "./splice.js";
import type { Config, MirrorConfig } from "./types.js";

function keysOf(source: object, names: readonly string[]): Keys {
  return Object.fromEntries(names.map((key) => [key, field(source, camelCase(key)) as Keys[string]]));
}

/** The keys that give a new entry this mirror's publishing, hooks and conventions, where the top of the file does not. */
export function ownKeysOf(mirror: MirrorConfig, config: Config): Keys {
  const own = Object.keys({ ...READING_KEYS, ...HOOK_KEYS }).filter(
    (key) => !isDeepStrictEqual(mirror[camelCase(key)], field(config, camelCase(key))),
  );
  const { publish } = mirror;
  if (!publish) return keysOf(mirror, own);
  const remote = publish.remote && withTilde(publish.remote);
  const table = keysOf({ ...publish, remote }, Object.keys(PUBLISH_KEYS));
  return {
    ...keysOf(mirror, own),
    publish: Object.values(table).some((value) => value !== undefined) ? table : true,
  };
}
