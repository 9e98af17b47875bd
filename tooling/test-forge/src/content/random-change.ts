import { entriesOf, type Content, type Item, type ItemRef } from "../model/item.js";
import { people } from "../model/people.js";
import type { ReviewChanges } from "../model/reviewing.js";
import { pick, type Rng } from "../random.js";
import { changeTitle, issueTitle, LABELS, prose } from "./text.js";

interface ChangeTarget {
  project: ReviewChanges;
  rng: Rng;
  item: Item;
  content: Content;
  by: string;
}

interface ChangeRule {
  when?: (target: ChangeTarget) => boolean;
  make: (target: ChangeTarget) => unknown;
}

type CommentType = "comment" | "review-comment";

const listed = (project: ReviewChanges) => project.all.filter((item) => project.isListed(item));
const isOpen = ({ item }: ChangeTarget) => item.state === "open";
const isOpenReview = (target: ChangeTarget) => isOpen(target) && target.item.kind === "review";
const onComment = (type: CommentType, make: (target: ChangeTarget, id: number) => unknown): ChangeRule => ({
  when: ({ content }) => entriesOf(content, type).length > 0,
  make: (target) => make(target, pick(target.rng, entriesOf(target.content, type)).id),
});
const edit = ({ project, item, rng }: ChangeTarget, id: number) => project.editComment(item, id, prose(rng));

const CHANGES = {
  comment: { make: ({ project, item, rng, by }) => project.comment(item, prose(rng), { by }) },
  editComment: onComment("comment", edit),
  deleteComment: onComment("comment", ({ project, item }, id) => project.deleteComment(item, id)),
  retitle: { make: ({ project, item, rng }) => project.retitle(item, issueTitle(rng)) },
  editBody: { make: ({ project, item, rng }) => project.editBody(item, prose(rng)) },
  label: {
    make({ project, item, content, rng }) {
      const label = pick(rng, LABELS);
      project[content.labels.includes(label) ? "unlabel" : "label"](item, label);
    },
  },
  assign: {
    make: ({ project, item, content, by }) =>
      project[content.assignees.includes(by) ? "unassign" : "assign"](item, by),
  },
  react: { make: ({ project, item }) => project.react(item) },
  crossReference: {
    when: ({ project }) => listed(project).length > 1,
    make({ project, item, rng }) {
      const others = listed(project).filter(({ id }) => id !== item.id);
      project.crossReference(item, pick(rng, others));
    },
  },
  close: { when: isOpen, make: ({ project, item }) => project.close(item) },
  reopen: { when: ({ item }) => item.state === "closed", make: ({ project, item }) => project.reopen(item) },
  delete: { when: ({ item }) => item.kind === "issue", make: ({ project, item }) => project.delete(item) },
  merge: { when: isOpenReview, make: ({ project, item }) => project.merge(item) },
  requestReview: {
    when: (target) => isOpenReview(target) && !target.content.reviewers.includes(target.by),
    make: ({ project, item, by }) => project.requestReview(item, by),
  },
  review: {
    when: isOpenReview,
    make: ({ project, item, rng, by }) =>
      project.review(item, pick(rng, ["approved", "changes_requested", "commented"] as const), { by }),
  },
  reviewComment: {
    when: isOpenReview,
    make: ({ project, item, rng, by }) => project.reviewComment(item, prose(rng), { by }),
  },
  editReviewComment: onComment("review-comment", edit),
  resolveThread: onComment("review-comment", ({ project, item }, id) => project.resolveThread(item, id)),
  push: { when: isOpenReview, make: ({ project, item, rng }) => project.push(item, { force: rng() < 0.3 }) },
  moveBase: { when: isOpenReview, make: ({ project, item }) => project.moveBase(item) },
  startChecks: { when: isOpenReview, make: ({ project, item }) => project.startChecks(item) },
  finishChecks: {
    when: ({ content }) => content.pipelines.some(({ jobs }) => jobs.some((job) => !job.finished)),
    make: ({ project, item, rng }) => project.finishChecks(item, rng() < 0.3 ? "failure" : "success"),
  },
} satisfies Record<string, ChangeRule>;

export type ChangeName = keyof typeof CHANGES | "openIssue" | "openReview";

export interface RandomChangeOptions {
  only?: readonly ChangeName[];
  except?: readonly ChangeName[];
}

export interface RandomChange {
  name: ChangeName;
  item: ItemRef;
  /** Whether the item is new, or its `updated_at` differs from before. */
  moved: boolean;
}

const NAMES = [...Object.keys(CHANGES), "openIssue", "openReview"] as ChangeName[];

/** Makes one of the allowed changes. If none fits any item, it opens an issue. */
export function randomChange(project: ReviewChanges, rng: Rng, options: RandomChangeOptions): RandomChange {
  const names = (options.only ?? NAMES).filter((name) => !options.except?.includes(name));
  const items = listed(project);
  const by = pick(rng, Object.values(people));
  for (const name of shuffled(rng, names)) {
    if (name === "openIssue" || name === "openReview") return open(project, rng, name, by);
    const rule: ChangeRule = CHANGES[name];
    for (const item of shuffled(rng, items)) {
      const target = { project, rng, item, content: project.read(item), by };
      if (rule.when?.(target) === false) continue;
      const before = item.updatedAt;
      rule.make(target);
      return { name, item: { kind: item.kind, number: item.number }, moved: item.updatedAt !== before };
    }
  }
  return open(project, rng, "openIssue", by);
}

function open(project: ReviewChanges, rng: Rng, name: "openIssue" | "openReview", by: string): RandomChange {
  const title = name === "openIssue" ? issueTitle(rng) : changeTitle(rng);
  const { kind, number } = project[name]({ title, body: prose(rng), by });
  return { name, item: { kind, number }, moved: true };
}

function* shuffled<T>(rng: Rng, values: readonly T[]): Generator<T> {
  const left = [...values];
  while (left.length > 0) yield* left.splice(Math.floor(rng() * left.length), 1);
}
