import type { Json } from "../../http/exchange.js";
import type { Call } from "../call.js";
import { nodeId, parseNodeId } from "../formats.js";
import type { GitHubRepository } from "../repository.js";
import { commentNode, discussionNode } from "./discussions.js";
import { itemNode, threadNodes } from "./items.js";
import { connection, requirePermission, TypedError } from "./nodes.js";

function findIn(call: Call, project: GitHubRepository, text: string): Json | undefined {
  const { prefix, id } = parseNodeId(text);
  if (prefix === "D" || prefix === "DC") {
    requirePermission(call, "discussions");
    for (const discussion of project.discussions.enabled ? project.discussions.all : []) {
      if (discussion.id === id) return discussionNode(project, discussion);
      const comment = discussion.comments.find((each) => each.id === id);
      if (comment) return commentNode(project, discussion, comment);
    }
    return undefined;
  }
  const item = project.view("by id", () => new Map(project.all.map((each) => [each.id, each]))).get(id);
  if (!item || !project.isListed(item)) return undefined;
  return prefix === "PRRT"
    ? threadNodes(call, project, item).find((node) => node.id === text)
    : itemNode(call, project, item);
}

/** An error is given back as a value, so that its siblings in a list survive. */
function findNode(call: Call, id: string): Json | TypedError {
  for (const project of call.forge.projects.filter((each) => each.readableBy(call.login))) {
    const node = findIn(call, project, id);
    if (node) return node;
  }
  return new TypedError("NOT_FOUND", `Could not resolve to a node with the global id of '${id}'`);
}

function repositoryNode(call: Call, path: string): Json {
  const project = call.forge.findProject(path);
  if (!project?.readableBy(call.login)) {
    throw new TypedError("NOT_FOUND", `Could not resolve to a Repository with the name '${path}'.`);
  }
  const { enabled, all } = project.discussions;
  return {
    id: nodeId("R", project.id),
    hasDiscussionsEnabled: enabled,
    discussions(args: { first?: number; orderBy: { field: string; direction: string } }) {
      requirePermission(call, "discussions");
      const time = args.orderBy.field === "CREATED_AT" ? "createdAt" : "updatedAt";
      const sign = args.orderBy.direction === "ASC" ? 1 : -1;
      const sorted = (enabled ? all : []).toSorted((a, b) => sign * (a[time] - b[time] || a.id - b.id));
      return connection(sorted, (discussion) => discussionNode(project, discussion))(args);
    },
    discussion({ number }: { number: number }) {
      requirePermission(call, "discussions");
      const discussion = enabled && all.find((each) => each.number === number);
      if (discussion) return discussionNode(project, discussion);
      throw new TypedError("NOT_FOUND", `Could not resolve to a Discussion with the number of ${number}.`);
    },
  };
}

export function queryRoot(call: Call, cost: number): Json {
  return {
    rateLimit: { cost },
    repository: ({ owner, name }: { owner: string; name: string }) =>
      repositoryNode(call, `${owner}/${name}`),
    node: ({ id }: { id: string }) => findNode(call, id),
    nodes({ ids }: { ids: string[] }) {
      if (ids.length > 100) throw new TypedError("ARGUMENT_LIMIT", "You may not provide more than 100 ids.");
      return ids.map((id) => findNode(call, id));
    },
  };
}
