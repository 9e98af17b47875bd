import type { Json } from "../../http/exchange.js";
import type { Discussion, DiscussionComment, Post } from "../discussions.js";
import { nodeId, timestamp } from "../formats.js";
import type { GitHubRepository } from "../repository.js";
import { actor, connection } from "./nodes.js";

const timeOrNull = (ms: number | undefined) => (ms === undefined ? null : timestamp(ms));

function postFields(project: GitHubRepository, post: Post): Json {
  return {
    body: post.body,
    createdAt: timestamp(post.createdAt),
    updatedAt: timestamp(post.updatedAt),
    lastEditedAt: timeOrNull(post.editedAt),
    authorAssociation: project.associationOf(post.by),
    author: actor(project.forge, post.by),
  };
}

export function commentFields(
  project: GitHubRepository,
  discussion: Discussion,
  comment: DiscussionComment,
): Json {
  return {
    id: nodeId("DC", comment.id),
    ...postFields(project, comment),
    url: `${project.webUrl}/${discussion.dir}#discussioncomment-${comment.id}`,
    isAnswer: discussion.answer?.id === comment.id,
    ...{
      isMinimized: comment.hiddenAs !== undefined,
      minimizedReason: comment.hiddenAs ?? null,
      deletedAt: timeOrNull(comment.deletedAt),
      upvoteCount: 1,
    },
  };
}

export function discussionFields(project: GitHubRepository, discussion: Discussion): Json {
  const { id, number, title, closedAt, answer } = discussion;
  return {
    id: nodeId("D", id),
    ...postFields(project, discussion),
    ...{ number, title, url: `${project.webUrl}/${discussion.dir}` },
    ...{
      closed: closedAt !== undefined,
      closedAt: timeOrNull(closedAt),
      stateReason: closedAt ? "RESOLVED" : null,
    },
    ...{ locked: false, upvoteCount: 1, answerChosenAt: timeOrNull(answer?.at) },
    answerChosenBy: answer ? actor(project.forge, answer.by) : null,
    answer: answer ? { id: nodeId("DC", answer.id) } : null,
    category: { name: "Q&A", slug: "q-a", isAnswerable: true },
    labels: { nodes: [] },
    poll: null,
  };
}

export function commentNode(
  project: GitHubRepository,
  discussion: Discussion,
  comment: DiscussionComment,
): Json {
  return {
    __typename: "DiscussionComment",
    ...commentFields(project, discussion, comment),
    replies: connection(comment.replies, (reply) => commentNode(project, discussion, reply)),
  };
}

export function discussionNode(project: GitHubRepository, discussion: Discussion): Json {
  return {
    __typename: "Discussion",
    ...discussionFields(project, discussion),
    isAnswered: discussion.answer !== undefined,
    comments: connection(discussion.comments, (comment) => commentNode(project, discussion, comment)),
  };
}
