import { randomBytes } from "node:crypto";
import type { Json } from "../http/exchange.js";
import type { OpenedItem } from "../model/conversation.js";
import type { Content, Item, ItemRef } from "../model/item.js";
import { people } from "../model/people.js";
import { Project } from "../model/project.js";
import type { Rules } from "../model/store.js";
import { hex, seededRng } from "../random.js";
import type { GitLabForge } from "./forge.js";
import { projectIdentityJson, timestamp, userJson, WEB } from "./json-accounts.js";
import { approvalsJson, changesJson, commitsOf, detailJson, headPipelineOf } from "./json-items.js";
import { itemWebUrl, rowJson } from "./json-items.js";
import { pipelineJson } from "./json-pipelines.js";
import { discussionsOf, labelEventsOf, rendered, stateEventsOf } from "./notes.js";

interface Quirks {
  confidential?: boolean;
  movedToId?: number;
  noDiffRefs?: boolean;
  withoutDiffText?: "collapsed" | "too_large" | "unflagged";
  isBeingMerged?: boolean;
  internalNotes?: number[];
}

export interface TodoOptions {
  /** Default: `mentioned`. */
  action?: string;
  /** Whose to-do it is. Default: the forge's login. */
  login?: string;
  by?: string;
  body?: string;
}

interface Todo extends Required<TodoOptions> {
  id: number;
  item: Item;
  at: number;
  state: "pending" | "done";
}

/** Forks are no projects of their own here. Their ids follow the project's, and serve only pipelines. */
export const FORK_ID_OFFSETS = { public: 1, private: 2, deleted: 3 };

export class GitLabProject extends Project {
  declare readonly forge: GitLabForge;
  readonly bot = `project_${this.id}_bot_5f3a9c1e`;
  readonly rules: Rules = {
    moves: {
      record: "always",
      note: "throttled",
      "review-comment-edited": "throttled",
      push: "throttled",
      "cross-reference": "throttled",
      "threads-resolved": "throttled",
      "note-deleted": "never",
      unnoticed: "never",
    },
    resolutionMs: 1,
    sharedNumbers: false,
    reviewDir: "merge-requests",
    reviewAnswersRequest: false,
  };
  /** The secret that members get with the project. */
  readonly runnersToken = `test-runners-${randomBytes(10).toString("hex")}`;
  /** The content of each upload, by its link. */
  readonly uploads = new Map<string, string | Buffer>();
  /** By id, the statuses that do not follow from a pipeline's jobs. */
  readonly pipelineStatuses = new Map<number, string>();
  readonly #todos: Todo[] = [];
  readonly #quirks = new Map<Item, Quirks>();

  get identity(): string {
    return `${this.forge.hostname}/${this.path}`;
  }

  /** The project in the API. */
  get url(): string {
    return `${this.forge.linkApiUrl}/projects/${this.id}`;
  }

  get webUrl(): string {
    return `${WEB}/${this.path}`;
  }

  timestamp(ms: number): string {
    return timestamp(ms);
  }

  /** Gives the to-do's id. No other change makes one. */
  addTodo(ref: ItemRef, options: TodoOptions = {}): number {
    const item = this.get(ref);
    const { action = "mentioned", login = this.forge.login, by = people.reviewer } = options;
    const { body = this.read(item).title } = options;
    const id = this.forge.nextId();
    this.#todos.push({ id, item, action, login, by, body, at: this.now(), state: "pending" });
    return id;
  }

  finishTodo(id: number): void {
    const todo = this.#todos.find((other) => other.id === id);
    if (!todo) throw new Error(`${this.path} has no to-do ${id}.`);
    todo.state = "done";
  }

