// A repository on Forgejo or Gitea that a mirror is restored into. No sync loads this entry point.
import { projectPath, Writer, type WriterOptions } from "@x/forge-http/write";
import {
  foundAbout,
  foundItem,
  foundReleases,
  loose,
  pagePath,
  parseLabels,
  parseMilestones,
  plainTopics,
  withIds,
  type Entry,
  type Fields,
  type FoundItem,
  type NewItem,
  type NewText,
  type Place,
  type Target,
  type TargetForge,
  type TargetProject,
  type TargetRules,
  type WriteLimit,
} from "@x/format";
import { ISSUE, PULL } from "./layout.js";
import { codeComments, comments, reviews } from "./model/conversation.js";
import { forgejoNormaliser } from "./model/item.js";

const MINUTE_MS = 60_000;
/** Codeberg does not publish these. Its refusals name them. */
const CODEBERG_LIMITS: WriteLimit[] = [
  { kinds: ["item"], count: 5, perMs: 5 * MINUTE_MS },
  { kinds: ["item"], count: 11, perMs: 30 * MINUTE_MS },
  { kinds: ["text"], count: 16, perMs: 5 * MINUTE_MS },
];
const LOOKS_FOR_CODE = 120;
const MOST_PAGES = 20_000;

function rulesOf({ hostname }: URL, version: string): TargetRules {
  const isForgejo = version.includes("gitea-");
  const [major = 0, minor = 0] = version.split(".").map((part) => parseInt(part));
  return {
    forge: isForgejo ? "Forgejo" : "Gitea",
    reviewSigil: "#",
    // The server has no limit of its own, but the usual proxy in front of it takes a megabyte, escapes included.
    maxTextBytes: 500_000,
    // MySQL keeps these in a smaller column.
    maxReleaseNotesBytes: 65_000,
    maxReleaseFiles: Infinity,
    hasReplies: false,
    hasLocks: !isForgejo && (major > 1 || minor >= 24),
    hasDraftReleases: true,
    commentsOnAnyLine: true,
    labelsIgnoreCase: false,
    hasImporter: true,
    codeOwnerFiles: ["CODEOWNERS", "docs/CODEOWNERS", ".gitea/CODEOWNERS", ".forgejo/CODEOWNERS"],
    limits: hostname === "codeberg.org" ? CODEBERG_LIMITS : [],
  };
}

function projectOf(repository: Fields): TargetProject {
  const { admin, push } = loose.record(repository.permissions);
  const isOff = {
    issues: repository.has_issues === false || Boolean(repository.external_tracker),
    reviews: repository.has_pull_requests === false,
    releases: repository.has_releases === false,
    wiki: repository.has_wiki === false || Boolean(repository.external_wiki),
  };
  return {
    id: loose.integer(repository.id),
    createdAt: loose.time(repository.created_at),
    webUrl: loose.text(repository.html_url),
    // The search for issues shows those of a private organisation's public repositories to everybody.
    isPrivate: repository.private === true,
    mayWrite: push === true && repository.archived !== true && repository.mirror !== true,
    mayAdminister: admin === true,
    turnedOff: (["issues", "reviews", "releases", "wiki"] as const).filter((name) => isOff[name]),
  };
}

function itemOf(row: Fields): FoundItem {
  return foundItem(forgejoNormaliser, row.pull_request ? PULL : ISSUE, row);
}

/** The server cuts pages without a word, and some of its totals count only the page at hand. */
async function listAll(api: Writer, path: string): Promise<Fields[]> {
  const all: Fields[] = [];
  for (let page = 1; page <= MOST_PAGES; page++) {
    const { rows } = await api.rows(`${path}${path.includes("?") ? "&" : "?"}limit=50&page=${page}`);
    if (rows.length === 0) return all;
    all.push(...rows);
  }
  throw new Error(`The pages of ${path} never end.`);
}

async function textsOf(api: Writer, path: string, { isReview, number }: Place): Promise<Entry[]> {
  const said = comments((await api.rows(`${path}/issues/${number}/comments`)).rows, "");
  const rows = isReview ? await listAll(api, `${path}/pulls/${number}/reviews`) : [];
  for (const { id, state, comments_count: count } of rows) {
    if (state === "PENDING" || count === 0) continue;
    said.push(
      ...codeComments((await api.rows(`${path}/pulls/${number}/reviews/${Number(id)}/comments`)).rows, ""),
    );
  }
  return [...said, ...reviews(rows, "")];
}

async function addCodeComment(
  api: Writer,
  pull: string,
  { body, line }: NewText,
  isRepeat: boolean,
): Promise<void> {
  // The server first saves the comment in a pending review. If it got no further, the next review would publish both.
  for (const { id, state } of isRepeat ? await listAll(api, `${pull}/reviews`) : [])
    if (state === "PENDING") await api.change("DELETE", `${pull}/reviews/${Number(id)}`);
  const position = line?.side === "old" ? { old_position: line.oldLine } : { new_position: line?.newLine };
  await api.create(`${pull}/reviews`, {
    event: "COMMENT",
    commit_id: line?.head,
    comments: [{ path: line?.path, body, ...position }],
  });
}

