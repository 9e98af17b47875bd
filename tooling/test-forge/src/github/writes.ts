// GitHub's routes for writing, with the limits that it documents and those that its users have met.
import { HOUR, MINUTE } from "../clock.js";
import { jsonReply, Refusal, type ForgeRequest, type Json, type Reply } from "../http/exchange.js";
import { headSha, type Item } from "../model/item.js";
import {
  addMilestone,
  addRelease,
  created,
  describe,
  diffLines,
  isEmpty,
  listOf,
  NO_CONTENT,
  propose,
  published,
  routeWrite,
  setState,
  textOf,
  type Write,
  type WriteRoutes,
} from "../model/writes.js";
import { errorReply, refuse, type Call } from "./call.js";
import { repositoryJson } from "./json-accounts.js";
import { issueJson } from "./json-issues.js";
import { labelJson, milestoneJson, releaseJson } from "./json-planning.js";
import { pullJson } from "./json-pulls.js";
import type { GitHubRepository } from "./repository.js";

type GitHubWrite = Write<GitHubRepository>;

const CONTENT_LIMITS = [
  [80, MINUTE],
  [500, HOUR],
] as const;

function invalid(message: string): never {
  throw new Refusal(
    jsonReply({ message: "Validation Failed", errors: [{ code: "custom", message }], status: "422" }, 422),
  );
}

function bodyOf({ project, input }: GitHubWrite, limit = 65_536): string {
  if (Array.from(textOf(input.body)).length > limit)
    invalid(`body is too long (maximum is ${limit} characters)`);
  return published(project, input.body);
}

function titleOf({ project, input }: GitHubWrite): string {
  const { length } = textOf(input.title).trim();
  return length > 0 && length <= 256 ? published(project, input.title) : invalid("title is invalid");
}

function itemAt({ project }: GitHubWrite, number: string): Item {
  const item = project.find("review", Number(number)) ?? project.find("issue", Number(number));
  return item && !item.gone ? item : refuse();
}

/** A label that the repository lacks is made on the way. */
function plan({ project, by, input }: GitHubWrite, item: Item): void {
  for (const given of listOf(input.labels).map(String)) {
    const name = project.labels.find((each) => each.toLowerCase() === given.toLowerCase());
    if (!name) project.labels.push(given);
    project.label(item, name ?? given, { by });
  }
  if (input.milestone === undefined) return;
  project.setMilestone(
    item,
    project.milestones.find(({ number }) => number === input.milestone) ?? invalid("milestone is invalid"),
  );
}

function commentOnCode(write: GitHubWrite, number: string): Reply {
  const { project, by, input } = write;
  const item = itemAt(write, number);
  const content = project.read(item);
  const replyTo = typeof input.in_reply_to === "number" ? input.in_reply_to : undefined;
  const isOld = input.side === "LEFT";
  const isShown = diffLines(content, input.path).some((line) => (isOld ? line.old : line.new) === input.line);
  if (!replyTo && !(isShown && input.commit_id === headSha(content)))
    invalid("line must be part of the diff");
  const place = { path: textOf(input.path), line: Number(input.line), isOld };
  return created({ id: project.reviewComment(item, bodyOf(write), { by, replyTo, ...place }) });
}

