import { commitSha, newCommits } from "../content/git.js";
import { seededRng } from "../random.js";
import { blankContent, entriesOf } from "./item.js";
import type { Content, EntryOf, Fork, EntryFields, ItemRef, Kind, State } from "./item.js";
import { people } from "./people.js";
import type { Milestone } from "./planning.js";
import { ProjectStore } from "./store.js";

export interface By {
  by?: string;
}

export interface IssueOptions extends By {
  title?: string;
  body?: string | null;
  labels?: string[];
  assignees?: string[];
}

export interface ReviewOptions extends IssueOptions {
  draft?: boolean;
  commits?: number;
  files?: number;
  /** Where the branch lives, if not in the project. */
  fork?: Fork;
  branches?: Content["branches"];
}

export interface OpenedItem extends ItemRef {
  /** The bundle's directory in a mirror, such as `pulls/7`. */
  dir: string;
}

/** The changes that issues and reviews share. */
export abstract class ConversationChanges extends ProjectStore {
  openIssue(options: IssueOptions = {}): OpenedItem {
    return this.#open("issue", options);
  }

  openReview(options: ReviewOptions = {}): OpenedItem {
    const ref = this.#open("review", options);
    this.change(ref, "record", (content) => {
      const rng = seededRng(this.forge.nextId());
      content.draft = options.draft ?? false;
      content.fork = options.fork;
      content.branches = options.branches;
      content.fileCount = options.files ?? 2;
      content.baseSha = commitSha(rng, ref.number);
      content.commits = newCommits(rng, ref.number, options.commits ?? 1, content.author, this.now());
    });
    return ref;
  }

  /** Gives the comment's id. */
  comment(ref: ItemRef, body = "A comment.", { by = people.contributor }: By = {}): number {
    return this.change(ref, "note", (content) =>
      this.record(content, by, { type: "comment", body, editedAt: this.now(), thumbsUp: 0 }),
    );
  }

  /** Edits a comment or a review comment. */
  editComment(ref: ItemRef, id: number, body: string): void {
    const { type } = this.findComment(this.read(this.get(ref)), id);
    this.change(ref, type === "comment" ? "note" : "review-comment-edited", (content) => {
      Object.assign(this.findComment(content, id), { body, editedAt: this.now() });
    });
  }

  deleteComment(ref: ItemRef, id: number): void {
    this.change(ref, "note-deleted", (content) => {
      content.entries.splice(content.entries.indexOf(this.findComment(content, id)), 1);
    });
  }

  retitle(ref: ItemRef, title: string, { by = people.maintainer }: By = {}): void {
    this.change(ref, "record", (content) => {
      this.record(content, by, { type: "renamed", from: content.title, to: title });
      content.title = title;
    });
  }

  editBody(ref: ItemRef, body: string | null): void {
    this.change(ref, "record", (content) => Object.assign(content, { body, editedAt: this.now() }));
  }

  label(ref: ItemRef, label: string, { by = people.maintainer }: By = {}): void {
    this.setMember(ref, "labels", label, true, by, { type: "labeled", label });
  }

  unlabel(ref: ItemRef, label: string, { by = people.maintainer }: By = {}): void {
    this.setMember(ref, "labels", label, false, by, { type: "unlabeled", label });
  }

  assign(ref: ItemRef, login: string, { by = people.maintainer }: By = {}): void {
    this.setMember(ref, "assignees", login, true, by, { type: "assigned", login });
  }

  unassign(ref: ItemRef, login: string, { by = people.maintainer }: By = {}): void {
    this.setMember(ref, "assignees", login, false, by, { type: "unassigned", login });
  }

  setMilestone(ref: ItemRef, milestone: Milestone | undefined): void {
    this.change(ref, "record", (content) => (content.milestone = milestone));
  }

  lock(ref: ItemRef, { by = people.maintainer }: By = {}): void {
    this.change(ref, "record", (content) => {
      content.locked = true;
      this.record(content, by, { type: "locked" });
    });
  }

  /** A thumbs-up on the item, or on one of its comments. */
  react(ref: ItemRef, commentId?: number): void {
    this.change(ref, "unnoticed", (content) => {
      (commentId === undefined ? content : this.findComment(content, commentId)).thumbsUp++;
    });
  }

  /** Records on `ref` that `source` mentions it. */
  crossReference(ref: ItemRef, source: ItemRef, { by = people.contributor }: By = {}): void {
    this.change(ref, "cross-reference", (content) =>
      this.record(content, by, { type: "cross-referenced", source: this.get(source) }),
    );
  }

  close(ref: ItemRef, { by = people.maintainer }: By = {}): void {
    this.moveState(ref, "open", "closed", by);
  }

  reopen(ref: ItemRef, { by = people.maintainer }: By = {}): void {
    this.moveState(ref, "closed", "open", by);
  }

  delete(ref: ItemRef): void {
    this.change(ref, "unnoticed", (_, item) => (item.gone = true));
  }

  protected opened({ kind, number }: ItemRef): OpenedItem {
    return { kind, number, dir: `${kind === "issue" ? "issues" : this.rules.reviewDir}/${number}` };
  }

  protected record(content: Content, by: string, fields: EntryFields): number {
    const id = this.forge.nextId();
    content.entries.push({ id, by, at: this.now(), ...fields });
    return id;
  }

  protected findComment(content: Content, id: number): EntryOf<"comment" | "review-comment"> {
    const comment = entriesOf(content, "comment", "review-comment").find((entry) => entry.id === id);
    if (!comment) throw new Error(`"${content.title}" has no comment ${id}.`);
    return comment;
  }

  protected moveState(ref: ItemRef, from: State, to: State, by: string): void {
    this.change(ref, "record", (content, item) => {
      if (item.state !== from)
        throw new Error(`The ${ref.kind} ${ref.number} is ${item.state}, not ${from}.`);
      item.state = to;
      content.closed = to === "open" ? undefined : { at: this.now(), by };
      this.record(content, by, { type: to === "open" ? "reopened" : to });
    });
  }

  /** Does nothing when the list is already as asked. */
  protected setMember(
    ref: ItemRef,
    list: "labels" | "assignees" | "reviewers",
    name: string,
    present: boolean,
    by: string,
    fields: EntryFields,
  ): void {
    if (this.read(this.get(ref))[list].includes(name) === present) return;
    this.change(ref, "record", (content) => {
      content[list] = present ? [...content[list], name] : content[list].filter((other) => other !== name);
      this.record(content, by, fields);
    });
  }

  #open(kind: Kind, options: IssueOptions): OpenedItem {
    const { title = `A new ${kind}`, body = "A description.", by = people.contributor } = options;
    const now = this.now();
    const content = blankContent(title, body, by);
    const id = this.forge.nextId();
    const item = this.add({ kind, id, state: "open", createdAt: now, updatedAt: now, content });
    for (const label of options.labels ?? []) this.label(item, label, { by });
    for (const login of options.assignees ?? []) this.assign(item, login, { by });
    return this.opened(item);
  }
}