async function addItem(api: Writer, path: string, item: NewItem): Promise<number> {
  const { title, body, proposal, milestoneId: milestone } = item;
  const common = { title, body, labels: item.labels.map(({ id }) => id), milestone };
  const made = proposal
    ? await api.create(
        `${path}/pulls`,
        {
          ...common,
          title: proposal.draft ? `WIP: ${title}` : title,
          head: proposal.head,
          base: proposal.base,
        },
        "number",
      )
    : await api.create(`${path}/issues`, { ...common, closed: item.isClosed }, "number");
  return Number(made.number);
}

function targetOf(api: Writer, path: string, base: Pick<Target, "project" | "rules" | "git">): Target {
  const { webUrl } = base.project;
  const idOf = async (collection: string, value: object): Promise<number> =>
    Number((await api.create(`${path}/${collection}`, value)).id);
  // The answer to an upload names the file's id. This address still holds if the file has to be uploaded again.
  const addressOf = (tag: unknown, name: unknown): string =>
    webUrl +
    pagePath("download", [tag, name].map((each) => encodeURIComponent(loose.text(each))).join("/"), "src");
  const withAddresses = (release: Fields): Fields => ({
    ...release,
    assets: loose
      .records(release.assets)
      .map((file) => ({ ...file, browser_download_url: addressOf(release.tag_name, file.name) })),
  });
  return {
    ...base,
    labelName: (name) => name,
    itemUrl: ({ number }) => `${webUrl}/issues/${number}`,
    pageUrl: (view, rest) => webUrl + pagePath(view, rest, "src"),

    about: async () => foundAbout(await api.find(path)),
    items: async () => (await listAll(api, `${path}/issues?state=all`)).map(itemOf),
    async item({ number }) {
      const row = await api.find(`${path}/issues/${number}`);
      return row && itemOf(row);
    },
    texts: (place) => textsOf(api, path, place),
    labels: async () => withIds(parseLabels, await listAll(api, `${path}/labels`)),
    milestones: async () => withIds(parseMilestones, await listAll(api, `${path}/milestones?state=all`)),
    releases: async () =>
      foundReleases(forgejoNormaliser, (await listAll(api, `${path}/releases`)).map(withAddresses), "id"),

    async awaitCode() {
      // A queue takes note of a push. Until it has, the repository counts as empty and takes no release.
      for (let looks = 0; looks < LOOKS_FOR_CODE && (await api.find(path))?.empty === true; looks++)
        await api.pause(500);
    },
    turnOffCi: () => api.change("PATCH", path, { has_actions: false }),
    async describe({ description, website, topics, branch }) {
      await api.change("PATCH", path, { description, website, default_branch: branch });
      if (topics.length > 0)
        await api.change("PUT", `${path}/topics`, { topics: plainTopics(topics).slice(0, 25) });
    },
    beginWiki: () => api.change("POST", `${path}/wiki/new`, { title: "Home", content_base64: "Cg==" }),
    addLabel: (label) => idOf("labels", label),
    addMilestone: ({ title, description, due_at: due }) =>
      idOf("milestones", { title, description, due_on: due ?? undefined }),
    closeMilestone: (id) => api.change("PATCH", `${path}/milestones/${id}`, { state: "closed" }),
    addItem: (item) => addItem(api, path, item),
    needsUpdate: () => false,
    updateItem: ({ number, isClosed }) =>
      api.change("PATCH", `${path}/issues/${number}`, { state: isClosed ? "closed" : "open" }),
    lockItem: ({ number }) => api.change("PUT", `${path}/issues/${number}/lock`),
    async addText({ number }, text, isRepeat) {
      if (text.line) await addCodeComment(api, `${path}/pulls/${number}`, text, isRepeat);
      else await api.create(`${path}/issues/${number}/comments`, { body: text.body });
      return null;
    },
    addRelease: async ({ tag, name, body, draft, prerelease }) =>
      String(await idOf("releases", { tag_name: tag, name, body, draft, prerelease })),
    async addReleaseFile({ id, tag }, file) {
      const address = `${path}/releases/${id}/assets?name=${encodeURIComponent(file.name)}`;
      return addressOf(tag, (await api.upload(address, file, { field: "attachment" })).name);
    },
  };
}

export const forgejoTargets: TargetForge<WriterOptions> = {
  hosts: ["codeberg.org", "gitea.com"],
  async open(address, options) {
    const { root, name: typed } = projectPath(address, 2) ?? {};
    if (root === undefined) return undefined;
    const api = new Writer(options.apiUrl ?? `${root}/api/v1`, options);
    const repository = await api.probe(`repos/${typed ?? ""}`);
    // GitHub's answer is much alike, but lacks this.
    if (typeof repository?.empty !== "boolean") return undefined;
    const name = loose.text(repository.full_name);
    const rules = rulesOf(address, loose.text((await api.find("version"))?.version));
    const git = api.repositories(root, name, "token");
    return targetOf(api, `repos/${name}`, { project: projectOf(repository), rules, git });
  },
};
