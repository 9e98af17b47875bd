import { loose, textField, type Fields, type Push, type ReadFile, type Revisions } from "@x/format";

interface PushEvent {
  at: string | null;
  isForced: boolean;
  /** A plain push names its new commits, oldest first. A force push names the old head and the new one. */
  hashes: string[];
}

function pushEvents(timeline: unknown): PushEvent[] {
  const events = loose
    .records(timeline)
    .filter(({ type }) => type === "pull_push")
    .map((row) => ({
      at: loose.time(row.created_at),
      isForced: /"is_force_push":\s*true/.test(loose.text(row.body)),
      hashes: loose.text(row.body).match(/(?<=")[\da-f]{40,64}(?=")/g) ?? [],
    }));
  // Right before a force push, Gitea adds a plain one that lists the new commits.
  const isListOf = (event: PushEvent, next: PushEvent | undefined): boolean =>
    !event.isForced && !!next?.isForced && next.hashes.at(-1) === event.hashes.at(-1);
  return events.filter((event, at) => !isListOf(event, events[at + 1]));
}

export function revisions(raw: Fields, read: ReadFile): Revisions {
  const pushes: Push[] = [];
  let everyPushFromMs = 0;
  for (const { at, isForced, hashes } of pushEvents(read("events.json"))) {
    const last = pushes.at(-1)?.after ?? null;
    const before = isForced && hashes.length > 1 ? (hashes[0] ?? null) : last;
    // At a force push, Gitea deletes the plain pushes before it.
    if (before !== last) everyPushFromMs = Date.parse(at ?? "") || Infinity;
    pushes.push({ at, before, after: hashes.at(-1) ?? null });
  }
  // A comment's `commit_id` is the commit that last changed its line, in which the line may have another number.
  return { base: textField(raw, "merge_base") || null, pushes, everyPushFromMs, threads: new Map() };
}
