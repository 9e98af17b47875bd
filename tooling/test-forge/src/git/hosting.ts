// Git's smart HTTP protocol and the LFS batch API, which all three forges serve below a project's own address.
import { execFileSync, spawnSync } from "node:child_process";
import { gunzipSync } from "node:zlib";
import { jsonReply, type ForgeRequest, type Reply } from "../http/exchange.js";
import type { Forge } from "../model/forge.js";
import { GIT_ENV, type GitRepository } from "./repository.js";

const GIT_PATH = /^\/(.+?)(\.wiki)?\.git\/(info\/refs|git-(?:upload|receive)-pack|info\/lfs\/objects\/\w+)$/;
const WANTS_LOGIN: Reply = { status: 401, headers: { "www-authenticate": 'Basic realm="git"' }, body: "" };
const NOT_FOUND: Reply = {
  status: 404,
  headers: { "content-type": "text/plain" },
  body: "Repository not found.",
};

/** What the git routes need of a project. */
export interface Hosted {
  readonly path: string;
  readonly repositories: Partial<Record<"code" | "wiki", GitRepository>>;
  /** Each makes its repository if need be. */
  readonly code: GitRepository;
  readonly wiki: GitRepository;
  readonly members: ReadonlySet<string>;
  readonly disabled: ReadonlySet<string>;
  readableBy(login: string | undefined): boolean;
}

/** For a repository that it has not made yet, Gitea sends the start of an answer and nothing more. */
function advertise({ provider }: Forge, repository: GitRepository | undefined, protocol: string): Reply {
  const start = protocol.includes("version=2") && repository ? "" : "001e# service=git-upload-pack\n0000";
  const args = ["upload-pack", "--stateless-rpc", "--advertise-refs"];
  const refs = repository
    ? execFileSync("git", [...args, repository.dir], {
        env: { ...GIT_ENV, GIT_PROTOCOL: protocol },
        maxBuffer: Infinity,
      })
    : provider === "forgejo"
      ? ""
      : "0000";
  const headers = { "content-type": "application/x-git-upload-pack-advertisement" };
  return { status: 200, headers, body: Buffer.concat([Buffer.from(start), Buffer.from(refs)]) };
}

function uploadPack({ dir }: GitRepository, { bytes, headers }: ForgeRequest, protocol: string): Reply {
  const input = headers["content-encoding"] === "gzip" ? gunzipSync(bytes) : bytes;
  const { stdout } = spawnSync("git", ["upload-pack", "--stateless-rpc", dir], {
    env: { ...GIT_ENV, GIT_PROTOCOL: protocol },
    input,
    maxBuffer: Infinity,
  });
  return { status: 200, headers: { "content-type": "application/x-git-upload-pack-result" }, body: stdout };
}

/** The forge's own refs cannot be pushed. The first branch becomes the default one, and each new tip starts CI. */
function receivePack(forge: Forge, project: Hosted, repository: GitRepository, request: ForgeRequest): Reply {
  const isListing = request.method === "GET";
  const hidden = ["refs/pull", "refs/merge-requests"].flatMap((name) => ["-c", `receive.hideRefs=${name}`]);
  const args = [
    ...hidden,
    "receive-pack",
    "--stateless-rpc",
    ...(isListing ? ["--advertise-refs"] : []),
    repository.dir,
  ];
  const input = request.headers["content-encoding"] === "gzip" ? gunzipSync(request.bytes) : request.bytes;
  const { stdout } = spawnSync("git", args, { env: GIT_ENV, input, maxBuffer: Infinity });
  const headers = {
    "content-type": `application/x-git-receive-pack-${isListing ? "advertisement" : "result"}`,
  };
  if (isListing)
    return {
      status: 200,
      headers,
      body: Buffer.concat([Buffer.from("001f# service=git-receive-pack\n0000"), stdout]),
    };

  const pushed = [...stdout.toString().matchAll(/ok (refs\/(?:heads|tags)\/\S+)/g)].map(
    ([, name = ""]) => name,
  );
  const branch = pushed.find((name) => name.startsWith("refs/heads/"));
  if (branch && !repository.git(["for-each-ref", repository.git(["symbolic-ref", "HEAD"])]))
    repository.git(["symbolic-ref", "HEAD", branch]);
  const hasCi = (name: string): boolean =>
    repository.git(["ls-tree", name, ".gitlab-ci.yml", ".github"]) !== "";
  for (const what of project.disabled.has("ci") ? [] : pushed.filter(hasCi))
    forge.effects.push({ type: "ci", what });
  return { status: 200, headers, body: stdout };
}

