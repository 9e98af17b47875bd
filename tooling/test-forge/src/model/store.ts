import { MINUTE } from "../clock.js";
import type { Hosted } from "../git/hosting.js";
import type { Forge, ProjectOptions } from "./forge.js";
import type { Content, Item, ItemRef, Kind } from "./item.js";
import { people } from "./people.js";

export type Feature = "issues" | "reviews" | "ci";

/** The sorts of change that the forges treat differently. `record` is any change to the item's own fields. */
export type Change =
  | "record"
  | "note"
  | "note-deleted"
  | "review-comment-edited"
  | "push"
  | "cross-reference"
  | "threads-resolved"
  | "unnoticed";

export interface Rules {
  /** Whether a change moves `updated_at`. `throttled`: only if that is over a minute old. */
  moves: Record<Change, "always" | "throttled" | "never">;
  resolutionMs: number;
  /** Whether issues and reviews draw on one sequence of numbers. */
  sharedNumbers: boolean;
  reviewDir: string;
  /** Whether giving a review takes the reviewer off the list of those asked. */
  reviewAnswersRequest: boolean;
}

const REMEMBERED = 256;

/** A project's items and settings, and the way time passes for them. */
export abstract class ProjectStore {
  abstract readonly rules: Rules;
  /** A login that looks like a bot's on this forge. */
  abstract readonly bot: string;
  readonly forge: Forge<ProjectStore>;
  abstract readonly repositories: Hosted["repositories"];
  abstract readonly code: Hosted["code"];
  abstract readonly wiki: Hosted["wiki"];
  readonly id: number;
  path: string;
  readonly formerPaths: string[] = [];
  readonly options: ProjectOptions;
  readonly members: Set<string>;
  readonly disabled = new Set<Feature>();
  /** Every item that ever was, oldest first. */
  readonly all: Item[] = [];
  /** The review that each pipeline id belongs to. */
  readonly pipelineOwners = new Map<number, Item>();
  activeAt: number;
  protected accessRevoked = false;
  readonly #byNumber = { issue: new Map<number, Item>(), review: new Map<number, Item>() };
  readonly #recentContent = new Map<Item, Content>();
  readonly #views = new Map<string, unknown>();
  #backdatedTo: number | undefined;
  #silent = false;
  #reservedNumbers = 0;

  constructor(forge: Forge<ProjectStore>, path: string, options: ProjectOptions) {
    this.forge = forge;
    this.id = forge.nextId();
    this.path = path;
    this.options = options;
    this.members = new Set(options.members ?? [people.maintainer, people.reviewer]);
    this.activeAt = forge.clock.now();
  }

  get namespace(): string {
    return this.path.slice(0, this.path.lastIndexOf("/"));
  }

  get name(): string {
    return this.path.slice(this.path.lastIndexOf("/") + 1);
  }

  now(): number {
    const now = this.#backdatedTo ?? this.forge.clock.now();
    return now - (now % this.rules.resolutionMs);
  }

  /** Makes the changes as if it were that time. */
  at<T>(time: number, changes: () => T): T {
    const before = this.#backdatedTo;
    this.#backdatedTo = time;
    try {
      return changes();
    } finally {
      this.#backdatedTo = before;
    }
  }

  /** Makes the changes without moving any `updated_at`, as the forges sometimes do. */
  silently<T>(changes: () => T): T {
    const before = this.#silent;
    this.#silent = true;
    try {
      return changes();
    } finally {
      this.#silent = before;
    }
  }

  readableBy(login: string | undefined): boolean {
    if (this.accessRevoked) return false;
    return !this.options.private || (login !== undefined && this.members.has(login));
  }

  isListed(item: Item): boolean {
    return !item.gone && !this.disabled.has(item.kind === "issue" ? "issues" : "reviews");
  }

  /** Finds gone items too. */
  find(kind: Kind, number: number): Item | undefined {
    return this.#byNumber[kind].get(number);
  }

  get({ kind, number }: ItemRef): Item {
    const item = this.find(kind, number);
    if (!item || item.gone) throw new Error(`${this.path} has no ${kind} ${number}.`);
    return item;
  }

  add(fields: Omit<Item, "number" | "activeAt">): Item {
    const taken = this.rules.sharedNumbers
      ? this.all.length + this.#reservedNumbers
      : this.#byNumber[fields.kind].size;
    const item = { number: taken + 1, activeAt: fields.updatedAt, ...fields };
    this.all.push(item);
    this.#byNumber[item.kind].set(item.number, item);
    this.forgetViews();
    return item;
  }

  /** Gives a function that puts the items back as they are now, as restoring a dump does. Later numbers and ids are then free again. */
  dump(): () => void {
    const restoreIds = this.forge.dumpIds();
    const copyOf = (item: Item): Item => {
      const { entries, commits, pipelines, ...rest } = this.read(item);
      const copies = { entries: entries.map((entry) => ({ ...entry })), commits: [...commits] };
      return {
        gone: false,
        ...item,
        content: { closed: undefined, ...rest, ...copies, pipelines: structuredClone(pipelines) },
      };
    };
    const saved = this.all.map(copyOf);
    return () => {
      restoreIds();
      for (const { kind, number } of this.all.splice(saved.length)) this.#byNumber[kind].delete(number);
      this.all.forEach((item, at) => Object.assign(item, copyOf(saved[at] as Item)));
      this.forgetViews();
    };
  }

  /** A number from the shared sequence, for something that is neither issue nor review. */
  reserveNumber(): number {
    return this.all.length + ++this.#reservedNumbers;
  }

  read(item: Item): Content {
    if (typeof item.content !== "function") return item.content;
    let content = this.#recentContent.get(item);
    if (!content) {
      if (this.#recentContent.size >= REMEMBERED) this.#recentContent.clear();
      this.#recentContent.set(item, (content = item.content()));
    }
    return content;
  }

  /** Keeps a filtered or sorted list until the next change, so that paging through it is cheap. */
  view<T>(key: string, compute: () => T): T {
    if (!this.#views.has(key)) {
      if (this.#views.size >= REMEMBERED) this.forgetViews();
      this.#views.set(key, compute());
    }
    return this.#views.get(key) as T;
  }

  protected forgetViews(): void {
    if (this.#views.size > 0) this.#views.clear();
  }

  protected change<T>(ref: ItemRef, change: Change, apply: (content: Content, item: Item) => T): T {
    const item = this.get(ref);
    const content = (item.content = this.read(item));
    const result = apply(content, item);
    const now = this.now();
    const rule = this.#silent ? "never" : this.rules.moves[change];
    if (rule === "always" || (rule === "throttled" && now - item.updatedAt > MINUTE)) item.updatedAt = now;
    item.activeAt = Math.max(item.activeAt, now);
    this.activeAt = Math.max(this.activeAt, now);
    this.forgetViews();
    return result;
  }
}
