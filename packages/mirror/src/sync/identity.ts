import {
  bundleFile,
  codeOf,
  field,
  isSameStamp,
  listBundles,
  MirrorError,
  readIntactJson,
  readMeta,
  textField,
  type Manifest,
} from "@x/format";
import type { Connection, Forge, Listed, Project } from "../forge.js";
import { readOpenList } from "./open-items.js";
import type { ManifestWriter } from "./outcome.js";

const SAMPLES = 3;

export function otherProject(message: string, cause?: unknown): MirrorError {
  return new MirrorError("ERR_OTHER_PROJECT", message, {
    cause,
    hint: "Give each project a directory of its own. The items in this one were not touched.",
  });
}

/** Whether a project is the mirror's, or undefined if nothing in the mirror can tell. */
export async function isSameProject(
  dir: string,
  manifest: Manifest,
  forge: Forge,
  connection: Connection,
  project: Project,
): Promise<boolean | undefined> {
  if (manifest.project)
    return isSameStamp(manifest.project, { id: project.id, created_at: project.createdAt });
  const { layout } = forge.normaliser;
  const open = layout.kinds.flatMap((kind) => readOpenList(dir, forge, kind) ?? []);
  for (const item of open.slice(0, SAMPLES)) {
    const found = await connection.locate(item);
    if (typeof found === "object") return found.id === item.id;
  }
  // A mirror may hold closed items alone. A review's own file can have another id than its row, so the time decides.
  const bundles = listBundles(dir, layout).slice(0, open.length > 0 ? 0 : SAMPLES);
  const stored = bundles.map((key) => ({
    key,
    main: readIntactJson(bundleFile(dir, key, key.kind.files[0])),
  }));
  for (const { key, main } of stored.filter((bundle) => field(bundle.main, "id") !== undefined)) {
    const found = await connection.locate(key);
    if (typeof found !== "object") continue;
    return (
      found.id === field(main, "id") ||
      (key.kind.isReview && found.row.created_at === field(main, "created_at"))
    );
  }
  const times = [
    ...open.map(({ updatedAt }) => updatedAt),
    ...stored.map(({ main }) => textField(main, "updated_at")),
  ];
  const createdLater = times.some((time) => Date.parse(time ?? "") < Date.parse(project.createdAt));
  return createdLater ? false : undefined;
}

/** Keeps another project that took the name out of the mirror, spending a request only if no row can tell. */
export class Identity {
  readonly #dir: string;
  readonly #manifest: ManifestWriter;
  readonly #forge: Forge;
  readonly #connection: Connection;
  #verified: Promise<unknown> | undefined;
  #asking: Promise<Project> | undefined;
  #asksNext: Promise<Project> | undefined;

  constructor(dir: string, manifest: ManifestWriter, forge: Forge, connection: Connection) {
    this.#dir = dir;
    this.#manifest = manifest;
    this.#forge = forge;
    this.#connection = connection;
  }

  /** Call it before rows are used. An item that has the id it had before proves the project. */
  async verifyByRows(items: readonly Listed[]): Promise<void> {
    if (!this.#verified && this.#manifest.before.project) {
      const isKnownItem = items.some((item) => readMeta(this.#dir, item)?.id === item.id);
      if (isKnownItem) this.#verified = Promise.resolve();
    }
    if (items.length > 0) await this.verify();
  }

  /** Call it before anything else is fetched for the mirror. */
  verify(project?: Project): Promise<unknown> {
    return (this.#verified ??= this.#compare(project).catch((error: unknown) => {
      if (codeOf(error) !== "ERR_OTHER_PROJECT") this.#verified = undefined;
      throw error;
    }));
  }

  /** Asks anew, for when something suggests that the project has been replaced or locked meanwhile. */
  verifyAgain(): Promise<Project> {
    // An answer that is under way may be from before the caller's doubt. All who come meanwhile share the next one.
    if (this.#asking) return (this.#asksNext ??= this.#asking.then(() => this.verifyAgain()));
    return (this.#asking = this.#compare().finally(() => (this.#asking = this.#asksNext = undefined)));
  }

  async #compare(given?: Project): Promise<Project> {
    const project = given ?? (await this.#connection.project());
    if (
      (await isSameProject(this.#dir, this.#manifest.current, this.#forge, this.#connection, project)) ===
      false
    ) {
      throw otherProject(
        `${this.#forge.identity} is now another project than the one mirrored in ${this.#dir}.`,
      );
    }
    this.#manifest.note({ project });
    return project;
  }
}