/** The answer is a 200 even if a file is missing. */
function lfsBatch(forge: Forge, { lfs }: GitRepository, { body, path, headers }: ForgeRequest): Reply {
  const { operation, objects } = JSON.parse(body) as {
    operation: string;
    objects: { oid: string; size: number }[];
  };
  const answers = objects.map(({ oid, size }) => {
    const content = lfs.get(oid);
    const upload = {
      href: forge.origin + path.replace(/batch$/, oid),
      header: { Authorization: headers.authorization },
    };
    if (operation === "upload") return { oid, size, actions: content === undefined ? { upload } : undefined };
    if (content === undefined) return { oid, size, error: { code: 404, message: "Object does not exist" } };
    return { oid, size, actions: { download: { href: forge.storage.addressOf(content) } } };
  });
  return jsonReply({ objects: answers }, 200, { "content-type": "application/vnd.git-lfs+json" });
}

/** `path` is below the server's root. Gives undefined if it is none of git's. */
export function serveGit(forge: Forge, request: ForgeRequest, path: string): Reply | undefined {
  const [, name, isWiki, service] = GIT_PATH.exec(path) ?? [];
  if (name === undefined) return undefined;
  const [, basic] = /^basic (.+)$/i.exec(request.headers.authorization ?? "") ?? [];
  const login = forge.loginOf(
    Buffer.from(basic ?? "", "base64")
      .toString()
      .replace(/^[^:]*:/, ""),
  );
  if (basic !== undefined && login === undefined) return WANTS_LOGIN;
  const project = forge.findProject(decodeURIComponent(name));
  if (!project?.readableBy(login)) return login === undefined ? WANTS_LOGIN : NOT_FOUND;
  if (project.path.toLowerCase() !== name.toLowerCase())
    return {
      status: 301,
      headers: { location: forge.origin + request.url.replace(name, project.path) },
      body: "",
    };

  const isPush = service === "git-receive-pack" || request.query.get("service") === "git-receive-pack";
  if ((isPush || request.method === "PUT") && !project.members.has(login ?? ""))
    return login === undefined
      ? WANTS_LOGIN
      : { status: 403, headers: {}, body: "Write access not granted." };
  if (service?.startsWith("info/lfs") && !isWiki) {
    if (request.method !== "PUT") return lfsBatch(forge, project.code, request);
    project.code.lfs.set(service.replace(/.*\//, ""), request.body);
    return { status: 200, headers: {}, body: "" };
  }
  // Only GitLab takes a push to a wiki that has no page.
  const pushedTo = isWiki
    ? forge.provider === "gitlab" && isPush
      ? project.wiki
      : project.repositories.wiki
    : isPush && project.code;
  if (isPush && pushedTo) return receivePack(forge, project, pushedTo, request);

  const repository = project.repositories[isWiki ? "wiki" : "code"];
  // GitHub has no repository for a wiki without a page. The others list no refs.
  if (!repository && isWiki && forge.provider === "github")
    return login === undefined ? WANTS_LOGIN : NOT_FOUND;
  const protocol = String(request.headers["git-protocol"] ?? "");
  if (service === "info/refs") return advertise(forge, repository, protocol);
  return repository ? uploadPack(repository, request, protocol) : NOT_FOUND;
}
