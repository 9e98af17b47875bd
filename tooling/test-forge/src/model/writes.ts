// What the three forges' routes for writing have in common.
import { changedFiles } from "../content/git.js";
import { jsonReply, type ForgeRequest, type Json, type Reply } from "../http/exchange.js";
import type { OpenedItem } from "./conversation.js";
import { effectsOf } from "./effects.js";
import type { Content, ItemRef } from "./item.js";
import type { Milestone, Release } from "./planning.js";
import type { Project } from "./project.js";

/** A request by a member of the project. */
export interface Write<P extends Project> {
  project: P;
  by: string;
  request: ForgeRequest;
  /** Its JSON. */
  input: Json;
}

/** By method and path below the project, such as "PUT /issues/(\d+)/lock". A route gets the groups of its pattern. */
export type WriteRoutes<P extends Project> = Record<string, (write: Write<P>, ...groups: string[]) => Reply>;

export const NO_CONTENT: Reply = { status: 204, headers: {}, body: "" };

export function created(value: unknown): Reply {
  return jsonReply(value, 201);
}

/** Undefined if no route fits. */
export function routeWrite<P extends Project>(
  routes: WriteRoutes<P>,
  write: Omit<Write<P>, "input">,
  tail: string,
): Reply | undefined {
  const { method, headers, body } = write.request;
  const input = headers["content-type"] === "application/json" ? (JSON.parse(body || "{}") as Json) : {};
  for (const [pattern, route] of Object.entries(routes)) {
    const match = new RegExp(`^${pattern}$`).exec(`${method} ${tail}`.trimEnd());
    if (!match) continue;
    const reply = route({ ...write, input }, ...match.slice(1));
    return { ...reply, headers: { ...reply.headers } };
  }
  return undefined;
}

export function textOf(value: unknown): string {
  return typeof value === "string" ? value : "";
}

export function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

/** Notes what the text sets off, and gives it. */
export function published(project: Project, value: unknown): string {
  project.forge.effects.push(...effectsOf(textOf(value), project.webUrl));
  return textOf(value);
}

/** The one file of a form, if its field has this name. */
export function fileOfForm(
  { bytes }: ForgeRequest,
  field: string,
): { name: string; content: Buffer } | undefined {
  const start = bytes.indexOf("\r\n\r\n") + 4;
  const [, given, name = ""] =
    /name="([^"]*)"; filename="([^"]*)"/.exec(bytes.toString("utf8", 0, start)) ?? [];
  return given === field ? { name, content: bytes.subarray(start, bytes.lastIndexOf("\r\n--")) } : undefined;
}

export function tipOf({ repositories: { code } }: Project, ref: string): string | undefined {
  const [hash, name] =
    code?.git(["for-each-ref", "--count=1", "--format=%(objectname) %(refname)", ref]).split(" ") ?? [];
  return name === ref ? hash : undefined;
}

export function isEmpty({ repositories: { code } }: Project): boolean {
  return !code?.git(["for-each-ref", "--count=1", "refs/heads"]);
}

interface Proposed {
  title: string;
  body: string;
  head: string;
  base: string;
  draft: boolean;
}

/** `ownerFile` is where the forge looks for the code's owners, whom it asks for a review. */
export function propose(
  { project, by }: Write<Project>,
  proposed: Proposed,
  ownerFile?: string,
): OpenedItem | "no branch" | "no commits" | "exists" {
  const { head, base, ...options } = proposed;
  const [tip, baseTip] = [head, base].map((name) => tipOf(project, `refs/heads/${name}`));
  if (!tip || !baseTip) return "no branch";
  if (project.code.git(["rev-list", "--count", `${baseTip}..${tip}`]) === "0") return "no commits";
  const isOpen = project.openItems("review").some((ref) => {
    const { branches } = project.read(project.get(ref));
    return branches?.head === head && branches.base === base;
  });
  if (isOpen) return "exists";
  if (ownerFile && !options.draft && project.code.git(["ls-tree", baseTip, ownerFile]))
    project.forge.effects.push({ type: "review-request", what: ownerFile });
  return project.openReviewOf(tip, { ...options, by, branches: { head, base } });
}

/** The numbers that each line of a file's diff has, in the old text and in the new. */
export function diffLines(content: Content, path: unknown): { old?: number; new?: number }[] {
  const patch =
    changedFiles(content)
      .find((file) => file.path === path)
      ?.patch?.() ?? "";
  return patch.split(/^(?=@@)/m).flatMap((hunk) => {
    const [header = "", ...lines] = hunk.split("\n");
    let [old = 0, now = 0] = [/-(\d+)/, /\+(\d+)/].map((pattern) => Number(pattern.exec(header)?.[1]));
    return lines.flatMap(([mark]) =>
      mark === " "
        ? { old: old++, new: now++ }
        : mark === "+"
          ? { new: now++ }
          : mark === "-"
            ? { old: old++ }
            : [],
    );
  });
}

export function setState({ project, by }: Write<Project>, ref: ItemRef, isClosed: boolean): void {
  if (isClosed === (project.get(ref).state !== "open")) return;
  if (isClosed) project.close(ref, { by });
  else project.reopen(ref, { by });
}

export function addMilestone({ project, input }: Write<Project>): Milestone {
  const due = textOf(input.due_on ?? input.due_date) || undefined;
  return Object.assign(project.addMilestone(textOf(input.title)), {
    description: textOf(input.description),
    due,
  });
}

export function addRelease({ project, input }: Write<Project>, body: unknown): Release {
  const options = {
    body: published(project, body),
    draft: input.draft === true,
    prerelease: input.prerelease === true,
  };
  return Object.assign(project.addRelease(textOf(input.tag_name), options), { name: textOf(input.name) });
}

export function describe(
  { project }: Write<Project>,
  about: { description?: unknown; branch?: unknown; topics?: unknown },
): void {
  if (typeof about.description === "string") project.description = about.description;
  if (Array.isArray(about.topics)) project.topics = about.topics.map(String);
  if (typeof about.branch === "string")
    project.code.git(["symbolic-ref", "HEAD", `refs/heads/${about.branch}`]);
}
