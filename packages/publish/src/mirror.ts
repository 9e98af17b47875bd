import {
  forProvider,
  readExposure,
  readManifest,
  type Exposure,
  type Layout,
  type Manifest,
} from "@x/format";
import type { ForgeProvider } from "@x/mirror/read";

/** What publishing needs to know about a mirror. */
export interface Mirror {
  dir: string;
  manifest: Manifest;
  forge: ForgeProvider;
  layout: Layout;
  exposure: Exposure;
  /** Why what it now holds may be private. Undefined if it is known to be public. */
  whyMaybePrivate: string | undefined;
}

export function describeMirror(dir: string, forges: readonly ForgeProvider[]): Mirror {
  const manifest = readManifest(dir);
  const { forge } = forProvider(
    forges.map((each) => ({ provider: each.name, forge: each })),
    manifest,
  );
  const { layout } = forge.normaliser;
  const exposure = readExposure(dir, manifest, layout, forge.isPublic(manifest));
  let whyMaybePrivate;
  if (exposure.usedLogin) {
    whyMaybePrivate = "it has been fetched with a login, which can see more than a visitor";
  } else if (!forge.isPublic(manifest)) {
    whyMaybePrivate = "it has been fetched from a server that may be open only to its own network";
  }
  return { dir, manifest, forge, layout, exposure, whyMaybePrivate };
}
