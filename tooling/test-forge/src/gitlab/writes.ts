// GitLab's routes for writing, as a Maintainer meets them: a chosen number or date is ignored.
import { jsonReply, Refusal, type ForgeRequest, type Json, type Reply } from "../http/exchange.js";
import { commandsIn } from "../model/effects.js";
import { entriesOf, headSha, type Item } from "../model/item.js";
import { idOfName } from "../model/people.js";
import {
  addMilestone,
  addRelease,
  created,
  describe,
  diffLines,
  fileOfForm,
  propose,
  published,
  routeWrite,
  setState,
  textOf,
  tipOf,
  type Write,
  type WriteRoutes,
} from "../model/writes.js";
import { hex, seededRng } from "../random.js";
import { refuse, reject, requireLogin, type Call } from "./call.js";
import { projectJson } from "./json-accounts.js";
import { detailJson } from "./json-items.js";
import type { GitLabProject } from "./project.js";

type GitLabWrite = Write<GitLabProject>;

const DRAFT = /^Draft: /;
const ITEM = "(issues|merge_requests)/(\\d+)";
const discussionId = (threadId: number): string => hex(seededRng(threadId), 40);

/** Runs the quick actions of a description or a note, and gives what is left of it. */
function spoken({ project }: GitLabWrite, value: unknown): string {
  if (textOf(value).length > 1_048_576) refuse(400, "Bad request - Note is too long");
  const { rest, commands } = commandsIn(textOf(value));
  for (const what of commands) project.forge.effects.push({ type: "command", what });
  return published(project, rest);
}

function noteOf(write: GitLabWrite): string {
  const text = spoken(write, write.input.body);
  // A note of commands alone is not stored.
  if (text === "") throw new Refusal(jsonReply({ commands_changes: {} }, 202));
  return text;
}

function titleOf({ project, input }: GitLabWrite): string {
  const { length } = textOf(input.title).trim();
  return length > 0 && length <= 255 ? published(project, input.title) : reject(400, "title is invalid");
}

function itemAt({ project }: GitLabWrite, collection: string, number: string): Item {
  const item = project.find(collection === "issues" ? "issue" : "review", Number(number));
  return item && !item.gone ? item : refuse(404, "Not found");
}

function made({ project, by, input }: GitLabWrite, item: Item): Reply {
  for (const name of textOf(input.labels)
    .split(",")
    .map((each) => each.trim())
    .filter(Boolean)) {
    if (!project.labels.includes(name)) project.labels.push(name);
    project.label(item, name, { by });
  }
  const milestone = project.milestones.find(({ id }) => id === input.milestone_id);
  if (milestone) project.setMilestone(item, milestone);
  return created(detailJson(project, item, by));
}

/** A line that did not change must be named by both its numbers, and any other by its one. */
function startThread(write: GitLabWrite, number: string): Reply {
  const { project, by, input } = write;
  const item = itemAt(write, "merge_requests", number);
  const content = project.read(item);
  const {
    new_path: path,
    old_line: old,
    new_line: now,
    head_sha: head,
    base_sha: base,
    start_sha: start,
  } = input.position as Json;
  const isShown = diffLines(content, path).some((line) => line.old === old && line.new === now);
  if (!isShown || head !== headSha(content) || !base || !start)
    refuse(400, 'Bad request - Note {:line_code=>["can\'t be blank"]}');
  const place = { path: textOf(path), line: Number(now ?? old), isOld: now === undefined };
  return created({ id: discussionId(project.reviewComment(item, noteOf(write), { by, ...place })) });
}

