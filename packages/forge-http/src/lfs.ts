// What a server answers to a batch request of Git LFS, whether for downloads or for uploads.
export const LFS_TYPE = "application/vnd.git-lfs+json";

interface LfsAction {
  href?: unknown;
  header?: Record<string, unknown>;
}

export interface LfsAnswer {
  oid?: unknown;
  error?: { code?: unknown };
  actions?: Partial<Record<"download" | "upload" | "verify", LfsAction>>;
}

export function answersIn(batch: unknown): (LfsAnswer | null)[] {
  const rows = (batch as { objects?: unknown } | null | undefined)?.objects;
  return Array.isArray(rows) ? (rows as (LfsAnswer | null)[]) : [];
}

/** Only the headers that the server names go to the address that it names. Our own login does not. */
export function headersFor({ header }: LfsAction): Record<string, string> {
  return Object.fromEntries(
    Object.entries(header ?? {}).map(([name, value]) => [name.toLowerCase(), String(value)]),
  );
}
