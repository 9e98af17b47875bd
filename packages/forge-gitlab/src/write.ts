// A project on GitLab that a mirror is restored into. No sync loads this entry point.
import { statusOf } from "@x/forge-http";
import { projectPath, Writer, type WriterOptions } from "@x/forge-http/write";
import {
  foundAbout,
  foundItem,
  foundReleases,
  loose,
  parseLabels,
  parseMilestones,
  withIds,
  type DiffLine,
  type Fields,
  type FoundItem,
  type NewItem,
  type NewText,
  type PageView,
  type Place,
  type Target,
  type TargetForge,
  type TargetProject,
  type TargetRules,
  type WriteLimit,
} from "@x/format";
import { ISSUE, MERGE_REQUEST } from "./layout.js";
import { discussions } from "./model/conversation.js";
import { gitlabNormaliser } from "./model/item.js";

/** Another server has the limits that its administrator chose, and answers 429 at them. */
const GITLAB_COM_LIMITS: WriteLimit[] = [
  { kinds: ["item"], count: 200, perMs: 60_000 },
  { kinds: ["text"], count: 60, perMs: 60_000 },
];
const RULES: Omit<TargetRules, "limits"> = {
  forge: "GitLab",
  reviewSigil: "!",
  maxTextBytes: 1_000_000,
  maxReleaseNotesBytes: 1_000_000,
  maxReleaseFiles: Infinity,
  hasReplies: true,
  hasLocks: true,
  hasDraftReleases: false,
  commentsOnAnyLine: false,
  labelsIgnoreCase: false,
  hasImporter: false,
  codeOwnerFiles: [],
};
const [DEVELOPER, MAINTAINER] = [30, 40];
const LOOKS_FOR_DIFF = 60;
const PAGE = "per_page=100";
/** The address of a release's file cannot be known beforehand, so a link to it leads to the release. */
const PAGE_WORDS: Partial<Record<PageView, string>> = {
  file: "blob",
  wiki: "wikis",
  release: "releases",
  download: "releases",
};

function projectOf(project: Fields): TargetProject {
  const levels = Object.values(loose.record(project.permissions)).map(
    (access) => loose.integer(loose.record(access).access_level) ?? 0,
  );
  const level = Math.max(0, ...levels);
  const features = { issues: "issues", reviews: "merge_requests", releases: "releases", wiki: "wiki" };
  return {
    id: loose.integer(project.id),
    createdAt: loose.time(project.created_at),
    webUrl: loose.text(project.web_url),
    isPrivate: project.visibility === "private",
    // An administrator needs no membership.
    mayWrite: project.archived === true ? false : level === 0 ? undefined : level >= DEVELOPER,
    mayAdminister: level >= MAINTAINER,
    turnedOff: (["issues", "reviews", "releases", "wiki"] as const).filter(
      (name) => project[`${features[name]}_access_level`] === "disabled",
    ),
  };
}

const collectionOf = (isReview: boolean): string => (isReview ? "merge_requests" : "issues");
const tailOf = ({ isReview, number }: Place): string => `${collectionOf(isReview)}/${number}`;

function itemOf(isReview: boolean, row: Fields): FoundItem {
  return foundItem(gitlabNormaliser, isReview ? MERGE_REQUEST : ISSUE, row);
}

/** Only an Owner may choose an issue's number and date. For others, GitLab ignores both. */
function fieldsOf({ title, body, labels, milestoneId, proposal, number, createdAt }: NewItem): object {
  const common = {
    title,
    description: body,
    labels: labels.map(({ name }) => name).join(),
    milestone_id: milestoneId,
  };
  if (!proposal) return { ...common, iid: number, created_at: createdAt ?? undefined };
  const { head, base, draft } = proposal;
  return { ...common, title: draft ? `Draft: ${title}` : title, source_branch: head, target_branch: base };
}

/** Writes notes. One on code must name the commits of the merge request's diff. */
function noteWriter(api: Writer, path: string): (place: Place, text: NewText) => Promise<string | null> {
  const diffRefs = new Map<string, Fields>();
  async function positionOf(request: string, line: DiffLine): Promise<object> {
    // A new merge request gets its diff a moment later.
    for (let looks = 0; looks < LOOKS_FOR_DIFF && !diffRefs.get(request)?.head_sha; looks++) {
      if (looks > 0) await api.pause(1000);
      diffRefs.set(request, loose.record((await api.find(request))?.diff_refs));
    }
    const lines = {
      old_path: line.oldPath,
      new_path: line.path,
      old_line: line.oldLine,
      new_line: line.newLine,
    };
    return { ...diffRefs.get(request), position_type: "text", ...lines };
  }
  return async (place, { body, at, line, thread }) => {
    const [item, note] = [`${path}/${tailOf(place)}`, { body, created_at: at ?? undefined }];
    if (line && thread === undefined)
      return loose.text(
        (await api.create(`${item}/discussions`, { ...note, position: await positionOf(item, line) })).id,
      );
    await api.create(thread === undefined ? `${item}/notes` : `${item}/discussions/${thread}/notes`, note);
    return thread ?? null;
  };
}

