import { readFileSync } from "node:fs";
import { join } from "node:path";
import { scratch } from "@x/test-kit";
import { checkMirror, defineKind, listedFrom, MirrorError, settleParts, syncMirror } from "../src/index.js";

const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
const ROWS_PER_PAGE = 5;

export const ticket = defineKind({
  name: "ticket",
  noun: "ticket",
  isReview: false,
  directory: "tickets",
  openList: "open-tickets.json",
  parts: [
    { file: "ticket.json", required: true },
    { file: "notes.json", required: true },
    { file: "links.json", required: false },
  ],
});

export function describeRow(kind, row) {
  return listedFrom(kind, row, "number", row.open, () => row.revision ?? "1:");
}

function normalise(_kind, raw, read) {
  const notes = read("notes.json") ?? [];
  return {
    ...{ title: raw.title ?? "", body: "", author: null, created_at: null, updated_at: null, proposal: null },
    entries: notes.map(({ id, body }) => ({
      type: "comment",
      id: `note-${id}`,
      body,
      author: null,
      at: null,
    })),
  };
}

export function httpError(status) {
  return Object.assign(new Error(`HTTP ${status}`), { status });
}

/** A forge of plain objects, with one kind of item. `requests` names what each sync asked for. */
export class MemoryForge {
  dir = join(scratch(), "mirror");
  now = Date.parse("2026-03-02T09:00:00Z");
  project = { id: 1, createdAt: "2020-01-01T00:00:00Z", isPublic: true };
  kind = ticket;
  tickets = new Map();
  labels = ["bug"];
  requests = [];
  warnings = [];
  /** Pairs of a pattern and the error that matching requests get. */
  faults = new Map();
  quota = Infinity;
  authenticated = false;
  /** Members that replace or add to the connection's. */
  extras = {};
  #nextId = 100;

  constructor(count = 0) {
    for (let made = 0; made < count; made++) this.add();
  }

  add(fields = {}) {
    const number = this.tickets.size + 1;
    this.tickets.set(number, { row: { id: this.#nextId++, number, open: true }, notes: [], links: [] });
    this.edit(number, { title: `Ticket ${number}`, ...fields });
    return number;
  }

  edit(number, fields = {}) {
    this.now += 1000;
    Object.assign(this.tickets.get(number).row, { updated_at: new Date(this.now).toISOString() }, fields);
  }

  async ask(name, answer) {
    if (this.requests.length >= this.quota)
      throw Object.assign(new Error("No quota"), { code: "ERR_RATE_LIMITED", retryInMs: HOUR });
    this.requests.push(name);
    for (const [pattern, error] of this.faults) if (pattern.test(name)) throw error;
    return structuredClone(answer);
  }

  listing(name, matches) {
    const read = async (cursor = "0") => {
      const all = [...this.tickets.values()].map(({ row }) => row).filter(matches);
      const end = Number(cursor) + ROWS_PER_PAGE;
      const rows = await this.ask(`${name} ${cursor}`, all.slice(Number(cursor), end));
      const items = rows.map((row) => describeRow(this.kind, row));
      return { items, next: end < all.length ? String(end) : undefined };
    };
    return { name, read };
  }

  connect() {
    return {
      start: async () => ({
        unsupported: [],
        weekly: { "labels.json": () => this.ask("labels", this.labels) },
      }),
      project: () => this.ask("project", this.project),
      list: (scope) => {
        if (scope === "backfill") return [];
        if (scope === "open") return [this.listing("open", ({ open }) => open)];
        return [this.listing("changed", (row) => Date.parse(row.updated_at) >= Date.parse(scope.since))];
      },
      fetch: async ({ number }) => {
        const found = this.tickets.get(number);
        if (!found) throw new MirrorError("ERR_ITEM_MISSING", "Not found");
        const content = (file) => (file === "ticket.json" ? found.row : (found[file.slice(0, -5)] ?? []));
        const asked = this.kind.parts.map(({ file }) => [file, this.ask(`${number}/${file}`, content(file))]);
        return { files: await settleParts(Object.fromEntries(asked)), since: this.now };
      },
      recheck: async () => undefined,
      locate: async ({ number }) => {
        const row = await this.ask(`locate ${number}`, this.tickets.get(number)?.row);
        return row ? describeRow(this.kind, row) : "deleted";
      },
      usage: () => ({ now: this.now, requests: this.requests.length, quota: undefined }),
      ...this.extras,
    };
  }

  get layout() {
    const files = { projectFiles: [], personalFiles: [], weeklyFiles: ["labels.json"] };
    return { provider: "memory", kinds: [this.kind], ...files };
  }

  get normaliser() {
    return { provider: "memory", layout: this.layout, item: normalise };
  }

  sync({ afterMs = 10 * MINUTE, ...options } = {}) {
    this.now += afterMs;
    this.requests = [];
    this.warnings = [];
    const forge = {
      normaliser: this.normaliser,
      ...{ identity: "acme/widgets", apiUrl: "https://forge.example", apiUrlAssumed: false },
      ...{ authenticated: this.authenticated, concurrency: 1, settleMs: 0 },
      connect: () => this.connect(),
      describe: describeRow,
      summarise: ({ row }) => ({ title: row.title, updated_at: row.updated_at }),
    };
    return syncMirror(this.dir, forge, {
      clock: { now: () => this.now, sleep: async (ms) => void (this.now += ms) },
      onEvent: (event) => event.type === "warning" && this.warnings.push(event.message),
      ...options,
    });
  }

  /** The numbers of the tickets that the latest sync fetched, in order. */
  get fetched() {
    return this.requests.flatMap((name) => (name.endsWith("/ticket.json") ? parseInt(name) : []));
  }

  read(path) {
    return JSON.parse(readFileSync(join(this.dir, path), "utf8"));
  }

  get manifest() {
    return this.read("manifest.json");
  }

  status() {
    return checkMirror(this.dir, [this.layout], { deep: true });
  }
}
