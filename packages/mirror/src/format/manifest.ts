import { join } from "node:path";
import * as v from "valibot";
import { MirrorError } from "../errors.js";
import { isRecord, readJson } from "./json.js";
import { MANIFEST_FILE } from "./layout.js";

const SCHEMA_VERSION = 1;

export interface RateLimit {
  limit: number | null;
  remaining: number | null;
  reset_epoch: number | null;
}

interface ProjectStamp {
  id: number;
  created_at: string;
}

/** Two servers can give the same id, but hardly at the same moment. */
export function isSameStamp(a: ProjectStamp, b: ProjectStamp): boolean {
  return a.id === b.id && Date.parse(a.created_at) === Date.parse(b.created_at);
}

/** `manifest.json`. The optional fields are absent from mirrors that the Rust tool wrote last. */
export interface Manifest {
  schema_version: number;
  program_version: string;
  provider: string;
  identity: string;
  state: "complete" | "partial" | "failed";
  started_at: string;
  finished_at: string | null;
  last_complete_at: string | null;
  cursor: { used: string | null; next_safe: string | null };
  reconciliation_in_progress: boolean;
  last_reconciliation_at: string | null;
  pages_completed: number;
  requests_completed: number;
  rate_limit: RateLimit | null;
  counts: { open_issues: number; open_reviews: number; changed_issues: number; changed_reviews: number };
  unsupported_resources: string[];
  failure: string | null;
  api_url?: string;
  /** Set for good once the mirror has been fetched from another address. */
  former_api_url?: string;
  /** Set for good before anything is fetched with a login. */
  authenticated?: boolean;
  /** The forge's own id of the project, which a rename keeps. */
  project?: ProjectStamp;
  /** The index and the open lists may lack items. */
  listing_in_progress?: boolean;
  backfill_in_progress?: boolean;
  /** The listings of closed items that have been mirrored to their end. */
  backfilled?: string[];
  /** Those that were, before the latest weekly pass started them anew. */
  backfilled_before?: string[];
  /** The listing whose items have early files, and wait for the rest. */
  unfinished_bundles?: string;
  /** The bundles that could not be fetched. Every run asks for them again. */
  owed?: string[];
  /** The run failed for the `owed` items alone. Everything else is mirrored up to the cursor. */
  caught_up?: boolean;
  /** Why each top-level file or feed is unavailable that is. */
  gaps?: Record<string, string>;
  /** By name, the time from which a feed that lags behind the cursor is still to be read. */
  feeds?: Record<string, string>;
  /** When most open items vanished at once. The following runs look for them. */
  vanished_at?: string;
  /** How many weekly passes have been finished. */
  reconciliations?: number;
  weekly_files_at?: string;
  /** What the forge said of the project after the latest run with a login that stored something. */
  visibility?: "public" | "private";
  /** When the forge said so. */
  visibility_at?: string;
  /** Something may have been stored since `visibility` was noted. */
  visibility_unconfirmed?: boolean;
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

const time = v.pipe(
  v.string(),
  v.check((text) => !Number.isNaN(Date.parse(text))),
);
const optionalTime = v.nullish(time, null);
const optionalNumber = v.nullish(v.number(), null);
const count = v.optional(v.number(), 0);

const schema = v.looseObject({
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
  former_api_url: v.optional(v.string()),
  authenticated: v.optional(v.boolean()),
  project: v.optional(v.object({ id: v.number(), created_at: time })),
  listing_in_progress: v.optional(v.boolean()),
  backfill_in_progress: v.optional(v.boolean()),
  backfilled: v.optional(v.array(v.string())),
  backfilled_before: v.optional(v.array(v.string())),
  unfinished_bundles: v.optional(v.string()),
  owed: v.optional(v.array(v.string())),
  caught_up: v.optional(v.boolean()),
  gaps: v.optional(v.record(v.string(), v.string())),
  feeds: v.optional(v.record(v.string(), time)),
  vanished_at: v.optional(time),
  reconciliations: v.optional(v.number()),
  weekly_files_at: v.optional(time),
  visibility: v.optional(v.picklist(["public", "private"])),
  visibility_at: v.optional(time),
  visibility_unconfirmed: v.optional(v.boolean()),
});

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
  if (parsed.success) return parsed.output;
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
