// Steps note what happened, and `deriveManifest` alone decides what the manifest says of it.
import { blankManifest, MANIFEST_FILE, unlessEmpty, type ItemKey, type Manifest } from "@x/format";
import type { Forge, Project, Usage } from "../forge.js";
import type { Store } from "../store/store.js";
import { isoTime, WEEK_MS } from "../time.js";
import { otherNames } from "./other-names.js";
import { resourceOf, stillOff, turnedOffIn } from "./turned-off.js";

/** What one attempt has achieved so far. Times are epoch milliseconds on the server's clock, unless said. */
interface AttemptOutcome {
  programVersion: string;
  /** On the local clock. */
  startedAt: number;
  /** Whether anything in the mirror was ever fetched with a login. */
  authenticated: boolean;
  project?: Project;
  unsupported?: string[];
  /** Whether the update listed all open items. */
  listedOpen?: boolean;
  pages?: number;
  /** Where the query for changes began. */
  since?: string;
  /** Whether a listing of the open items has pages left. */
  listingUnfinished?: boolean;
  /** The top-level files and feeds that were tried, with the reason for each that failed. */
  gaps?: Record<string, string | undefined>;
  /** The bundles that were fetched or found gone, and why each failed that did. */
  items?: { settled: ReadonlySet<string>; failures: ReadonlyMap<string, string> };
  /** When most open items vanished at once, or null once one has come back. */
  vanishedAt?: number | null;
  rollback?: Manifest["rollback"];
  weeklyFilesAt?: number;
  /** What the run saves besides the items. */
  extras?: string[];
  usesLfs?: boolean;
  /** Given once all that changed before `reached` is either mirrored or owed. */
  caughtUp?: {
    reached: number;
    /** Nothing changed, and the same query next time can be answered with a free 304. */
    keepsCursor: boolean;
    changed: readonly ItemKey[];
    laggingFeeds: Record<string, string>;
    /** On the local clock. Absent if some item failed. */
    completedAt: number | undefined;
  };
  reconciliationBegun?: boolean;
  /** When the weekly pass ended. The backfill's listings then start anew. */
  reconciled?: number;
  backfillPending?: boolean;
  /** The listing whose early files are being written. */
  earlyFilesOf?: string;
  backfilled?: readonly string[];
  visibility?: { unconfirmed: boolean; isPublic?: boolean; at?: number };
  /** How the latest step ended. `at` is on the local clock, and `reason` is null if all went well. */
  end?: { at: number; failed: boolean; onlyItemsFailed: boolean; reason: string | null };
}

function timeOf(epochMs: number | null | undefined): string | undefined {
  return typeof epochMs === "number" ? isoTime(epochMs) : undefined;
}

function deriveState(before: Manifest, { caughtUp, end }: AttemptOutcome): Partial<Manifest> {
  const completedAt = timeOf(caughtUp?.completedAt);
  const state = end?.failed ? "failed" : completedAt ? "complete" : "partial";
  return {
    state,
    finished_at: (state === "complete" ? completedAt : timeOf(end?.at)) ?? null,
    last_complete_at: completedAt ?? before.last_complete_at,
    failure: state === "complete" ? null : (end?.reason ?? null),
    caught_up: caughtUp && end?.onlyItemsFailed ? true : undefined,
  };
}

function deriveCursor(before: Manifest, { caughtUp, since, vanishedAt }: AttemptOutcome): Partial<Manifest> {
  const { used, next_safe: cursor } = before.cursor;
  const vanished = vanishedAt === undefined ? before.vanished_at : timeOf(vanishedAt);
  if (!caughtUp) return { cursor: { used: since ?? used, next_safe: cursor }, vanished_at: vanished };
  // A login that sees nothing sees no changes either, so the cursor waits a week for the items to come back.
  const waits = caughtUp.reached - Date.parse(vanished ?? "") <= WEEK_MS;
  const stays = Date.parse(cursor ?? "") <= caughtUp.reached && (caughtUp.keepsCursor || waits);
  return {
    cursor: { used: since ?? used, next_safe: stays ? cursor : isoTime(caughtUp.reached) },
    vanished_at: waits ? vanished : undefined,
    feeds: unlessEmpty(caughtUp.laggingFeeds),
  };
}

function deriveWeeklyWork(before: Manifest, outcome: AttemptOutcome): Partial<Manifest> {
  const { caughtUp, reconciled, reconciliationBegun = false, backfilled = [] } = outcome;
  // A first sync fetches everything, which is all that a pass would do.
  const firstSync = before.cursor.next_safe === null ? timeOf(caughtUp?.reached) : undefined;
  const [forgotten = [], kept = []] = reconciled ? [before.backfilled] : [[], before.backfilled];
  const unfinished = outcome.earlyFilesOf ?? before.unfinished_bundles;
  const weeklyFilesDue = reconciliationBegun && !before.reconciliation_in_progress;
  return {
    reconciliation_in_progress: !reconciled && (reconciliationBegun || before.reconciliation_in_progress),
    last_reconciliation_at: timeOf(reconciled) ?? before.last_reconciliation_at ?? firstSync ?? null,
    reconciliations: reconciled ? (before.reconciliations ?? 0) + 1 : before.reconciliations,
    weekly_files_at: timeOf(outcome.weeklyFilesAt) ?? (weeklyFilesDue ? undefined : before.weekly_files_at),
    backfill_in_progress: outcome.backfillPending ?? before.backfill_in_progress,
    backfilled: unlessEmpty([...new Set([...kept, ...backfilled])]),
    backfilled_before: unlessEmpty([...new Set([...(before.backfilled_before ?? []), ...forgotten])]),
    unfinished_bundles: backfilled.includes(unfinished ?? "") ? undefined : unfinished,
  };
}

