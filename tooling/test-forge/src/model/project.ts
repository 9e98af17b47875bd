import { randomUUID } from "node:crypto";
import { randomChange, type RandomChange, type RandomChangeOptions } from "../content/random-change.js";
import { seedProject, type SeedOptions } from "../content/seed.js";
import { LABELS } from "../content/text.js";
import type { Json } from "../http/exchange.js";
import type { Rng } from "../random.js";
import { CodeChanges } from "./code.js";
import type { OpenedItem } from "./conversation.js";
import type { Item, ItemRef, Kind, State } from "./item.js";
import type { Milestone, Release, ReleaseFile } from "./planning.js";
import type { Feature } from "./store.js";

export interface ItemSummary extends OpenedItem {
  id: number;
  state: State;
  /** As the API writes it. */
  updatedAt: string;
}

/** What a test can do to a project, and ask of it, on either forge. */
export abstract class Project extends CodeChanges {
  abstract readonly webUrl: string;
  /** As a mirror's manifest has it. */
  abstract readonly identity: string;

  /** The project's list of labels. Items may carry others. */
  readonly labels: string[] = [...LABELS];
  readonly milestones: Milestone[] = [];
  description = "A sample project";
  topics: string[] = [];
  /** Newest first. */
  readonly releases: Release[] = [];

  abstract timestamp(ms: number): string;
  protected abstract bundle(item: Item): Json;
  protected abstract row(item: Item): Json;

  seed(options: SeedOptions): this {
    seedProject(this, options);
    return this;
  }

  randomChange(rng: Rng, options: RandomChangeOptions = {}): RandomChange {
    return randomChange(this, rng, options);
  }

  addMilestone(title: string, { closed = false } = {}): Milestone {
    const milestone = {
      id: this.forge.nextId(),
      number: this.milestones.length + 1,
      title,
      closed,
      at: this.now(),
    };
    this.milestones.push(milestone);
    return milestone;
  }

  addRelease(tag: string, { body = "What is new.", draft = false, prerelease = false } = {}): Release {
    const release = { id: this.forge.nextId(), tag, body, draft, prerelease, at: this.now(), files: [] };
    this.releases.unshift(release);
    return release;
  }

  /** With `link`, it is only a link to another site. GitHub has no such thing. */
  addReleaseFile(
    release: Release,
    name: string,
    content: string | Buffer,
    { link }: { link?: string } = {},
  ): ReleaseFile {
    const file: ReleaseFile = { id: this.forge.nextId(), uuid: randomUUID(), name, content, link };
    release.files.push(file);
    return file;
  }

  findReleaseFile(fits: (file: ReleaseFile, release: Release) => boolean): ReleaseFile | undefined {
    return this.releases.flatMap((release) => release.files.filter((file) => fits(file, release)))[0];
  }

  /** Everything that the API lists, oldest first. */
  items(kind?: Kind): ItemSummary[] {
    return this.all
      .filter((item) => this.isListed(item) && item.kind === (kind ?? item.kind))
      .map((item) => this.#summary(item));
  }

  openItems(kind?: Kind): ItemSummary[] {
    return this.items(kind).filter(({ state }) => state === "open");
  }

  item(ref: ItemRef): ItemSummary {
    return this.#summary(this.get(ref));
  }

  /** The bundle's files by name, without `sync-meta.json`, as one request for each would give them now. */
  expectedBundle(kind: Kind, number: number): Json {
    return asSent(this.bundle(this.get({ kind, number })));
  }

  /** The item as a list gives it. */
  expectedRow(kind: Kind, number: number): Json {
    return asSent(this.row(this.get({ kind, number })));
  }

  /** The old path goes on redirecting, until another project takes it. */
  rename(path: string): void {
    this.formerPaths.push(this.path);
    this.path = path;
  }

  /** Deletes the project. */
  remove(): void {
    const index = this.forge.projects.indexOf(this);
    if (index >= 0) this.forge.projects.splice(index, 1);
  }

  /** Deletes the project, and gives an empty one of the same name. */
  replace(): this {
    this.remove();
    const successor: unknown = this.forge.addProject(this.path, this.options);
    return successor as this;
  }

  /** Everyone gets 404. */
  revokeAccess(): void {
    this.accessRevoked = true;
  }

  restoreAccess(): void {
    this.accessRevoked = false;
  }

  disable(feature: Feature): void {
    this.disabled.add(feature);
    this.forgetViews();
  }

  enable(feature: Feature): void {
    this.disabled.delete(feature);
    this.forgetViews();
  }

  #summary(item: Item): ItemSummary {
    return {
      ...this.opened(item),
      id: item.id,
      state: item.state,
      updatedAt: this.timestamp(item.updatedAt),
    };
  }
}

function asSent(value: Json): Json {
  return JSON.parse(JSON.stringify(value)) as Json;
}
