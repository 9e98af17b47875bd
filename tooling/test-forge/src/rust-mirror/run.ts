import { closeSync, existsSync, fsyncSync, mkdirSync, openSync, readFileSync, renameSync } from "node:fs";
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { DAY, MINUTE } from "../clock.js";
import type { Json } from "../http/exchange.js";
import type { Project } from "../model/project.js";

export const PAGE_SIZE = 100;

export class NotFound extends Error {}
export class OutOfQuota extends Error {}

export interface RustManifest {
  schema_version: 1;
  program_version: string;
  provider: string;
  identity: string;
  state: "complete" | "partial" | "failed";
  started_at: string;
  finished_at: string | null;
  last_complete_at: string | null;
  cursor: { used: string | null; next_safe: string | null };
  reconciliation_in_progress: boolean;
  last_reconciliation_at: string | null;
  pages_completed: number;
  requests_completed: number;
  rate_limit: { limit: number | null; remaining: number | null; reset_epoch: number | null } | null;
  counts: { open_issues: number; open_reviews: number; changed_issues: number; changed_reviews: number };
  unsupported_resources: string[];
  failure: string | null;
}

export type Fetcher = (endpoint: string, manifest: RustManifest) => Promise<unknown>;

function nanoseconds(ms: number): string {
  return new Date(ms).toISOString().replace("Z", "000001Z");
}

export function overlapped(time: string): string {
  return nanoseconds(Date.parse(time) - 5 * MINUTE);
}

export function wholeSeconds(time: string): string {
  return `${time.slice(0, 19)}Z`;
}

/** The Rust tool keeps a response in sorted maps, so its files have their keys in that order. */
export function parseSorted(text: string): unknown {
  return JSON.parse(text, (_, value: unknown) =>
    typeof value === "object" && value !== null && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value,
  );
}

/** One run of the Rust tool: its manifest, its requests and its way of writing files. */
export class Run {
  readonly project: Project;
  readonly manifest: RustManifest;
  readonly #dir: string;
  readonly #fetch: Fetcher;

  constructor(project: Project, dir: string, fetch: Fetcher) {
    this.project = project;
    this.#dir = dir;
    this.#fetch = fetch;
    this.#writeText("README-PRIVATE.txt", "PRIVATE FORGE CACHE\nWhat is here may be private.\n");
    this.#writeText(".forge-sync.lock", "");
    const previous = this.read("manifest.json") as RustManifest | undefined;
    const cursor = previous?.cursor.next_safe ?? null;
    const reconciled = previous?.last_reconciliation_at ?? null;
    this.manifest = {
      schema_version: 1,
      program_version: "0.1.0",
      provider: project.forge.provider,
      identity: project.identity,
      state: "partial",
      started_at: this.now(),
      finished_at: null,
      last_complete_at: previous?.last_complete_at ?? null,
      cursor: { used: cursor && overlapped(cursor), next_safe: cursor },
      reconciliation_in_progress:
        !reconciled || project.forge.clock.now() - Date.parse(reconciled) >= 7 * DAY,
      last_reconciliation_at: reconciled,
      pages_completed: 0,
      requests_completed: 0,
      rate_limit: null,
      counts: { open_issues: 0, open_reviews: 0, changed_issues: 0, changed_reviews: 0 },
      unsupported_resources: [],
      failure: null,
    };
    this.write("manifest.json", this.manifest);
  }

  now(): string {
    return nanoseconds(this.project.forge.clock.now());
  }

  async get(endpoint: string): Promise<Json> {
    if ((this.manifest.rate_limit?.remaining ?? Infinity) <= 2) throw new OutOfQuota("rate limit reached");
    this.manifest.requests_completed++;
    return (await this.#fetch(endpoint, this.manifest)) as Json;
  }

  async page(endpoint: string, page: number, key?: string): Promise<Json[]> {
    const body = await this.get(
      `${endpoint}${endpoint.includes("?") ? "&" : "?"}per_page=${PAGE_SIZE}&page=${page}`,
    );
    this.manifest.pages_completed++;
    return (key === undefined ? body : body[key]) as Json[];
  }

  /** It ignores `Link`, and stops at the first page that is not full. */
  async pages(endpoint: string, key?: string): Promise<Json[]> {
    const rows: Json[] = [];
    for (let page = 1; rows.length === (page - 1) * PAGE_SIZE; page++) {
      rows.push(...(await this.page(endpoint, page, key)));
    }
    return rows;
  }

  reconciled(): void {
    this.manifest.reconciliation_in_progress = false;
    this.manifest.last_reconciliation_at = this.now();
  }

  has(path: string): boolean {
    return existsSync(join(this.#dir, path));
  }

  read(path: string): unknown {
    return this.has(path) ? JSON.parse(readFileSync(join(this.#dir, path), "utf8")) : undefined;
  }

  write(path: string, value: unknown): void {
    this.#writeText(path, `${JSON.stringify(value, null, 2)}\n`);
  }

  #writeText(path: string, text: string): void {
    const target = join(this.#dir, path);
    mkdirSync(dirname(target), { recursive: true, mode: 0o700 });
    writeFileSync(`${target}.tmp`, text, { mode: 0o600, flush: true });
    renameSync(`${target}.tmp`, target);
    const directory = openSync(dirname(target), "r");
    fsyncSync(directory);
    closeSync(directory);
  }
}
