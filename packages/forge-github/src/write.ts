// A repository on GitHub that a mirror is restored into. No sync loads this entry point.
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
  type Fields,
  type FoundItem,
  type LocalFile,
  type NewItem,
  type NewText,
  type Target,
  type TargetForge,
  type TargetProject,
  type TargetRules,
  type WriteLimit,
} from "@x/format";
import { ISSUE, PULL } from "./layout.js";
import { comments, reviewComments } from "./model/conversation.js";
import { githubNormaliser } from "./model/item.js";

const [MINUTE_MS, HOUR_MS] = [60_000, 3_600_000];
/** GitHub documents the first two. The others are what users have measured for new issues. */
const LIMITS: WriteLimit[] = [
  { kinds: ["item", "text", "other"], count: 80, perMs: MINUTE_MS },
  { kinds: ["item", "text", "other"], count: 500, perMs: HOUR_MS },
  { kinds: ["item"], count: 20, perMs: MINUTE_MS },
  { kinds: ["item"], count: 150, perMs: HOUR_MS },
];
const RULES: Omit<TargetRules, "limits"> = {
  forge: "GitHub",
  reviewSigil: "#",
  maxTextBytes: 65_536,
  maxReleaseNotesBytes: 125_000,
  maxReleaseFiles: 1000,
  hasReplies: true,
  hasLocks: true,
  hasDraftReleases: true,
  commentsOnAnyLine: false,
  labelsIgnoreCase: true,
  hasImporter: false,
  codeOwnerFiles: ["CODEOWNERS", "docs/CODEOWNERS", ".github/CODEOWNERS"],
};
const [LONGEST_LABEL, LONGEST_LABEL_DESCRIPTION, LONGEST_DESCRIPTION] = [50, 100, 350];
const PAGE = "per_page=100";

function cut(text: string, length: number): string {
  return Array.from(text).slice(0, length).join("").trim();
}

function projectOf(repository: Fields): TargetProject {
  const { admin, push } = loose.record(repository.permissions);
  const flags = { issues: "has_issues", reviews: "has_pull_requests", wiki: "has_wiki" } as const;
  return {
    id: loose.integer(repository.id),
    createdAt: loose.time(repository.created_at),
    webUrl: loose.text(repository.html_url),
    isPrivate: repository.private === true && repository.visibility !== "internal",
    // An app's token is told false for every permission, even for reading.
    mayWrite:
      repository.archived === true
        ? false
        : loose.record(repository.permissions).pull
          ? push === true
          : undefined,
    mayAdminister: admin === true,
    turnedOff: (["issues", "reviews", "wiki"] as const).filter((name) => repository[flags[name]] === false),
  };
}

function itemOf(row: Fields): FoundItem {
  return foundItem(githubNormaliser, row.pull_request ? PULL : ISSUE, row);
}

/** GitHub changes the spaces and signs in a file's name, and leaves its label as it is. */
function withFileLabels(release: Fields): Fields {
  const whole = loose.records(release.assets).filter(({ state }) => state === "uploaded");
  return {
    ...release,
    assets: whole.map((asset) => ({ ...asset, name: loose.text(asset.label) || asset.name })),
  };
}

async function addReleaseFile(
  api: Writer,
  path: string,
  id: string,
  file: LocalFile,
  isRepeat: boolean,
): Promise<string> {
  // An upload that broke off leaves an empty file, which blocks its name.
  for (const asset of isRepeat ? await api.list(`${path}/releases/${id}/assets?${PAGE}`) : [])
    if (asset.state !== "uploaded") await api.change("DELETE", `${path}/releases/assets/${Number(asset.id)}`);
  // The address is worked out and not taken from an answer, since the token goes there.
  const root = api.apiUrl.endsWith("/api/v3")
    ? api.apiUrl.replace(/v3$/, "uploads")
    : api.apiUrl.replace("://api.", "://uploads.");
  const name = encodeURIComponent(file.name);
  const made = await api.upload(`${path}/releases/${id}/assets?name=${name}&label=${name}`, file, { root });
  return loose.text(made.browser_download_url);
}

function placeOf({ line, thread }: NewText): object {
  if (thread !== undefined) return { in_reply_to: Number(thread) };
  // A line that did not change is found only on the right.
  const position = line?.newLine
    ? { side: "RIGHT", line: line.newLine }
    : { side: "LEFT", line: line?.oldLine };
  return { commit_id: line?.head, path: line?.path, ...position };
}

function planningOf({ labels, milestoneId }: NewItem): object {
  return { labels: labels.map(({ name }) => name), milestone: milestoneId };
}