function deriveGaps(before: Manifest, { gaps, items, listingUnfinished }: AttemptOutcome): Partial<Manifest> {
  const stillOwed = (before.owed ?? []).filter((path) => !items?.settled.has(path));
  const stillFailing = Object.entries(before.owed_reasons ?? {}).filter(
    ([path]) => !items?.settled.has(path),
  );
  const reasons = Object.entries({ ...before.gaps, ...gaps });
  return {
    owed: unlessEmpty([...new Set([...stillOwed, ...(items?.failures.keys() ?? [])])]),
    withheld: unlessEmpty((before.withheld ?? []).filter((path) => !items?.settled.has(path))),
    owed_reasons: unlessEmpty(Object.fromEntries([...stillFailing, ...(items?.failures ?? [])])),
    gaps: unlessEmpty(Object.fromEntries(reasons.filter((gap): gap is [string, string] => !!gap[1]))),
    listing_in_progress: (listingUnfinished ?? before.listing_in_progress) ? true : undefined,
  };
}

function deriveSource(
  before: Manifest,
  outcome: AttemptOutcome,
  { identity, apiUrl }: Forge,
): Partial<Manifest> {
  const { project, visibility: { isPublic, at, unconfirmed = before.visibility_unconfirmed } = {} } = outcome;
  const visibility = isPublic === undefined ? before.visibility : isPublic ? "public" : "private";
  // A project that was read without a login was public.
  const gainsLogin = before.authenticated === false && before.project !== undefined && outcome.authenticated;
  const stopsBeingPublic = visibility !== "public" && (before.visibility === "public" || gainsLogin);
  return {
    identity: before.identity.toLowerCase() === identity.toLowerCase() ? before.identity : identity,
    api_url: apiUrl,
    former_api_url: before.former_api_url ?? (before.api_url === apiUrl ? undefined : before.api_url),
    other_names: otherNames(before, identity, project),
    authenticated: outcome.authenticated,
    project: project ? { id: project.id, created_at: project.createdAt } : before.project,
    visibility,
    was_public: stopsBeingPublic || before.was_public,
    visibility_at: timeOf(at) ?? before.visibility_at,
    visibility_unconfirmed: unconfirmed ? true : undefined,
  };
}

function deriveUnsupported(before: Manifest, outcome: AttemptOutcome, { normaliser }: Forge): string[] {
  const { unsupported, project, listedOpen, reconciled } = outcome;
  if (!unsupported) return before.unsupported_resources;
  const wasOff = turnedOffIn(before, normaliser.layout.kinds);
  const off = stillOff(wasOff, project, listedOpen === true || reconciled !== undefined);
  return [...new Set([...unsupported, ...off.map(resourceOf)])];
}

/** The figures that change with every request and every item. */
interface Tally extends Usage {
  open: readonly ItemKey[];
}

function deriveManifest(before: Manifest, outcome: AttemptOutcome, forge: Forge, tally: Tally): Manifest {
  const { quota, open } = tally;
  const changed = outcome.caughtUp?.changed;
  const reviews = (keys: readonly ItemKey[]): number => keys.filter(({ kind }) => kind.isReview).length;
  return {
    ...before,
    program_version: outcome.programVersion,
    started_at: isoTime(outcome.startedAt),
    pages_completed: outcome.pages ?? 0,
    requests_completed: tally.requests,
    rate_limit: quota
      ? { limit: quota.limit, remaining: quota.remaining, reset_epoch: quota.resetAt / 1000 }
      : before.rate_limit,
    counts: {
      ...before.counts,
      open_issues: open.length - reviews(open),
      open_reviews: reviews(open),
      ...(changed && {
        changed_issues: changed.length - reviews(changed),
        changed_reviews: reviews(changed),
      }),
    },
    rollback: outcome.rollback ?? before.rollback,
    // A mirror that has never saved any has no such field.
    extras: before.extras ? outcome.extras : unlessEmpty(outcome.extras ?? []),
    uses_lfs: (outcome.usesLfs ?? before.uses_lfs) || undefined,
    unsupported_resources: deriveUnsupported(before, outcome, forge),
    ...deriveState(before, outcome),
    ...deriveCursor(before, outcome),
    ...deriveWeeklyWork(before, outcome),
    ...deriveSource(before, outcome, forge),
    ...deriveGaps(before, outcome),
  };
}

/** Collects an attempt's outcome, and writes the manifest that follows from it. */
export class ManifestWriter {
  /** The manifest that the attempt found. */
  readonly before: Readonly<Manifest>;
  readonly #store: Store;
  readonly #forge: Forge;
  readonly #tally: () => Tally;
  #outcome: AttemptOutcome;

  constructor(
    store: Store,
    forge: Forge,
    before: Manifest | undefined,
    start: AttemptOutcome,
    tally: () => Tally,
  ) {
    this.before = before ?? blankManifest(forge.normaliser.provider);
    this.#store = store;
    this.#forge = forge;
    this.#outcome = start;
    this.#tally = tally;
  }

  get outcome(): Readonly<AttemptOutcome> {
    return this.#outcome;
  }

  get current(): Readonly<Manifest> {
    return deriveManifest(this.before, this.#outcome, this.#forge, this.#tally());
  }

  note(facts: Partial<AttemptOutcome>): void {
    this.#outcome = { ...this.#outcome, ...facts };
  }

  /** Notes these facts too, and resolves once the manifest is on disk. */
  save(facts: Partial<AttemptOutcome> = {}): Promise<void> {
    this.note(facts);
    return this.#store.put(MANIFEST_FILE, this.current);
  }
}