const ROUTES: WriteRoutes<GitHubRepository> = {
  PATCH(write) {
    describe(write, { description: write.input.description, branch: write.input.default_branch });
    return jsonReply(repositoryJson(write.project));
  },
  "PUT /topics"(write) {
    describe(write, { topics: write.input.names });
    return jsonReply({ names: write.project.topics });
  },
  "PUT /actions/permissions"({ project, input }) {
    project[input.enabled ? "enable" : "disable"]("ci");
    return NO_CONTENT;
  },
  "POST /labels"({ project, input }) {
    const name = textOf(input.name);
    if (project.labels.some((each) => each.toLowerCase() === name.toLowerCase()))
      invalid("name already exists");
    if (Array.from(name).length > 50 || !/^[\da-f]{6}$/i.test(textOf(input.color)))
      invalid("name or color is invalid");
    if (textOf(input.description).length > 100)
      invalid("description is too long (maximum is 100 characters)");
    project.labels.push(name);
    return created(labelJson(project, name));
  },
  "POST /milestones"(write) {
    const { project, input } = write;
    if (project.milestones.some(({ title }) => title === input.title)) invalid("title already exists");
    return created(milestoneJson(project, addMilestone(write)));
  },
  "PATCH /milestones/(\\d+)"({ project, input }, number) {
    const milestone = project.milestones[Number(number) - 1] ?? refuse();
    return jsonReply(milestoneJson(project, Object.assign(milestone, { closed: input.state === "closed" })));
  },
  "POST /issues"(write) {
    const { project, by } = write;
    const item = project.get(project.openIssue({ title: titleOf(write), body: bodyOf(write), by }));
    plan(write, item);
    return created(issueJson(project, item));
  },
  "POST /pulls"(write) {
    const { head, base, draft } = write.input;
    const texts = { title: titleOf(write), body: bodyOf(write) };
    const made = propose(
      write,
      { ...texts, head: textOf(head), base: textOf(base), draft: draft === true },
      "CODEOWNERS",
    );
    return typeof made === "string"
      ? invalid(made)
      : created(pullJson(write.project, write.project.get(made)));
  },
  "PATCH /issues/(\\d+)"(write, number) {
    const item = itemAt(write, number);
    plan(write, item);
    if (write.input.state) setState(write, item, write.input.state === "closed");
    return jsonReply(issueJson(write.project, item));
  },
  "PUT /issues/(\\d+)/lock"(write, number) {
    write.project.lock(itemAt(write, number), write);
    return NO_CONTENT;
  },
  "POST /issues/(\\d+)/comments": (write, number) =>
    created({ id: write.project.comment(itemAt(write, number), bodyOf(write), write) }),
  "POST /pulls/(\\d+)/comments": commentOnCode,
  "POST /releases"(write) {
    const { project, input } = write;
    if (isEmpty(project)) invalid("Repository is empty.");
    if (!input.draft && project.releases.some(({ tag, draft }) => !draft && tag === input.tag_name))
      invalid("tag_name already exists");
    if (textOf(input.body).length > 125_000) invalid("body is too long (maximum is 125000 characters)");
    return created(releaseJson(project, addRelease(write, input.body)));
  },
  "POST /releases/(\\d+)/assets"({ project, request: { query, bytes } }, id) {
    const release = project.releases.find((each) => each.id === Number(id)) ?? refuse();
    const name = (query.get("name") ?? "").replace(/[^\w.+@-]+/g, ".");
    if (bytes.length === 0 || release.files.some((file) => file.name === name))
      invalid("name already exists, or size is 0");
    project.addReleaseFile(release, name, bytes).label = query.get("label") ?? undefined;
    return created((releaseJson(project, release).assets as Json[]).at(-1));
  },
};

/** `times` holds the moments of the earlier writes. `path` is below the root of the API, or of uploads. */
export function write(
  { forge, login }: Call,
  request: ForgeRequest,
  path: string,
  times: number[] | undefined,
): Reply {
  const [, name = "", tail = ""] = /^\/repos\/([^/]+\/[^/]+)(\/.*)?$/.exec(path) ?? refuse();
  const project = forge.findProject(name);
  if (login === undefined) refuse(401, "Requires authentication");
  if (!project?.readableBy(login) || !project.members.has(login)) refuse();
  const now = forge.clock.now();
  if (CONTENT_LIMITS.some(([count, spanMs]) => (times?.at(-count) ?? -Infinity) > now - spanMs))
    return errorReply(
      403,
      "You have exceeded a secondary rate limit and have been temporarily blocked from content creation.",
    );
  times?.push(now);
  return routeWrite(ROUTES, { project, by: login, request }, tail) ?? refuse();
}
