import { DAY } from "../clock.js";
import { blankContent, headSha } from "../model/item.js";
import type { Content, EntryFields, Item, Kind, State } from "../model/item.js";
import { people } from "../model/people.js";
import type { ProjectStore } from "../model/store.js";
import { between, hex, pick, seededRng, skewed, type Rng } from "../random.js";
import { changedFiles, commitSha, newCommits } from "./git.js";
import { changeTitle, issueTitle, LABELS, prose } from "./text.js";

export interface SeedOptions {
  /** Open issues. */
  issues?: number;
  /** Open pull or merge requests. */
  reviews?: number;
  /** Closed and merged items on top of those, in the same mix of kinds. */
  closed?: number;
  seed?: number;
}

const MAINTAINERS = [people.maintainer, people.reviewer];

/** Adds items made from three years to 60 days ago, none active in the last 30 days. */
export function seedProject(
  project: ProjectStore,
  { issues = 0, reviews = 0, closed = 0, seed = 1 }: SeedOptions,
): void {
  const rng = seededRng(seed);
  const today = project.now() - (project.now() % DAY);
  const total = issues + reviews + closed;
  const reviewShare = issues + reviews > 0 ? reviews / (issues + reviews) : 0.3;
  const left = { issues, reviews };
  let reviewsMade = 0;
  for (let index = 0; index < total; index++) {
    const roll = rng() * (total - index);
    const open = roll < left.issues + left.reviews;
    const kind: Kind = (open ? roll < left.reviews : rng() < reviewShare) ? "review" : "issue";
    if (open) left[`${kind}s`]--;
    const ended: State = kind === "review" && rng() < 0.8 ? "merged" : "closed";
    const createdAt = rounded(project, today - 1095 * DAY + ((index + rng()) / total) * 1035 * DAY);
    const updatedAt = rounded(project, createdAt + DAY / 24 + rng() ** 3 * (today - 31 * DAY - createdAt));
    const contentSeed = between(rng, 0, 2 ** 31);
    const ordinal = kind === "review" && open ? reviewsMade++ : index;
    const item: Item = project.add({
      kind,
      id: project.forge.nextId(),
      state: open ? "open" : ended,
      createdAt,
      updatedAt,
      content: () => seededContent(project, item, seededRng(contentSeed), ordinal),
    });
    if (kind === "review") project.pipelineOwners.set(item.id + 1, item);
  }
}

function rounded(project: ProjectStore, ms: number): number {
  return Math.floor(ms / project.rules.resolutionMs) * project.rules.resolutionMs;
}

/** True for that share of ordinals, evenly spread, so that small projects keep the proportion too. */
function within(share: number, ordinal: number): boolean {
  return Math.round((ordinal + 1) * share) > Math.round(ordinal * share);
}

function someone(rng: Rng): string {
  return rng() < 0.3 ? pick(rng, MAINTAINERS) : `sample-user-${skewed(rng, 1, 2000)}`;
}

/** Collects a history, numbered from the item's own block of ids. Times are dealt out afterwards. */
type Recorder = (by: string, fields: EntryFields) => number;

function seededContent(project: ProjectStore, item: Item, rng: Rng, ordinal: number): Content {
  const isReview = item.kind === "review";
  const title = isReview ? changeTitle(rng) : issueTitle(rng);
  const author = isReview && rng() < 0.05 ? project.bot : someone(rng);
  const content = blankContent(title, rng() < 0.03 ? null : prose(rng, 5), author);
  const record: Recorder = (by, fields) => {
    const id = item.id + 10 + 2 * content.entries.length;
    content.entries.push({ id, by, at: 0, ...fields });
    return id;
  };
  content.thumbsUp = skewed(rng, 0, 12);
  content.labels = LABELS.filter(() => rng() < 0.2);
  for (const label of content.labels) record(pick(rng, MAINTAINERS), { type: "labeled", label });
  if (rng() < 0.2) content.assignees.push(pick(rng, MAINTAINERS));
  for (const login of content.assignees) record(login, { type: "assigned", login });
  if (isReview) addReview(content, item, rng, record, within(0.46, ordinal));

  const comments = (isReview ? within(0.89, ordinal) : rng() < 0.8)
    ? skewed(rng, 1, 40) + between(rng, 0, 2)
    : 0;
  for (let index = 0; index < comments; index++) {
    const by = rng() < 0.3 ? author : rng() < 0.07 ? project.bot : someone(rng);
    record(by, { type: "comment", body: prose(rng), editedAt: 0, thumbsUp: skewed(rng, 0, 3) });
  }
  if (rng() < 0.1) record(someone(rng), { type: "referenced", sha: hex(rng, 40) });
  if (item.state !== "open") {
    content.closed = { at: item.updatedAt, by: pick(rng, MAINTAINERS) };
    record(content.closed.by, { type: item.state });
  }

  const step = (item.updatedAt - item.createdAt) / content.entries.length;
  for (const [index, entry] of content.entries.toReversed().entries()) {
    entry.at = rounded(project, item.updatedAt - index * step);
    if ("editedAt" in entry) entry.editedAt = entry.at;
    if (entry.type === "review-comment" && entry.resolved) entry.resolved.at = item.updatedAt;
  }
  return content;
}

function addReview(content: Content, item: Item, rng: Rng, record: Recorder, hasThreads: boolean): void {
  const { createdAt, number } = item;
  content.baseSha = commitSha(rng, number);
  content.commits = newCommits(rng, number, skewed(rng, 1, 20), content.author, createdAt);
  content.fileCount = skewed(rng, 1, 60) + between(rng, 0, 2);
  content.draft = item.state === "open" && rng() < 0.12;
  content.mergeable = rng() < 0.13 ? null : rng() > 0.15;
  const sha = headSha(content);
  const finishedAt = createdAt + 300_000;
  const jobs = ["build", "test", "lint"].map((name, index) => ({
    id: item.id + 2 + index,
    name,
    finished: { at: finishedAt, result: rng() < 0.06 ? ("failure" as const) : ("success" as const) },
  }));
  content.pipelines.push({ id: item.id + 1, sha, createdAt, updatedAt: finishedAt, jobs });

  const reviewer = MAINTAINERS.find((login) => login !== content.author && rng() < 0.5) ?? "sample-user-0";
  for (let threads = hasThreads ? skewed(rng, 1, 6) : 0; threads > 0; threads--) {
    const { path } = pick(rng, changedFiles(content, 3));
    const place = { path, line: between(rng, 4, 14), sha };
    const resolved = rng() < 0.6 ? { at: 0, by: reviewer } : undefined;
    let threadId: number | undefined;
    for (const by of [reviewer, content.author, reviewer].slice(0, between(rng, 1, 3))) {
      const reviewId = record(by, { type: "review", verdict: "commented", body: "", sha, implied: true });
      threadId ??= reviewId + 2;
      const text = { body: prose(rng), editedAt: 0, thumbsUp: 0 };
      record(by, { type: "review-comment", ...text, ...place, threadId, reviewId, resolved });
    }
  }
  const roll = item.state === "merged" ? 0 : rng();
  if (roll < 0.25) record(reviewer, { type: "review", verdict: "approved", body: "", sha });
  else if (roll < 0.4)
    record(reviewer, { type: "review", verdict: "changes_requested", body: prose(rng), sha });
  else if (roll < 0.7) {
    content.reviewers.push(reviewer);
    record(content.author, { type: "review-requested", login: reviewer });
  }
}
