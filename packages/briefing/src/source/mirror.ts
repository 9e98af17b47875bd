import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import { forProvider, readManifest, type Manifest, type Normaliser } from "@x/mirror/read";

/** Who is reading a mirror, and who looks after its project. */
export interface People {
  me?: readonly string[];
  maintainers?: readonly string[];
}

export interface Mirror extends Required<People> {
  /** Absolute, without symbolic links. */
  dir: string;
  manifest: Manifest;
  normaliser: Normaliser;
}

/** Logins are the same in any letter case, with or without their "@". */
export function loginKey(login: string): string {
  return login.replace(/^@/, "").toLowerCase();
}

/** Reads a mirror's manifest and picks its forge's normaliser. */
export function openMirror(dir: string, normalisers: readonly Normaliser[], people: People = {}): Mirror {
  const manifest = readManifest(resolve(dir));
  return {
    dir: realpathSync(dir),
    manifest,
    normaliser: forProvider(normalisers, manifest),
    me: (people.me ?? []).map(loginKey),
    maintainers: (people.maintainers ?? []).map(loginKey),
  };
}

/** An item's number as its forge writes it: "#12" or "!12". */
export function referenceOf({ normaliser }: Mirror, item: { kind: string; number: number }): string {
  const isReview = normaliser.layout.kinds.some((kind) => kind.name === item.kind && kind.isReview);
  return `${isReview ? normaliser.reviewSigil : "#"}${item.number}`;
}