async function bytesOfUpload(api: Writer, path: string, url: string): Promise<number | undefined> {
  const [upload] = /\/uploads\/[\da-f]{32}\/[^/?#]+$/.exec(url) ?? [];
  let bytes = 0;
  const counter = { maxBytes: Infinity, write: (chunk: Buffer) => void (bytes += chunk.length) };
  try {
    if (!upload) return undefined;
    await api.reader.download(`${api.apiUrl}/${path}${upload}`, {
      ...counter,
      withToken: true,
      mayFollow: () => true,
    });
    return bytes;
  } catch (error) {
    if (statusOf(error) === 404) return undefined;
    throw error;
  }
}

function targetOf(api: Writer, path: string, base: Pick<Target, "project" | "rules" | "git">): Target {
  const { webUrl, turnedOff } = base.project;
  const idOf = async (collection: string, value: object, key = "id"): Promise<number> =>
    Number((await api.create(`${path}/${collection}`, value, key))[key]);
  const itemsOf = async (isReview: boolean): Promise<FoundItem[]> =>
    turnedOff.includes(isReview ? "reviews" : "issues")
      ? []
      : (await api.list(`${path}/${collectionOf(isReview)}?scope=all&sort=asc&${PAGE}`)).map((row) =>
          itemOf(isReview, row),
        );
  return {
    ...base,
    // A comma parts one label from the next.
    labelName: (name) => name.replaceAll(",", ";").trim(),
    itemUrl: (place) => `${webUrl}/-/${tailOf(place)}`,
    pageUrl: (view, rest) =>
      `${webUrl}/-/${PAGE_WORDS[view] ?? view}/${view === "download" ? rest.replace(/\/.*/, "") : rest}`,

    about: async () => foundAbout(await api.find(path)),
    items: async () => [...(await itemsOf(false)), ...(await itemsOf(true))],
    async item(place) {
      const row = await api.find(`${path}/${tailOf(place)}`);
      return row && itemOf(place.isReview, row);
    },
    texts: async (place) => discussions(await api.list(`${path}/${tailOf(place)}/discussions?${PAGE}`), {}),
    labels: async () => withIds(parseLabels, await api.list(`${path}/labels?${PAGE}`)),
    milestones: async () => withIds(parseMilestones, await api.list(`${path}/milestones?${PAGE}`)),
    releases: async () =>
      foundReleases(gitlabNormaliser, await api.list(`${path}/releases?${PAGE}`), "tag_name"),

    turnOffCi: () => api.change("PUT", path, { builds_access_level: "disabled" }),
    describe: ({ description, topics, branch }) =>
      api.change("PUT", path, { description, ...(topics.length > 0 && { topics }), default_branch: branch }),
    addLabel: ({ name, color, description }) => idOf("labels", { name, color, description }),
    addMilestone: ({ title, description, due_at: due }) =>
      idOf("milestones", { title, description, due_date: due?.slice(0, 10) }),
    closeMilestone: (id) => api.change("PUT", `${path}/milestones/${id}`, { state_event: "close" }),
    addItem: (item) => idOf(collectionOf(item.isReview), fieldsOf(item), "iid"),
    needsUpdate: ({ isClosed }) => isClosed,
    updateItem: (item) =>
      api.change("PUT", `${path}/${tailOf(item)}`, { state_event: item.isClosed ? "close" : "reopen" }),
    lockItem: (place) => api.change("PUT", `${path}/${tailOf(place)}`, { discussion_locked: true }),
    addText: noteWriter(api, path),
    async addRelease({ tag, name, body, at }) {
      const release = { tag_name: tag, name, description: body, released_at: at ?? undefined };
      return loose.text((await api.create(`${path}/releases`, release, "tag_name")).tag_name);
    },
    async addReleaseFile({ tag }, file) {
      const { full_path: uploaded } = await api.upload(`${path}/uploads`, file, { field: "file" });
      const url = new URL(loose.text(uploaded), webUrl).href;
      await api.create(`${path}/releases/${encodeURIComponent(tag)}/assets/links`, { name: file.name, url });
      return url;
    },
    uploads: {
      add: async (file) => loose.text((await api.upload(`${path}/uploads`, file, { field: "file" })).url),
      bytesAt: (url) => bytesOfUpload(api, path, url),
    },
  };
}

export const gitlabTargets: TargetForge<WriterOptions> = {
  hosts: ["gitlab.com"],
  async open(address, options) {
    const parts = address.pathname.split("/").filter(Boolean).length;
    // The first part of the path is a group, or else the place where the server is installed.
    for (const { root, name } of [parts, parts - 1].flatMap((count) => projectPath(address, count) ?? [])) {
      const api = new Writer(options.apiUrl ?? `${root}/api/v4`, options);
      const project = await api.probe(`projects/${encodeURIComponent(name)}`);
      if (typeof project?.path_with_namespace !== "string") continue;
      return targetOf(api, `projects/${Number(project.id)}`, {
        project: projectOf(project),
        rules: { ...RULES, limits: address.host === "gitlab.com" ? GITLAB_COM_LIMITS : [] },
        git: api.repositories(root, project.path_with_namespace, "oauth2"),
      });
    }
    return undefined;
  },
};