  /** As `todos.json` should have them: newest first. */
  expectedTodos(login: string = this.forge.login, state = "pending"): Json[] {
    const todos = this.#todos.filter(
      (todo) => todo.login === login && todo.state === state && !todo.item.gone,
    );
    return todos.reverse().map(({ id, item, action, by, body, at }) => ({
      id,
      project: projectIdentityJson(this),
      author: userJson(this.forge, by),
      action_name: action,
      target_type: item.kind === "issue" ? "Issue" : "MergeRequest",
      target: rowJson(this, item),
      target_url: itemWebUrl(this, item),
      ...{ body, state, created_at: timestamp(at), updated_at: timestamp(at) },
    }));
  }

  /** Adds rows that take places on pages but are filtered out afterwards, leaving the pages short or empty. */
  addHidden(ref: ItemRef, among: "discussions" | "label-events", count: number): void {
    this.change(ref, "unnoticed", (content) => {
      for (let made = 0; made < count; made++)
        this.record(content, people.reviewer, { type: "hidden", among });
    });
  }

  /** Only members see the issue from now on. */
  makeConfidential(ref: ItemRef, confidential = true): void {
    this.change(ref, "record", (_, item) => this.#setQuirks(item, { confidential }));
  }

  /** A comment that only members see. Gives its id. */
  internalNote(ref: ItemRef, body: string): number {
    const [item, id] = [this.get(ref), this.comment(ref, body)];
    this.#setQuirks(item, { internalNotes: [...(this.quirksOf(item).internalNotes ?? []), id] });
    return id;
  }

  /** Closes the issue with `moved_to_id`, and gives its copy in the other project. */
  move(ref: ItemRef, project: GitLabProject): OpenedItem {
    const item = this.get(ref);
    const { title, body, author } = this.read(item);
    const copy = project.openIssue({ title, body, by: author });
    this.close(ref);
    this.#setQuirks(item, { movedToId: project.get(copy).id });
    return copy;
  }

  /** Makes `diff_refs` null, as on old merge requests. */
  dropDiffRefs(ref: ItemRef): void {
    this.#setQuirks(this.get(ref), { noDiffRefs: true });
  }

  /** The diff's files come without their text, and with this flag. Servers before 18.4 have neither flag. */
  dropDiffText(ref: ItemRef, flag: NonNullable<Quirks["withoutDiffText"]>): void {
    this.#setQuirks(this.get(ref), { withoutDiffText: flag });
  }

  /** Gives a merge request the state "locked", which it has while it is being merged. False makes that fail. */
  setBeingMerged(ref: ItemRef, isBeingMerged = true): void {
    this.change(ref, "record", (_content, item) => this.#setQuirks(item, { isBeingMerged }));
  }

  /** Gives the head pipeline any status, such as "manual". */
  setPipelineStatus(ref: ItemRef, status: string): void {
    this.change(ref, "unnoticed", (content) => {
      const pipeline = headPipelineOf(content);
      if (!pipeline) throw new Error(`"${content.title}" has no head pipeline.`);
      pipeline.updatedAt = this.now();
      this.pipelineStatuses.set(pipeline.id, status);
    });
  }

  /** GitLab forgets every open merge request's merge status. `setMergeable` then stands for its next check. */
  pushToTargetBranch(): void {
    for (const review of this.openItems("review")) this.setMergeable(review, null);
  }

  /** Gives the link that GitLab would put in a text. */
  upload(name: string, content: string | Buffer): string {
    const link = `/uploads/${hex(seededRng(this.forge.nextId()), 32)}/${name}`;
    this.uploads.set(link, content);
    return link;
  }

  /** The merge request goes on naming its head pipeline, which answers 404. */
  losePipeline(ref: ItemRef): void {
    this.change(ref, "unnoticed", (content) => this.pipelineOwners.delete(headPipelineOf(content)?.id ?? 0));
  }

  quirksOf(item: Item): Quirks {
    return this.#quirks.get(item) ?? {};
  }

  shows(item: Item, viewer: string | undefined): boolean {
    return this.isListed(item) && (!this.quirksOf(item).confidential || this.members.has(viewer ?? ""));
  }

  sourceProjectId({ fork }: Content): number {
    return this.id + (fork ? FORK_ID_OFFSETS[fork] : 0);
  }

  protected row(item: Item): Json {
    return rowJson(this, item);
  }

  protected bundle(item: Item): Json {
    const viewer = this.forge.login;
    if (item.kind === "issue") {
      return {
        "issue.json": detailJson(this, item, viewer),
        "discussions.json": rendered(discussionsOf(this, item, viewer)),
        "resource-state-events.json": rendered(stateEventsOf(this, item)),
        "resource-label-events.json": rendered(labelEventsOf(this, item)),
      };
    }
    return {
      "merge-request.json": detailJson(this, item, viewer),
      "approvals.json": approvalsJson(this, item, viewer),
      "discussions.json": rendered(discussionsOf(this, item, viewer)),
      "commits.json": rendered(commitsOf(this, item)),
      "changes.json": changesJson(this, item, viewer),
      "pipeline.json": this.#expectedPipeline(item),
    };
  }

  #expectedPipeline(item: Item): Json | null {
    const content = this.read(item);
    const pipeline = headPipelineOf(content);
    if (!pipeline || content.fork === "deleted" || this.disabled.has("ci")) return null;
    const readable = content.fork !== "private" && this.pipelineOwners.has(pipeline.id);
    return readable
      ? pipelineJson(this, item, pipeline, "detail")
      : { id: pipeline.id, unavailable: "not_found" };
  }

  #setQuirks(item: Item, quirks: Quirks): void {
    this.#quirks.set(item, { ...this.quirksOf(item), ...quirks });
  }
}
