import { reviewNumberOf } from "../content/git.js";
import { jsonReply, type Json, type Reply } from "../http/exchange.js";
import { sameName } from "../model/forge.js";
import { entriesOf, type Item } from "../model/item.js";
import { cut, paged, refuse, timeFilter, type Call } from "./call.js";
import { repositoryJson } from "./json-accounts.js";
import { commentJson, issueJson, labelJson, milestoneJson, releaseJson } from "./json-issues.js";
import {
  codeCommentsJson,
  commitsJson,
  diffText,
  filesJson,
  pullJson,
  reviewsJson,
  statusesJson,
} from "./json-pulls.js";
import { ownerRoute, searchRepositories, userRoute } from "./owners.js";
import type { ForgejoRepository } from "./repository.js";
import { timelineOf } from "./timeline.js";

const WORST_FIRST = ["error", "failure", "pending", "success"];
const NUMBERED = { linked: true, numbered: true };
const API_SETTINGS = {
  default_paging_num: 30,
  default_git_trees_per_page: 1000,
  default_max_blob_size: 10_485_760,
  default_max_response_size: 104_857_600,
};

export function route(call: Call): Reply {
  const { forge, path, login, query } = call;
  if (path === "/version")
    return jsonReply({ version: forge.options.flavour === "gitea" ? "1.25.0" : "15.0.0+gitea-1.22.0" });
  if (path === "/settings/api")
    return jsonReply({ max_response_items: forge.options.maxItems ?? 50, ...API_SETTINGS });
  if (path === "/repos/search") return searchRepositories(call);
  if (path === "/user" || path === "/user/teams") return userRoute(call);
  if (path.startsWith("/users/")) return ownerRoute(call);
  const [, name = "", tail = ""] = /^\/repos\/([^/]+\/[^/]+)(\/.*)?$/.exec(path) ?? refuse();
  const repository = forge.findProject(name);
  if (!repository?.readableBy(login)) refuse();
  if (!sameName(name, repository.path)) {
    const search = query.size > 0 ? `?${query.toString()}` : "";
    const location = `${forge.options.subPath ?? ""}/api/v1/repos/${repository.path}${tail}${search}`;
    return { status: 301, headers: { location }, body: "" };
  }
  return repositoryRoute(call, repository, tail);
}

function repositoryRoute(call: Call, repository: ForgejoRepository, tail: string): Reply {
  if (tail === "") return jsonReply(repositoryJson(repository, call.login));
  if (tail === "/labels")
    return paged(
      call,
      repository.labels.map((name) => labelJson(repository, name)),
    );
  if (tail === "/milestones") {
    const shown = repository.milestones.filter(({ closed }) => !closed || call.query.get("state") === "all");
    return paged(
      call,
      shown.map((milestone) => milestoneJson(repository, milestone)),
    );
  }
  if (tail === "/releases") {
    const mayWrite =
      repository.members.has(call.login ?? "") && (!repository.isGitea || call.allows("write:repository"));
    const shown = repository.releases.filter(({ draft }) => !draft || mayWrite);
    return paged(
      call,
      shown.map((release) => releaseJson(repository, release)),
      { linked: true },
    );
  }
  const [, sha] = /^\/commits\/([\da-f]{40})\/status$/.exec(tail) ?? [];
  if (sha !== undefined) return combinedStatus(call, repository, sha);

  if (repository.disabled.has("issues") && repository.disabled.has("reviews")) refuse();
  if (tail === "/issues") return issueList(call, repository);
  if (tail === "/issues/comments") return commentFeed(call, repository);
  const [, collection, number, part = ""] = /^\/(issues|pulls)\/(\d+)(\D.*)?$/.exec(tail) ?? refuse();
  const item = repository.find("review", Number(number)) ?? repository.find("issue", Number(number));
  if (item?.gone && collection === "issues" && part !== "" && repository.isGitea) refuse(500, "");
  // Gitea serves a timeline even if its kind of item is turned off.
  if (item && part === "/timeline" && repository.isGitea) return issuePart(call, repository, item, part);
  if (!item || !repository.isListed(item)) refuse();
  if (collection === "issues") return issuePart(call, repository, item, part);
  return item.kind === "review" ? pullPart(call, repository, item, part) : refuse();
}

