// A mirror, as far as it may leave the machine. Nothing else in this package reads its JSON.
import { existsSync, lstatSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import {
  assumedClearance,
  audienceOf,
  bundlePath,
  bundleReader,
  countLeftOut,
  forProvider,
  isRecord,
  isSpamOrAbuse,
  listBundles,
  loose,
  placesIn,
  readExposure,
  readIntactJson,
  readManifest,
  readMeta,
  readRestrictions,
  readRule,
  reviewClearance,
  screenedReader,
  screenFile,
  screenItem,
  splitIdentity,
  sumLeftOut,
  unlessDamaged,
  withRestrictions,
  type Item,
  type ItemKey,
  type Kind,
  type LeftOut,
  type Manifest,
  type Normaliser,
  type Revisions,
  type Rule,
} from "@x/format";
import { RestoreError } from "./errors.js";

export interface PrivacyOptions {
  /** The target is private, and should also get confidential items, internal notes and draft releases. */
  everything?: boolean | undefined;
  /** Restore a project that was public and has turned private. */
  nowPrivate?: boolean | undefined;
}

export interface SourceItem extends Item {
  key: ItemKey;
  /** Only members saw it, even if the project was public. */
  restricted?: true;
  revisions: Revisions | undefined;
  /** Whether the mirror has all of its texts. */
  isWhole: boolean;
}

export class Source {
  readonly dir: string;
  readonly manifest: Manifest;
  readonly normaliser: Normaliser;
  /** Of every stored bundle, also those that may not leave. */
  readonly keys: ItemKey[];
  readonly #rule: Rule;
  readonly everything: boolean;
  /** The forge has called the project private. */
  readonly isPrivate: boolean;
  /** By what was read, which may be read again. */
  readonly #leftOut = new Map<string, LeftOut>();
  readonly #names: string[];
  /** The hosts that items' own addresses name. */
  readonly #hosts = new Set<string>();
  readonly #files = new Map<string, unknown>();
  /** An open item's row can be newer than its bundle, and be the first to say that it is confidential. */
  readonly #restrictedRows: Set<string>;

  constructor(
    dir: string,
    normalisers: readonly Normaliser[],
    { everything = false, nowPrivate = false }: PrivacyOptions,
  ) {
    this.manifest = readManifest(dir);
    this.dir = realpathSync(dir);
    this.normaliser = forProvider(normalisers, this.manifest);
    const { layout } = this.normaliser;
    const exposure = readExposure(this.dir, this.manifest, layout);
    const clearance = reviewClearance(assumedClearance(exposure), exposure, nowPrivate);
    if (clearance?.stopped && !everything) {
      const hint = "If everyone who will get it may see private data, add --allow-private --now-private.";
      throw new RestoreError(
        "ERR_NOT_PUBLIC",
        `${this.manifest.identity} was public, but has turned private.`,
        hint,
      );
    }
    // What the forge deleted is never put back.
    this.#rule = {
      ...readRule(this.dir, this.manifest, layout, audienceOf(exposure, clearance, everything)),
      givesDeleted: false,
    };
    this.everything = everything;
    this.isPrivate = exposure.visibility === "private";
    const { identity, other_names: otherNames = [] } = this.manifest;
    this.#names = [splitIdentity(identity).name, ...otherNames].map((name) => name.toLowerCase());
    this.keys = listBundles(this.dir, layout).sort((a, b) => a.number - b.number);
    this.#restrictedRows = new Set(layout.kinds.flatMap((kind) => this.#restrictedIn(kind)));
  }

  /** What has been kept back of all that was read so far. Deleted items are not counted, since no option gives them. */
  get leftOut(): LeftOut {
    return sumLeftOut(this.#leftOut.values());
  }

  /** Whether a project's full name is, or was, that of the source. `host` is given for an address. */
  isOwn(name: string, host?: string): boolean {
    if (host === undefined) return this.#names.includes(name.toLowerCase());
    // A server may be installed below a path, which an address then has before the name.
    const path = `/${name.toLowerCase()}`;
    return this.#hosts.has(host.toLowerCase()) && this.#names.some((own) => path.endsWith(`/${own}`));
  }

  /** A saved attachment, release file or LFS file. Undefined if it is not there. */
  savedFile(file: string): { path: string; bytes: number } | undefined {
    const path = join(this.dir, file);
    // A mirror that was cloned from a stranger could hold links to any file of this machine.
    const [directory, stats] = [dirname(path), path].map((each) =>
      lstatSync(each, { throwIfNoEntry: false }),
    );
    return directory?.isDirectory() && stats?.isFile() ? { path, bytes: stats.size } : undefined;
  }

  /** A top-level file. Undefined if it is missing or damaged. */
  file(name: string): unknown {
    if (this.#files.has(name)) return this.#files.get(name);
    const screened = screenFile(this.#rule, name, readIntactJson(join(this.dir, name)));
    this.#leftOut.set(name, countLeftOut(screened));
    this.#files.set(name, screened.value);
    return screened.value;
  }

  /** The path of `code.git` or `wiki.git`, if it is mirrored and may leave. */
  repository(name: string): string | undefined {
    if (!existsSync(join(this.dir, name))) return undefined;
    if (!this.#rule.withheldRepositories.includes(name)) return join(this.dir, name);
    this.#leftOut.set(name, { [`members-only ${name.replace(".git", "")} folder`]: 1 });
    return undefined;
  }

  item(key: ItemKey): SourceItem | "withheld" | "unreadable" {
    const { dir, manifest, normaliser } = this;
    const [stored, meta] = [bundleReader(dir, key), unlessDamaged(() => readMeta(dir, key))];
    const screened = screenItem(this.#rule, key.kind, stored, meta?.gone);
    // No target shows raw fields or copies of other items' texts, so only whole texts are counted.
    this.#leftOut.set(
      bundlePath(key),
      countLeftOut({
        leftOut: screened.leftOut.filter(({ privacy, keep }) => privacy === "restricted" && !keep),
      }),
    );
    if (screened.withheld || this.#restrictedRows.has(bundlePath(key))) return "withheld";
    const read = screenedReader(screened, stored);
    const raw = read(key.kind.files[0]);
    if (!isRecord(raw)) return "unreadable";

    const plain = normaliser.item(key.kind, raw, read);
    if (plain.url) this.#hosts.add(URL.parse(plain.url)?.host ?? "");
    const item = this.everything
      ? withRestrictions(
          readRestrictions(dir, manifest, normaliser.layout),
          normaliser,
          { kind: key.kind, raw, read },
          plain,
        )
      : plain;
    const entries = item.entries.filter((entry) => this.everything || !isSpamOrAbuse(entry));
    if (entries.length < item.entries.length)
      this.#leftOut.set(`${bundlePath(key)} hidden`, {
        "hidden comment": item.entries.length - entries.length,
      });
    const hasGap =
      entries.some(({ type, file }) => type !== "commit" && meta?.incomplete?.[file] !== undefined) ||
      key.kind.parts.some(({ file, required }) => required && meta?.incomplete?.[file] !== undefined);
    return {
      ...item,
      entries,
      key,
      revisions: key.kind.isReview ? normaliser.revisions?.(raw, read) : undefined,
      isWhole: item.conversation_known && !hasGap,
    };
  }

  #restrictedIn(kind: Kind): string[] {
    const [main] = kind.files;
    if (kind.openList === undefined || placesIn(this.#rule, main).every(({ keep }) => keep)) return [];
    const rows = loose.records(readIntactJson(join(this.dir, kind.openList)));
    const restricted = rows.filter((row) => screenFile(this.#rule, main, row).value === undefined);
    return restricted.map((row) => bundlePath({ kind, number: Number(row[this.normaliser.numberField]) }));
  }
}
