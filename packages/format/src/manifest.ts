import { join } from "node:path";
import * as v from "valibot";
import { ATTACHMENTS_DIRECTORY } from "./attachments/index-file.js";
import { MirrorError } from "./errors.js";
import { isRecord, readJson } from "./json.js";
import {
  CODE_DIRECTORY,
  MANIFEST_FILE,
  RELEASE_FILES_DIRECTORY,
  WIKI_DIRECTORY,
  type Layout,
} from "./layout.js";

const SCHEMA_VERSION = 1;

const time = v.pipe(
  v.string(),
  v.check((text) => !Number.isNaN(Date.parse(text))),
);
const optionalTime = v.nullish(time, null);
const optionalNumber = v.nullish(v.number(), null);
const count = v.optional(v.number(), 0);

const schema = v.object({
  schema_version: v.literal(SCHEMA_VERSION),
  program_version: v.string(),
  provider: v.string(),
  identity: v.string(),
  state: v.picklist(["complete", "partial", "failed"]),
  started_at: time,
  finished_at: optionalTime,
  last_complete_at: optionalTime,
  cursor: v.object({ used: optionalTime, next_safe: optionalTime }),
  reconciliation_in_progress: v.optional(v.boolean(), false),
  last_reconciliation_at: optionalTime,
  pages_completed: count,
  requests_completed: count,
  rate_limit: v.nullish(
    v.object({ limit: optionalNumber, remaining: optionalNumber, reset_epoch: optionalNumber }),
    null,
  ),
  counts: v.object({
    open_issues: count,
    open_reviews: count,
    changed_issues: count,
    changed_reviews: count,
  }),
  unsupported_resources: v.optional(v.array(v.string()), []),
  failure: v.nullish(v.string(), null),
  api_url: v.optional(v.string()),
  /** Set for good once the mirror has been fetched from another address. */
  former_api_url: v.optional(v.string()),
  /** The names that the project has had or has now, besides the one in `identity`. They lack the host. */
  other_names: v.optional(v.array(v.string())),
  /** Set for good before anything is fetched with a login. */
  authenticated: v.optional(v.boolean()),
  /** The forge's own id of the project, which a rename keeps. */
  project: v.optional(v.object({ id: v.number(), created_at: time })),
  /** The index and the open lists may lack items. */
  listing_in_progress: v.optional(v.boolean()),
  backfill_in_progress: v.optional(v.boolean()),
  /** The listings of closed items that have been mirrored to their end. */
  backfilled: v.optional(v.array(v.string())),
  /** Listings that were backfilled in full at least once. Their early files are not fetched again. */
  backfilled_before: v.optional(v.array(v.string())),
  /** The listing whose items have early files, and wait for the rest. */
  unfinished_bundles: v.optional(v.string()),
  /** The bundles that could not be fetched. Every run asks for them again. */
  owed: v.optional(v.array(v.string())),
  /** Why each of those last failed. */
  owed_reasons: v.optional(v.record(v.string(), v.string())),
  /** The run failed only for the `owed` items or for a rollback. Everything else is mirrored up to the cursor. */
  caught_up: v.optional(v.boolean()),
  /** The error for each top-level file or listing that could not be fetched, by name. */
  gaps: v.optional(v.record(v.string(), v.string())),
  /** By name, the time from which a feed that lags behind the cursor is still to be read. */
  feeds: v.optional(v.record(v.string(), time)),
  /** When most open items vanished at once. The following runs look for them. */
  vanished_at: v.optional(time),
  /** When the server was last found to be rolled back, and whether a run has yet to say so. */
  rollback: v.optional(v.object({ noticed_at: time, unreported: v.optional(v.literal(true)) })),
  /** How many weekly passes have been finished. */
  reconciliations: v.optional(v.number()),
  weekly_files_at: v.optional(time),
  /** What the forge said of the project after the latest run with a login that stored something. */
  visibility: v.optional(v.picklist(["public", "private"])),
  /** When the forge said so. */
  visibility_at: v.optional(time),
  /** Something may have been stored since `visibility` was noted. */
  visibility_unconfirmed: v.optional(v.boolean()),
  /** Set for good once a project that was public is no longer so. */
  was_public: v.optional(v.boolean()),
  /** What the latest run was asked to save besides the items. */
  extras: v.optional(v.array(v.string())),
  /** Whether the default branch of the mirrored code keeps files in LFS. */
  uses_lfs: v.optional(v.boolean()),
  /** In a published copy, the bundles that are left out, or lack something that only a login sees. A sync fetches them. */
  withheld: v.optional(v.array(v.string())),
});

