import type { Connection, Forge } from "../forge.js";
import type { Kind, Layout } from "../format/layout.js";
import type { Manifest } from "../format/manifest.js";
import type { PathLog } from "../store/path-log.js";
import type { Store } from "../store/store.js";
import type { Identity } from "./identity.js";
import type { OpenItems } from "./open-items.js";
import type { SyncEvent } from "./report.js";
import type { Watches } from "./watches.js";

/** What the steps of one attempt share. */
export interface Run {
  store: Store;
  forge: Forge;
  layout: Layout;
  approvalWords: readonly string[];
  /** The weekly pass takes no item on the pulse's word. */
  full: boolean;
  connection: Connection;
  /** Changed in place, and written by `saveManifest`. */
  manifest: Manifest;
  saveManifest(): Promise<void>;
  /** Writes the manifest as complete. */
  complete(): Promise<void>;
  signal: AbortSignal;
  emit(event: SyncEvent): void;
  /** Says each thing once. */
  warn(message: string): void;
  identity: Identity;
  open: OpenItems;
  watches: Watches;
  /** The bundles fetched since the current reconciliation began. */
  reconciled: PathLog;
  disabled: readonly Kind[];
  /** The bundles whose content changed. */
  changed: Set<string>;
  /** The items that the forge turned out not to have any more, by bundle. */
  retired: Set<string>;
  /** The bundles that this attempt has fetched, or found gone. */
  settled: Set<string>;
  /** Something besides bundles was stored. */
  storedMore: boolean;
  /** Why each item failed that did, by bundle. */
  failures: Map<string, string>;
}

export function isoTime(epochMs: number): string {
  return new Date(epochMs).toISOString().replace(".000Z", "Z");
}