function issueList(call: Call, repository: ForgejoRepository): Reply {
  const { query } = call;
  const [state, type] = [query.get("state") ?? "open", query.get("type")];
  const kind = type === "issues" ? "issue" : type === "pulls" ? "review" : undefined;
  if (kind && repository.disabled.has(`${kind}s`)) refuse();
  const isRecent = timeFilter(call);
  const byUpdate = query.get("sort") === "recentupdate" && !repository.isGitea;
  const items = repository.view(
    JSON.stringify([state, type, byUpdate, query.get("since"), query.get("before")]),
    () =>
      repository.all
        .filter(
          (item) =>
            repository.isListed(item) && item.kind === (kind ?? item.kind) && isRecent(item.updatedAt),
        )
        .filter((item) => state === "all" || (state === "closed") === (item.state !== "open"))
        .sort(
          (a, b) => (byUpdate ? b.updatedAt - a.updatedAt : 0) || b.createdAt - a.createdAt || b.id - a.id,
        ),
  );
  return paged(call, items, {
    linked: true,
    render: (rows) => rows.map((item) => issueJson(repository, item)),
  });
}

function commentFeed(call: Call, repository: ForgejoRepository): Reply {
  const isRecent = timeFilter(call);
  const comments = repository.view(`comments ${call.query.get("since")} ${call.query.get("before")}`, () =>
    repository.all
      .filter((item) => repository.isListed(item) && (!call.query.has("since") || isRecent(item.activeAt)))
      .flatMap((item) => entriesOf(repository.read(item), "comment").map((comment) => ({ item, comment })))
      .filter(({ comment }) => isRecent(comment.editedAt))
      .sort((a, b) => a.comment.at - b.comment.at || a.comment.id - b.comment.id),
  );
  return paged(call, comments, {
    render: (rows) => rows.map(({ item, comment }) => commentJson(repository, item, comment)),
  });
}

function issuePart(call: Call, repository: ForgejoRepository, item: Item, part: string): Reply {
  if (part === "") return jsonReply(issueJson(repository, item));
  if (part === "/comments") {
    // This route ignores `page` and `limit`.
    const rows = entriesOf(repository.read(item), "comment").map((each) =>
      commentJson(repository, item, each),
    );
    return jsonReply(rows, 200, { "x-total-count": String(rows.length) });
  }
  if (part !== "/timeline") refuse();
  const rows = cut(call, timelineOf(repository, item)).rows.filter((row) => row !== null);
  return jsonReply(rows.length > 0 ? rows : null, 200, { "x-total-count": String(rows.length) });
}

function pullPart(call: Call, repository: ForgejoRepository, item: Item, part: string): Reply {
  const content = repository.read(item);
  if (part === "") return jsonReply(pullJson(repository, item, call.login));
  if (part === ".diff")
    return { status: 200, headers: { "content-type": "text/plain; charset=utf-8" }, body: diffText(content) };
  if (part === "/commits") return paged(call, commitsJson(repository, content), NUMBERED);
  if (part === "/files") return paged(call, filesJson(repository, content), NUMBERED);
  const isShown = ({ state, user }: Json): boolean =>
    state !== "PENDING" || (user as Json).login === call.login;
  const reviews = reviewsJson(repository, item);
  if (part === "/reviews") return paged(call, reviews, { render: (rows) => rows.filter(isShown) });
  const [, id] = /^\/reviews\/(\d+)\/comments$/.exec(part) ?? refuse();
  if (!reviews.some((review) => review.id === Number(id) && isShown(review))) refuse();
  // The server walks a map, so the order is any but that of the ids.
  const comments = codeCommentsJson(repository, item).filter(
    (row) => row.pull_request_review_id === Number(id),
  );
  return jsonReply(comments.reverse());
}

function combinedStatus(call: Call, repository: ForgejoRepository, sha: string): Reply {
  const item = repository.find("review", reviewNumberOf(repository, sha));
  const all = item ? statusesJson(repository, repository.read(item), sha) : [];
  return paged(call, all, {
    render: (rows) => ({
      state: WORST_FIRST.find((state) => rows.some(({ status }) => status === state)) ?? "",
      sha: rows.length > 0 || repository.isGitea ? sha : "",
      total_count: rows.length,
      statuses: rows.length > 0 ? rows : null,
      repository: repositoryJson(repository, call.login),
      commit_url: `${repository.apiUrl}/commits/${sha}`,
      url: `${repository.apiUrl}/commits/${sha}/status`,
    }),
  });
}