function targetOf(
  api: Writer,
  path: string,
  base: Pick<Target, "project" | "rules" | "git" | "quietHost">,
): Target {
  const { webUrl } = base.project;
  const numberOf = async (collection: string, value: object, key = "number"): Promise<number> =>
    Number((await api.create(`${path}/${collection}`, value, key))[key]);
  return {
    ...base,
    labelName: (name) => cut(name, LONGEST_LABEL),
    itemUrl: ({ number }) => `${webUrl}/issues/${number}`,
    pageUrl: (view, rest) => webUrl + pagePath(view, rest, "blob"),

    about: async () => foundAbout(await api.find(path)),
    items: async () => (await api.list(`${path}/issues?state=all&direction=asc&${PAGE}`)).map(itemOf),
    async item({ number }) {
      const row = await api.find(`${path}/issues/${number}`);
      return row && itemOf(row);
    },
    texts: async ({ isReview, number }) => [
      ...comments(await api.list(`${path}/issues/${number}/comments?${PAGE}`), ""),
      ...reviewComments(isReview ? await api.list(`${path}/pulls/${number}/comments?${PAGE}`) : [], "", []),
    ],
    labels: async () => withIds(parseLabels, await api.list(`${path}/labels?${PAGE}`)),
    milestones: async () =>
      withIds(parseMilestones, await api.list(`${path}/milestones?state=all&${PAGE}`), "number"),
    releases: async () =>
      foundReleases(githubNormaliser, (await api.list(`${path}/releases?${PAGE}`)).map(withFileLabels), "id"),

    turnOffCi: () => api.change("PUT", `${path}/actions/permissions`, { enabled: false }),
    async describe({ description, website, topics, branch }) {
      const line = description && cut(description.replace(/\p{Cc}+/gu, " "), LONGEST_DESCRIPTION);
      await api.change("PATCH", path, { description: line, homepage: website, default_branch: branch });
      if (topics.length > 0)
        await api.change("PUT", `${path}/topics`, { names: plainTopics(topics).slice(0, 20) });
    },
    addLabel: ({ name, color, description }) =>
      numberOf(
        "labels",
        // A description may hold no character of four bytes.
        {
          name,
          color: color.slice(1),
          description: cut(description.replace(/[^\0-\uffff]/gu, ""), LONGEST_LABEL_DESCRIPTION),
        },
        "id",
      ),
    addMilestone: ({ title, description, due_at: due }) =>
      numberOf("milestones", { title, description, due_on: due?.replace(/\.\d+/, "") }),
    closeMilestone: (number) => api.change("PATCH", `${path}/milestones/${number}`, { state: "closed" }),
    addItem(item) {
      const { title, body, proposal } = item;
      return proposal
        ? numberOf("pulls", { title, body, ...proposal })
        : numberOf("issues", { title, body, ...planningOf(item) });
    },
    // A new pull request takes no labels and no milestone.
    needsUpdate: ({ isClosed, isReview }) => isClosed || isReview,
    updateItem: (item) =>
      api.change("PATCH", `${path}/issues/${item.number}`, {
        state: item.isClosed ? "closed" : "open",
        ...(item.isReview && planningOf(item)),
      }),
    lockItem: ({ number }) => api.change("PUT", `${path}/issues/${number}/lock`),
    async addText({ number }, text) {
      const { body, line, thread } = text;
      if (!line) return api.create(`${path}/issues/${number}/comments`, { body }).then(() => null);
      const id = await numberOf(`pulls/${number}/comments`, { body, ...placeOf(text) }, "id");
      return thread ?? String(id);
    },
    async addRelease({ tag, name, body, draft, prerelease }) {
      return String(await numberOf("releases", { tag_name: tag, name, body, draft, prerelease }, "id"));
    },
    addReleaseFile: ({ id }, file, isRepeat) => addReleaseFile(api, path, id, file, isRepeat),
  };
}

export const githubTargets: TargetForge<WriterOptions> = {
  hosts: ["github.com"],
  async open(address, options) {
    const { root, name: typed } = projectPath(address, 2) ?? {};
    if (root !== address.origin || address.protocol !== "https:") return undefined;
    const isHosted = /^github\.com$|\.ghe\.com$/.test(address.host);
    const apiUrl = options.apiUrl ?? (isHosted ? `https://api.${address.host}` : `${root}/api/v3`);
    const api = new Writer(apiUrl, options, { accept: "application/vnd.github+json" });
    const repository = await api.probe(`repos/${typed ?? ""}`);
    if (typeof repository?.node_id !== "string") return undefined;
    const name = loose.text(repository.full_name);
    return targetOf(api, `repos/${name}`, {
      project: projectOf(repository),
      // An Enterprise Server has no limits unless its administrator turns them on, and then tells its quota.
      rules: { ...RULES, limits: isHosted || api.limiter.quota ? LIMITS : [] },
      git: api.repositories(root, name, "x-access-token"),
      quietHost: address.host === "github.com" ? "redirect.github.com" : undefined,
    });
  },
};
