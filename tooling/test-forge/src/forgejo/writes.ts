// The routes for writing of Forgejo and Gitea.
import { jsonReply, type ForgeRequest, type Json, type Reply } from "../http/exchange.js";
import type { Item } from "../model/item.js";
import { idOfName } from "../model/people.js";
import {
  addMilestone,
  addRelease,
  created,
  describe,
  fileOfForm,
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
import { refuse, type Call } from "./call.js";
import { repositoryJson } from "./json-accounts.js";
import { assetJson, issueJson, labelJson, milestoneJson, releaseJson } from "./json-issues.js";
import { pullJson } from "./json-pulls.js";
import type { ForgejoRepository } from "./repository.js";

type ForgejoWrite = Write<ForgejoRepository>;

const DRAFT = /^WIP: /;

function textsOf({ project, input }: ForgejoWrite): { title: string; body: string } {
  if (!textOf(input.title).trim()) refuse(422, "[Title]: Required");
  return { title: published(project, input.title).slice(0, 255), body: published(project, input.body) };
}

function itemAt({ project }: ForgejoWrite, number: string): Item {
  const item = project.find("review", Number(number)) ?? project.find("issue", Number(number));
  return item && !item.gone ? item : refuse();
}

/** Labels that the repository lacks are dropped without a word. */
function plan({ project, by, input }: ForgejoWrite, item: Item): Item {
  for (const name of project.labels)
    if (listOf(input.labels).includes(idOfName(name))) project.label(item, name, { by });
  const milestone = project.milestones.find(({ id }) => id === input.milestone);
  if (milestone) project.setMilestone(item, milestone);
  return item;
}

const ROUTES: WriteRoutes<ForgejoRepository> = {
  PATCH(write) {
    const { project, input, by } = write;
    describe(write, { description: input.description, branch: input.default_branch });
    if (input.has_actions === false) project.disable("ci");
    return jsonReply(repositoryJson(project, by));
  },
  "PUT /topics"(write) {
    describe(write, write.input);
    return NO_CONTENT;
  },
  "POST /wiki/new"({ project, input }) {
    const { title, content_base64: content } = input;
    project.wiki.add("main", { [`${textOf(title)}.md`]: Buffer.from(textOf(content), "base64").toString() });
    return created({ title });
  },
  // Neither a label's name nor a milestone's title has to be unique.
  "POST /labels"({ project, input }) {
    project.labels.push(textOf(input.name));
    return created(labelJson(project, textOf(input.name)));
  },
  "POST /milestones": (write) => created(milestoneJson(write.project, addMilestone(write))),
  "PATCH /milestones/(\\d+)"({ project, input }, id) {
    const milestone = project.milestones.find((each) => each.id === Number(id)) ?? refuse();
    return jsonReply(milestoneJson(project, Object.assign(milestone, { closed: input.state === "closed" })));
  },
  "POST /issues"(write) {
    const { project, by, input } = write;
    const item = plan(write, project.get(project.openIssue({ ...textsOf(write), by })));
    setState(write, item, input.closed === true);
    return created(issueJson(project, item));
  },
  "POST /pulls"(write) {
    const { project, by, input } = write;
    const { title, body } = textsOf(write);
    const branches = { head: textOf(input.head), base: textOf(input.base) };
    const made = propose(
      write,
      { title: title.replace(DRAFT, ""), body, draft: DRAFT.test(title), ...branches },
      "CODEOWNERS",
    );
    if (typeof made === "string") refuse({ "no branch": 404, "no commits": 422, exists: 409 }[made], made);
    return created(pullJson(project, plan(write, project.get(made)), by));
  },
  "PATCH /issues/(\\d+)"(write, number) {
    setState(write, itemAt(write, number), write.input.state === "closed");
    return created(issueJson(write.project, itemAt(write, number)));
  },
  "PUT /issues/(\\d+)/lock"(write, number) {
    if (!write.project.isGitea) refuse();
    write.project.lock(itemAt(write, number), write);
    return NO_CONTENT;
  },
  "POST /issues/(\\d+)/comments": (write, number) =>
    created({
      id: write.project.comment(itemAt(write, number), published(write.project, write.input.body), write),
    }),
  "POST /pulls/(\\d+)/reviews"(write, number) {
    const { project, by, input } = write;
    const [id] = (listOf(input.comments) as Json[]).map(
      ({ path, body, old_position: old, new_position: now }) => {
        const place = { path: textOf(path), line: Number(old ?? now), isOld: old !== undefined };
        return project.reviewComment(itemAt(write, number), published(project, body), { by, ...place });
      },
    );
    return id === undefined
      ? refuse(422, "review event COMMENT requires a body or a comment")
      : jsonReply({ id });
  },
  "POST /releases"(write) {
    const { project, input } = write;
    if (isEmpty(project)) refuse(422, "repo is empty");
    if (project.releases.some(({ tag }) => tag === input.tag_name)) refuse(409, "Release has no Tag");
    return created(releaseJson(project, addRelease(write, input.body)));
  },
  "POST /releases/(\\d+)/assets"({ project, request }, id) {
    const release = project.releases.find((each) => each.id === Number(id)) ?? refuse();
    const { name, content } = fileOfForm(request, "attachment") ?? refuse(400, "no such file");
    const file = project.addReleaseFile(release, request.query.get("name") ?? name, content);
    return created(assetJson(project, { ...file, at: release.at }));
  },
};

export function write({ forge, login, path }: Call, request: ForgeRequest): Reply {
  const [, name = "", tail = ""] = /^\/repos\/([^/]+\/[^/]+)(\/.*)?$/.exec(path) ?? refuse();
  const project = forge.findProject(name);
  if (login === undefined) refuse(401, "token is required");
  if (!project?.readableBy(login)) refuse();
  if (!project.members.has(login)) refuse(403, "user should have a permission to write to a repo");
  return routeWrite(ROUTES, { project, by: login, request }, tail) ?? refuse();
}
