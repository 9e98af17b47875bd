// Checks what the loop relies on in a forge's description of an item or of the project.
import { isRecord, MirrorError, field, names, textField, type Kind } from "@x/format";
import type { About, Listed, Project } from "./forge.js";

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

function aboutOf(data: Record<string, unknown>): About {
  return {
    description: textField(data, "description") ?? "",
    website: textField(data, "homepage") || textField(data, "website") || null,
    topics: names(data.topics, "name"),
    default_branch: textField(data, "default_branch"),
  };
}

export function projectFrom(data: unknown, isPublic: boolean): Project {
  const name = textField(data, "full_name") ?? textField(data, "path_with_namespace") ?? undefined;
  if (isRecord(data) && isId(data.id) && isTime(data.created_at))
    return { id: data.id, createdAt: data.created_at, name, isPublic, about: aboutOf(data) };
  throw unexpected("a project without a proper id or created_at");
}
