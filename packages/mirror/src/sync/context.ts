import type { Connection, Forge } from "../forge.js";
import type { Store } from "../store/store.js";
import type { DueWork } from "./due-work.js";
import type { Identity } from "./identity.js";
import type { OpenItems } from "./open-items.js";
import type { ManifestWriter } from "./outcome.js";
import type { SyncEvent } from "./report.js";

/** The forge and the mirror, as one attempt reaches them. Steps change nothing here: they call its members. */
export interface Context {
  readonly forge: Forge;
  readonly connection: Connection;
  readonly identity: Identity;
  readonly store: Store;
  readonly open: OpenItems;
  readonly manifest: ManifestWriter;
  readonly due: DueWork;
  readonly signal: AbortSignal;
  readonly emit: (event: SyncEvent) => void;
}
