import { existsSync } from "node:fs";
import { join } from "node:path";
import {
  AUTHENTICATED_MARK,
  forProvider,
  readManifest,
  type ForgeProvider,
  type Layout,
  type Manifest,
} from "@x/mirror/read";

/** What publishing needs to know about a mirror. */
export interface Mirror {
  dir: string;
  manifest: Manifest;
  forge: ForgeProvider;
  layout: Layout;
  /** Why what it now holds may be private. Undefined if it is known to be public. */
  whyMaybePrivate: string | undefined;
}

export function describeMirror(dir: string, forges: readonly ForgeProvider[]): Mirror {
  const manifest = readManifest(dir);
  const { forge } = forProvider(
    forges.map((each) => ({ provider: each.name, forge: each })),
    manifest,
  );
  let whyMaybePrivate;
  if (manifest.authenticated || existsSync(join(dir, AUTHENTICATED_MARK))) {
    whyMaybePrivate =
      "it has been fetched with a login, which also sees confidential issues and private cross-references";
  } else if (!forge.isPublic(manifest)) {
    whyMaybePrivate = "it has been fetched from a server that may be open only to its own network";
  }
  return { dir, manifest, forge, layout: forge.normaliser.layout, whyMaybePrivate };
}
