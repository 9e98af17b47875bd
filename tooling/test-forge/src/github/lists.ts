import { jsonReply, linkHeader, type Reply } from "../http/exchange.js";
import { entriesOf, type EntryOf, type Item } from "../model/item.js";
import { choice, numberedPage, pagingOf, refuse, sinceOf, type Call } from "./call.js";
import { commentJson, issueJson } from "./json-issues.js";
import { pullJson, reviewCommentJson } from "./json-pulls.js";
import type { GitHubRepository } from "./repository.js";

const MAX_OFFSET_WITHOUT_CURSOR = 10_000;

/** Where an item stands in a list: its sort time, then its id. Negated in a descending list. */
type Position = [number, number];

const compare = (a: Position, b: Position) => a[0] - b[0] || a[1] - b[1];

export function issuesList(call: Call, project: GitHubRepository): Reply {
  const state = choice(call, "state", "open", "closed", "all");
  const sort = choice(call, "sort", "created", "updated");
  const sign = choice(call, "direction", "desc", "asc") === "asc" ? 1 : -1;
  const since = sinceOf(call);
  const positionOf = (item: Item): Position => [sign * item[`${sort}At`], sign * item.id];
  const wanted = (item: Item) => state === "all" || (state === "open") === (item.state === "open");
  const items = project.view(`issues ${state} ${sort} ${sign} ${since}`, () =>
    project.all
      .filter((item) => item.updatedAt >= since && wanted(item) && project.isListed(item))
      .sort((a, b) => compare(positionOf(a), positionOf(b))),
  );
  const render = (rows: Item[]) => rows.map((item) => issueJson(project, item));
  if (call.forge.paging === "offset") return numberedPage(call, items, render);

  const { page, size } = pagingOf(call);
  const [start, end] = cursorRange(call, items, positionOf);
  const rows = items.slice(Math.max(0, start), end);
  const cursor = (item: Item) => Buffer.from(`cursor:v2:${positionOf(item).join(":")}`).toString("base64");
  const [first, last] = [rows[0], rows.at(-1)];
  const link = linkHeader(call.linkBase, call.query, {
    next: !!last &&
      end < items.length && { per_page: size, page: page + 1, after: cursor(last), before: null },
    prev: !!first && start > 0 && { per_page: size, page: page - 1, before: cursor(first), after: null },
  });
  return jsonReply(render(rows), 200, link);
}

/** The open pull requests, newest first. GitHub's rows have fewer fields than these. */
export function pullsList(call: Call, project: GitHubRepository): Reply {
  const open = project.all.filter(
    (item) => item.kind === "review" && item.state === "open" && project.isListed(item),
  );
  return numberedPage(call, open.toReversed(), (rows) => rows.map((item) => pullJson(project, item)));
}

function cursorRange(call: Call, items: Item[], positionOf: (item: Item) => Position): [number, number] {
  const { page, size } = pagingOf(call);
  const after = call.query.get("after");
  const cursor = after ?? call.query.get("before");
  if (cursor === null) {
    if (page * size >= MAX_OFFSET_WITHOUT_CURSOR) {
      refuse(
        422,
        "Pagination with the page parameter is not supported for large datasets. Use after or before.",
      );
    }
    return [(page - 1) * size, page * size];
  }
  const parts = /^cursor:v2:(-?\d+):(-?\d+)$/.exec(Buffer.from(cursor, "base64").toString());
  if (!parts) refuse(422, "Validation Failed");
  const position: Position = [Number(parts[1]), Number(parts[2])];
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    const order = compare(positionOf(items[middle] as Item), position);
    if (order < 0 || (order === 0 && after !== null)) low = middle + 1;
    else high = middle;
  }
  return after === null ? [low - size, low] : [low, low + size];
}

/** `issues/comments` or `pulls/comments`: closed items included, by id unless `sort` is given. */
export function commentFeed(
  call: Call,
  project: GitHubRepository,
  type: "comment" | "review-comment",
): Reply {
  const { page, size } = pagingOf(call);
  if (page * size > (call.forge.options.feedLimit ?? 30_000))
    refuse(422, "Pagination is limited for this resource.");
  const sorted = call.query.has("sort");
  const time = choice(call, "sort", "created", "created_at", "updated") === "updated" ? "editedAt" : "at";
  const sign = sorted && choice(call, "direction", "desc", "asc") === "desc" ? -1 : 1;
  const since = sinceOf(call);
  // Seeded comments are made anew each time they are read, so all the views of a feed share one copy.
  const made = project.view(type, () => new Map<Item, { item: Item; comment: EntryOf<typeof type> }[]>());
  function commentsOf(item: Item): { item: Item; comment: EntryOf<typeof type> }[] {
    if (!made.has(item))
      made.set(
        item,
        entriesOf(project.read(item), type).map((comment) => ({ item, comment })),
      );
    return made.get(item) ?? [];
  }
  const rows = project.view(`${type} ${String(sorted)} ${time} ${sign} ${since}`, () =>
    project.all
      .filter(
        (item) => (type === "comment" || item.kind === "review") && item.activeAt >= since && !item.gone,
      )
      .flatMap(commentsOf)
      .filter(({ comment }) => comment.editedAt >= since)
      .sort(({ comment: a }, { comment: b }) => sign * ((sorted ? a[time] - b[time] : 0) || a.id - b.id)),
  );
  return numberedPage(call, rows, (part) =>
    part.map(({ item, comment }) =>
      comment.type === "comment"
        ? commentJson(project, item, comment)
        : reviewCommentJson(project, item, comment),
    ),
  );
}
