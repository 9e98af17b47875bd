import type { Clock } from "@x/backoff";

export type RestoreEvent =
  | {
      type: "progress";
      phase: "items" | "comments" | "releases" | "files" | "checking";
      done: number;
      total: number;
      name: string;
    }
  /** Something takes long, such as a push or a pause that the forge's limits demand. */
  | { type: "note"; message: string }
  /** The forge refused something, and the restore goes on without it. */
  | { type: "refused"; message: string };

export interface Reporting {
  onEvent?: ((event: RestoreEvent) => void) | undefined;
  signal?: AbortSignal | undefined;
  clock?: Clock | undefined;
}

/** Such as "40 seconds", "12 minutes" or "3.5 hours". */
export function describeDuration(ms: number): string {
  if (ms < 120_000) return `${Math.max(2, Math.ceil(ms / 1000))} seconds`;
  if (ms < 7_200_000) return `${Math.ceil(ms / 60_000)} minutes`;
  return `${Math.ceil(ms / 360_000) / 10} hours`;
}