/** `manifest.json`. The optional fields are absent from mirrors that the Rust tool wrote last. */
export type Manifest = v.InferOutput<typeof schema>;
export type RateLimit = NonNullable<Manifest["rate_limit"]>;
type ProjectStamp = NonNullable<Manifest["project"]>;

/** Two servers can give the same id, but hardly at the same moment. */
export function isSameStamp(a: ProjectStamp, b: ProjectStamp): boolean {
  return a.id === b.id && Date.parse(a.created_at) === Date.parse(b.created_at);
}

/** Some forges' identities begin with the host and its port, and others are OWNER/NAME alone. Gives lower case. */
export function splitIdentity(identity: string): { host: string; name: string } {
  const parts = identity.toLowerCase().split("/");
  const [host = ""] = parts.splice(0, parts.length > 2 ? 1 : 0);
  return { host, name: parts.join("/") };
}

/** A key of `gaps` as the subject of a sentence. The name of a file or a directory stays as it is. */
export function describeGap(name: string): string {
  if (/^\S+$|^the /.test(name)) return name;
  return name.replace(/^(a (?:recent )?row of )?/, (row) => `${row ? "part of " : ""}the list of `);
}

/** The keys of `gaps` for what is saved besides the items. None of these can hide an item or a change. */
export const EXTRA_GAPS = {
  attachments: ATTACHMENTS_DIRECTORY,
  code: CODE_DIRECTORY,
  commits: "part of the commits that reviews name",
  wiki: WIKI_DIRECTORY,
  lfs: "part of the LFS files",
  releaseFiles: RELEASE_FILES_DIRECTORY,
} as const;

/** Whether a backfill of the items that were closed before the first sync has ever run to its end. */
export function hasBackfilled(
  { backfilled = [], backfilled_before: before = [] }: Manifest,
  { kinds }: Layout,
): boolean {
  // A kind that stays out of the index is always backfilled, which says nothing of closed issues and reviews.
  const unindexed = kinds.flatMap(({ openList, directory }) => (openList ? [] : directory));
  return [...backfilled, ...before].some((name) => !unindexed.includes(name));
}

/** The manifest of a mirror that no run has touched. */
export function blankManifest(provider: string): Manifest {
  const required = {
    schema_version: SCHEMA_VERSION,
    program_version: "",
    provider,
    identity: "",
    state: "partial",
  };
  return v.parse(schema, { ...required, started_at: "1970-01-01T00:00:00Z", cursor: {}, counts: {} });
}

/** Whether the latest run got through all that changed, though single items may be owed. */
export function isCaughtUp({ state, caught_up: caughtUp }: Manifest): boolean {
  return state === "complete" || (state === "failed" && caughtUp === true);
}

/** The Rust tool records no address, and drops ours when it rewrites the manifest. */
export function isWrittenByRustTool(manifest: Manifest): boolean {
  return manifest.api_url === undefined;
}

const REBUILD = "If this is a mirror, delete that file and sync again: the mirrored items are kept.";

/** Gives undefined if `dir` has no manifest, and throws if it has one that cannot be understood. */
export function findManifest(dir: string): Manifest | undefined {
  const path = join(dir, MANIFEST_FILE);
  let value;
  try {
    value = readJson(path);
  } catch (error) {
    if (!(error instanceof MirrorError)) throw error;
    throw new MirrorError(error.code, error.message, { hint: REBUILD });
  }
  if (value === undefined) return undefined;
  const version = isRecord(value) ? value.schema_version : undefined;
  if (typeof version === "number" && version > SCHEMA_VERSION) {
    throw new MirrorError(
      "ERR_NEWER_SCHEMA",
      `The mirror in ${dir} has schema version ${version}; this program knows version ${SCHEMA_VERSION}.`,
      { hint: "Upgrade forge-sync." },
    );
  }
  const parsed = v.safeParse(schema, value, { abortEarly: true });
  // The fields of a later version are kept, for when that version runs again.
  if (parsed.success) return { ...(value as object), ...parsed.output };
  const field = v.getDotPath(parsed.issues[0]) ?? "schema_version";
  throw new MirrorError(
    "ERR_NOT_A_MIRROR",
    `${path} is not a mirror's manifest: "${field}" is missing or wrong.`,
    {
      hint: REBUILD,
    },
  );
}

export function readManifest(dir: string): Manifest {
  const manifest = findManifest(dir);
  if (manifest) return manifest;
  throw new MirrorError("ERR_NOT_A_MIRROR", `There is no mirror in ${dir}: it has no ${MANIFEST_FILE}.`, {
    hint: 'Check the path. "forge-sync --help" lists the commands that make a mirror.',
  });
}
