import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Forge } from "../forge.js";
import { AUTHENTICATED_MARK } from "../format/layout.js";
import { SCHEMA_VERSION, type Manifest } from "../format/manifest.js";
import type { Store } from "../store/store.js";

async function everAuthenticated(
  store: Store,
  forge: Forge,
  previous: Manifest | undefined,
): Promise<boolean> {
  const exists = (path: string): boolean => existsSync(join(store.dir, path));
  // Items without a manifest could have come from anywhere.
  const unknown = !previous && forge.normaliser.layout.kinds.some(({ directory }) => exists(directory));
  if (!(forge.authenticated || previous?.authenticated || unknown)) return exists(AUTHENTICATED_MARK);
  await store.put(AUTHENTICATED_MARK, Buffer.alloc(0));
  return true;
}

/** The manifest of an attempt that is starting. */
export async function openingManifest(
  store: Store,
  forge: Forge,
  previous: Manifest | undefined,
  attempt: Pick<Manifest, "program_version" | "started_at">,
): Promise<Manifest> {
  const respelled = previous?.identity.toLowerCase() === forge.identity.toLowerCase();
  const moved = previous?.api_url !== undefined && previous.api_url !== forge.apiUrl;
  const blank: Manifest = {
    schema_version: SCHEMA_VERSION,
    program_version: "",
    provider: forge.normaliser.layout.provider,
    identity: "",
    state: "partial",
    started_at: "",
    finished_at: null,
    last_complete_at: null,
    cursor: { used: null, next_safe: null },
    reconciliation_in_progress: false,
    last_reconciliation_at: null,
    pages_completed: 0,
    requests_completed: 0,
    rate_limit: null,
    counts: { open_issues: 0, open_reviews: 0, changed_issues: 0, changed_reviews: 0 },
    unsupported_resources: [],
    failure: null,
  };
  return {
    ...blank,
    ...previous,
    ...attempt,
    identity: respelled ? previous.identity : forge.identity,
    state: "partial",
    finished_at: null,
    pages_completed: 0,
    requests_completed: 0,
    failure: null,
    caught_up: undefined,
    visibility_unconfirmed: forge.authenticated || previous?.visibility_unconfirmed,
    api_url: forge.apiUrl,
    former_api_url: previous?.former_api_url ?? (moved ? previous.api_url : undefined),
    authenticated: await everAuthenticated(store, forge, previous),
  };
}
