import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import { forProvider, readManifest, type Kind, type Manifest, type Normaliser } from "@x/format";
import type { Conventions } from "../conventions.js";
import { BriefingError } from "../errors.js";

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
  /** Set by `withRememberedMe` if no setting names the user, so that they may change `me` themselves. */
  isMeRemembered?: true;
  /** Only those that were configured. */
  conventions: Conventions;
  /** Where a followed mirror keeps its caches between calls. */
  memory?: Map<string, unknown>;
  /** Set by `forAssistant`. It brings the Markdown parser along, so that other readers need not load it. */
  assistant?: { visibleProse: (markdown: string) => string };
}

/** Logins are the same in any letter case, with or without their "@". */
export function loginKey(login: string): string {
  return login.replace(/^@/, "").toLowerCase();
}

/** Those whose words count as a maintainer's, besides those whom the forge marks as such. */
export function namedMaintainers({ me, maintainers }: Mirror): string[] {
  return [...me, ...maintainers];
}

/** Reads a mirror's manifest and picks its forge's normaliser. */
export function openMirror(
  dir: string,
  normalisers: readonly Normaliser[],
  options: People & Conventions = {},
): Mirror {
  const { me = [], maintainers = [], approvalWords, objectionWords } = options;
  const { waitingLabels, parkedLabels, mergingLabels, bots } = options;
  const manifest = readManifest(resolve(dir));
  return {
    dir: realpathSync(dir),
    manifest,
    normaliser: forProvider(normalisers, manifest),
    me: me.map(loginKey),
    maintainers: maintainers.map(loginKey),
    conventions: { approvalWords, objectionWords, waitingLabels, parkedLabels, mergingLabels, bots },
  };
}

/**
 * For a program that keeps running. Each call of the result gives the mirror as it is now, and its caches stay
 * in memory until a sync changes it.
 */
export function followMirror(mirror: Mirror, memory = new Map<string, unknown>()): () => Mirror {
  return () => {
    const manifest = readManifest(mirror.dir);
    return { ...mirror, manifest, normaliser: forProvider([mirror.normaliser], manifest), memory };
  };
}

export function kindOf({ normaliser }: Mirror, name: string): Kind | undefined {
  return normaliser.layout.kinds.find((kind) => kind.name === name);
}

/** Whether the mirror's index lists the open items of this kind. It leaves discussions out. */
export function isIndexed(mirror: Mirror, kind: string): boolean {
  return kindOf(mirror, kind)?.openList !== undefined;
}

/** An item's number as its forge writes it: "#12" or "!12". */
export function referenceOf(mirror: Mirror, item: { kind: string; number: number }): string {
  return `${kindOf(mirror, item.kind)?.isReview ? mirror.normaliser.reviewSigil : "#"}${item.number}`;
}

/** The logins, in lower case, that a login or "@me" stands for. */
export function loginsOf(mirror: Mirror, login: string): readonly string[] {
  const logins = login === "@me" ? mirror.me : [loginKey(login)];
  if (logins.length > 0) return logins;
  throw new BriefingError(
    "ERR_BAD_ARGUMENT",
    `It is not known who you are in ${mirror.manifest.identity}.`,
    'Give your login with --me, or set "me" in the configuration file.',
  );
}
