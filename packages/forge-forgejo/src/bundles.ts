import {
  ABSENT,
  digest,
  field,
  loose,
  MirrorError,
  settleAll,
  settlePart,
  settleParts,
  textField,
  unlessContradicted,
  watchForChecks,
  type Fetched,
  type Fields,
  type Listed,
  type Stored,
} from "@x/mirror";
import type { Api } from "./api.js";
import { fetchConversation } from "./conversation.js";
import { areOfCommit, checksOf } from "./model/proposal.js";
import type { Repository } from "./repository.js";
import { fetchReviews, NO_REVIEWS } from "./reviews.js";

/** For this long after a change, `mergeable: false` may only mean that the server is still checking. */
const MERGE_CHECK_MS = 3 * 60_000;

/** A row of the list is the whole issue, so it needs no request of its own. */
export async function fetchIssue(
  api: Api,
  { path }: Repository,
  item: Listed,
  stored: Stored,
): Promise<Fetched> {
  const since = api.client.now();
  const { row, files } = await fetchConversation(
    api,
    `${path}/issues/${item.number}`,
    item.row,
    stored,
    NO_REVIEWS,
  );
  return { files: { "issue.json": row, ...files }, since };
}

/** The latest status of each context. */
export async function fetchStatuses(
  api: Api,
  { path }: Repository,
  pull: unknown,
  stored: Stored,
): Promise<unknown> {
  if (pull instanceof Error) throw pull;
  const sha = textField(pull, "head", "sha") ?? "";
  const earlier = stored.read("statuses.json");
  // The head of an imported pull request can be lost, and then it has no statuses.
  const rows = /^[\da-f]{40,64}$/.test(sha) ? await api.all(`${path}/commits/${sha}/status`, "statuses") : [];
  // A server never takes a status back, so an empty answer for the same head replaces nothing.
  return rows.length === 0 && Array.isArray(earlier) && areOfCommit(earlier, sha) ? earlier : rows;
}

async function fetchDiff(api: Api, pullPath: string, pull: unknown): Promise<unknown> {
  const diff = await api.getText(`${pullPath}.diff`);
  const nothing = diff === "" && unlessContradicted([], field(pull, "changed_files"));
  if (nothing instanceof Error) return nothing;
  if (diff === "" || diff.startsWith("diff --git ")) return { diff };
  throw new MirrorError("ERR_BAD_RESPONSE", `${pullPath}.diff did not answer with a diff.`);
}

/** Commits and files hold addresses too, which change when the repository is renamed. */
function diffVersion(pull: unknown): string {
  return digest([field(pull, "merge_base"), field(pull, "head", "sha"), field(pull, "html_url")]);
}

/** The files that follow from the pull request's commits. Those that are stored stay while the commits do. */
function fetchCode(
  api: Api,
  pullPath: string,
  pull: unknown,
  { open }: Listed,
  stored: Stored,
): Record<string, unknown> {
  const version = diffVersion(pull);
  const isSame =
    !(pull instanceof Error) &&
    stored.meta?.diff === version &&
    diffVersion(stored.read("pull.json")) === version;
  const unlessKept = (file: string, fetch: () => Promise<unknown>): unknown =>
    (isSame && !stored.meta?.gaps?.[file] ? stored.read(file) : undefined) ?? fetch();
  const list = (tail: string) => async () =>
    unlessContradicted(await api.all(pullPath + tail), field(pull, "changed_files"));
  const wasWanted = stored.read("diff.json") !== undefined || stored.meta?.gaps?.["diff.json"] !== undefined;
  const wantsDiff = wasWanted || (pull instanceof Error ? open : field(pull, "state") === "open");
  return {
    "commits.json": unlessKept("commits.json", list("/commits?verification=false&files=false&stat=false")),
    "files.json": unlessKept("files.json", list("/files")),
    "diff.json": wantsDiff ? unlessKept("diff.json", () => fetchDiff(api, pullPath, pull)) : ABSENT,
  };
}

/** The server orders these by a time in whole seconds, and at random within a second. That would look like a change. */
function withSortedReviewers(pull: Fields): Fields {
  const sorted = ["requested_reviewers", "requested_reviewers_teams"].flatMap((name) => {
    const rows = pull[name];
    const idOf = (row: unknown): number => Number(field(row, "id"));
    return Array.isArray(rows) ? [[name, rows.toSorted((a, b) => idOf(a) - idOf(b))] as const] : [];
  });
  return { ...pull, ...Object.fromEntries(sorted) };
}

export async function fetchPull(
  api: Api,
  repository: Repository,
  item: Listed,
  stored: Stored,
): Promise<Fetched> {
  const since = api.client.now();
  const pullPath = `${repository.path}/pulls/${item.number}`;
  const [pull, listed] = await settleAll([
    settlePart(api.getObject(pullPath).then(withSortedReviewers)),
    fetchReviews(api, pullPath),
  ]);
  const reviews = unlessContradicted(listed.reviews, field(pull, "review_comments"));
  const said = reviews === listed.reviews ? listed : { reviews, codeComments: reviews };
  const [conversation, code] = await settleAll([
    fetchConversation(
      api,
      `${repository.path}/issues/${item.number}`,
      pull instanceof Error ? item.row : pull,
      stored,
      said,
    ),
    settleParts({
      ...fetchCode(api, pullPath, pull, item, stored),
      "statuses.json": fetchStatuses(api, repository, pull, stored),
    }),
  ]);
  // A pull request's own JSON lacks the files that are attached to its description. Only its list row has them.
  const assets = loose.records(item.row.assets);
  const mayBeChecking = item.open && field(pull, "mergeable") === false && field(pull, "draft") !== true;
  return {
    files: {
      "pull.json": pull,
      ...conversation.files,
      "reviews.json": reviews,
      "review-comments.json": said.codeComments,
      ...code,
      "assets.json": assets.length > 0 ? assets : ABSENT,
    },
    since,
    lookAgain: mayBeChecking && since - Date.parse(item.updatedAt) < MERGE_CHECK_MS,
    diff: diffVersion(pull),
    watch: watchForChecks(checksOf(code["statuses.json"]), pull, since),
  };
}