const ROUTES: WriteRoutes<GitLabProject> = {
  PUT(write) {
    const { project, input, by } = write;
    describe(write, { ...input, branch: input.default_branch });
    if (input.builds_access_level === "disabled") project.disable("ci");
    return jsonReply(projectJson(project, by));
  },
  "POST /uploads"({ project, request }) {
    const { name, content } = fileOfForm(request, "file") ?? reject(400, "file is missing");
    const url = project.upload(name.replace(/[^\p{L}\p{N}_.+-]/gu, "_"), content);
    return created({ id: project.uploads.size, alt: name, url, full_path: `/-/project/${project.id}${url}` });
  },
  "POST /labels"({ project, input }) {
    const name = textOf(input.name);
    if (project.labels.includes(name)) refuse(409, "Label already exists");
    if (name.includes(",") || !textOf(input.color).startsWith("#")) reject(400, "title or color is invalid");
    project.labels.push(name);
    return created({ id: idOfName(name), name });
  },
  "POST /milestones"(write) {
    const { project, input } = write;
    if (project.milestones.some(({ title }) => title === input.title))
      refuse(400, "Bad request - title already being used");
    return created({ id: addMilestone(write).id });
  },
  "PUT /milestones/(\\d+)"({ project, input }, id) {
    const milestone = project.milestones.find((each) => each.id === Number(id)) ?? refuse(404, "Not found");
    milestone.closed = input.state_event === "close";
    return jsonReply({ id: milestone.id });
  },
  "POST /issues"(write) {
    const { project, by, input } = write;
    return made(
      write,
      project.get(project.openIssue({ title: titleOf(write), body: spoken(write, input.description), by })),
    );
  },
  "POST /merge_requests"(write) {
    const { project, input } = write;
    const [title, body] = [titleOf(write), spoken(write, input.description)];
    const branches = { head: textOf(input.source_branch), base: textOf(input.target_branch) };
    const opened = propose(write, {
      title: title.replace(DRAFT, ""),
      body,
      draft: DRAFT.test(title),
      ...branches,
    });
    return typeof opened === "string"
      ? refuse(opened === "exists" ? 409 : 400, opened)
      : made(write, project.get(opened));
  },
  [`PUT /${ITEM}`](write, collection, number) {
    const { project, by, input } = write;
    const item = itemAt(write, collection, number);
    if (input.state_event) setState(write, item, input.state_event === "close");
    if (input.discussion_locked) project.lock(item, write);
    return jsonReply(detailJson(project, item, by));
  },
  [`POST /${ITEM}/notes`]: (write, collection, number) =>
    created({ id: write.project.comment(itemAt(write, collection, number), noteOf(write), write) }),
  "POST /merge_requests/(\\d+)/discussions": startThread,
  "POST /merge_requests/(\\d+)/discussions/(\\w+)/notes"(write, number, thread) {
    const { project, by } = write;
    const item = itemAt(write, "merge_requests", number);
    const first = entriesOf(project.read(item), "review-comment").find(
      ({ id }) => discussionId(id) === thread,
    );
    return created({
      id: project.reviewComment(item, noteOf(write), {
        by,
        replyTo: (first ?? refuse(404, "Discussion Not Found")).id,
      }),
    });
  },
  "POST /releases"(write) {
    const { project, input } = write;
    if (project.releases.some(({ tag }) => tag === input.tag_name)) refuse(409, "Release already exists");
    if (!tipOf(project, `refs/tags/${textOf(input.tag_name)}`)) refuse(422, "Ref is not specified");
    return created({ tag_name: addRelease(write, input.description).tag });
  },
  "POST /releases/([^/]+)/assets/links"({ project, input }, tag) {
    const release =
      project.releases.find((each) => each.tag === decodeURIComponent(tag)) ?? refuse(404, "Not found");
    if (release.files.some(({ name }) => name === input.name)) reject(400, "name has already been taken");
    return created({
      id: project.addReleaseFile(release, textOf(input.name), "", { link: textOf(input.url) }).id,
    });
  },
};

export function write(call: Call, request: ForgeRequest): Reply {
  const [, key = "", tail = ""] =
    /^\/projects\/([^/]+)(\/.*)?$/.exec(call.path) ?? reject(404, "404 Not Found");
  const [by, project] = [requireLogin(call), call.forge.findProject(Number(key) || decodeURIComponent(key))];
  if (!project?.readableBy(by)) refuse(404, "Project Not Found");
  if (!project.members.has(by)) refuse(403, "Forbidden");
  return routeWrite(ROUTES, { project, by, request }, tail) ?? reject(404, "404 Not Found");
}
