// Forges leave fields out, or null, in ways that no schema promises. These read what is there.
import { MirrorError } from "./errors.js";
import { isRecord } from "./format/json.js";
import type { Kind } from "./format/layout.js";
import type { Listed, Project } from "./forge.js";

export function field(value: unknown, ...path: string[]): unknown {
  return path.reduce((inner, key) => (isRecord(inner) ? inner[key] : undefined), value);
}

export function textField(value: unknown, ...path: string[]): string | null {
  const found = field(value, ...path);
  return typeof found === "string" ? found : null;
}

/** The names in a list of strings, or of objects that hold theirs under `key`. */
export function names(list: unknown, key: string): string[] {
  return (Array.isArray(list) ? list : []).flatMap((entry: unknown) =>
    typeof entry === "string" ? entry : (textField(entry, key) ?? []),
  );
}

export function unlessEmpty<T extends object>(collection: T): T | undefined {
  return Object.keys(collection).length > 0 ? collection : undefined;
}

/** A short fingerprint of a JSON value. */
export function digest(value: unknown, replacer?: (key: string, value: unknown) => unknown): string {
  // Every command loads this file, and importing node:crypto would slow the start of those that need no digest.
  return process
    .getBuiltinModule("node:crypto")
    .createHash("sha256")
    .update(JSON.stringify(value ?? null, replacer))
    .digest("hex")
    .slice(0, 16);
}

function isId(value: unknown): value is number {
  return Number.isSafeInteger(value) && (value as number) > 0;
}

function isTime(value: unknown): value is string {
  return typeof value === "string" && !Number.isNaN(Date.parse(value));
}

function unexpected(what: string): MirrorError {
  return new MirrorError("ERR_BAD_RESPONSE", `The forge sent ${what}.`, {
    hint: "Check --api-url, and any proxy in front of the forge.",
  });
}

/** Checks what the loop relies on in a list row. The number becomes a path, so it must be nothing else. */
export function listedFrom(
  kind: Kind,
  row: unknown,
  numberKey: string,
  open: boolean,
  revise: (row: Record<string, unknown>) => string,
): Listed {
  const number = field(row, numberKey);
  if (!isRecord(row) || !isId(row.id) || !isId(number) || !isTime(row.updated_at)) {
    throw unexpected(`a list row without a proper id, ${numberKey} or updated_at`);
  }
  let revision: string | undefined;
  return {
    kind,
    number,
    id: row.id,
    updatedAt: row.updated_at,
    open,
    row,
    // Most rows of a stored list are never asked for it.
    get revision() {
      return (revision ??= revise(row));
    },
  };
}

export function projectFrom(data: unknown, isPublic: boolean): Project {
  if (isRecord(data) && isId(data.id) && isTime(data.created_at))
    return { id: data.id, createdAt: data.created_at, isPublic };
  throw unexpected("a project without a proper id or created_at");
}
