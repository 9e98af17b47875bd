import type { By } from "../model/conversation.js";
import { people } from "../model/people.js";
import type { ProjectStore } from "../model/store.js";

export interface Post {
  id: number;
  by: string;
  body: string;
  createdAt: number;
  updatedAt: number;
  editedAt?: number;
}

export interface DiscussionComment extends Post {
  replies: DiscussionComment[];
  deletedAt?: number;
  hiddenAs?: string;
}

export interface Discussion extends Post {
  number: number;
  /** The bundle's directory in a mirror. */
  dir: string;
  title: string;
  comments: DiscussionComment[];
  closedAt?: number;
  answer?: { id: number; at: number; by: string };
}

/**
 * A repository's discussions. GitHub does not document whether a reply or an edited comment moves a
 * discussion's `updatedAt`, so here they do not, which is the harder case for a mirror.
 */
export class Discussions {
  /** Opening the first one turns this on. */
  enabled = false;
  readonly all: Discussion[] = [];
  readonly #project: ProjectStore;

  constructor(project: ProjectStore) {
    this.#project = project;
  }

  open({
    title = "A question",
    body = "How does it work?",
    by,
  }: By & { title?: string; body?: string } = {}): Discussion {
    const number = this.#project.reserveNumber();
    const discussion = { ...this.#post(body, by), number, dir: `discussions/${number}`, title, comments: [] };
    this.enabled = true;
    this.all.push(discussion);
    return discussion;
  }

  comment(discussion: Discussion, body = "A comment.", { by }: By = {}): DiscussionComment {
    const comment = { ...this.#post(body, by), replies: [] };
    discussion.comments.push(comment);
    discussion.updatedAt = comment.createdAt;
    return comment;
  }

  reply(comment: DiscussionComment, body = "A reply.", { by }: By = {}): DiscussionComment {
    const reply = { ...this.#post(body, by), replies: [] };
    comment.replies.push(reply);
    return reply;
  }

  /** Edits a discussion's own text, a comment or a reply. */
  edit(post: Post, body: string): void {
    post.body = body;
    post.updatedAt = post.editedAt = this.#project.now();
  }

  /** A comment that has replies stays behind, emptied. */
  deleteComment(discussion: Discussion, comment: DiscussionComment): void {
    if (comment.replies.length > 0)
      return void Object.assign(comment, { body: "", deletedAt: this.#project.now() });
    discussion.comments = discussion.comments.filter((other) => other !== comment);
    for (const parent of discussion.comments)
      parent.replies = parent.replies.filter((other) => other !== comment);
  }

  /** Hides a comment or a reply for a reason such as "spam", or without one shows it again. */
  hideComment(comment: DiscussionComment, reason?: string): void {
    comment.hiddenAs = reason;
  }

  chooseAnswer(discussion: Discussion, { id }: DiscussionComment, { by = discussion.by }: By = {}): void {
    discussion.updatedAt = this.#project.now();
    discussion.answer = { id, at: discussion.updatedAt, by };
  }

  close(discussion: Discussion): void {
    discussion.updatedAt = discussion.closedAt = this.#project.now();
  }

  delete(discussion: Discussion): void {
    this.all.splice(this.all.indexOf(discussion), 1);
  }

  #post(body: string, by: string = people.contributor): Post {
    const now = this.#project.now();
    return { id: this.#project.forge.nextId(), by, body, createdAt: now, updatedAt: now };
  }
}
