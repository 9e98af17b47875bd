import type { Reply } from "../http/exchange.js";
import { refuse, type Call } from "./call.js";
import type { GitLabProject } from "./project.js";

const IMAGE = /\.(png|jpe?g|gif)$/;

/** `link` is `/uploads/SECRET/NAME`. What a browser could run is served as plain bytes. */
export function uploadReply(project: GitLabProject, link: string): Reply {
  const body = project.uploads.get(decodeURIComponent(link)) ?? refuse(404, "Not found");
  const type = link.endsWith(".png") ? "image/png" : "application/octet-stream";
  return { status: 200, headers: { "content-type": type }, body };
}

/** The web pages take no token. They give images to anyone, and other files only if the project is public. */
export function webRoute({ forge, path }: Call): Reply {
  const [, id, name = "", link = ""] =
    /^\/(?:-\/project\/(\d+)|(.+))(\/uploads\/\w+\/[^/]+)$/.exec(path) ?? [];
  const project = forge.findProject(id ? Number(id) : name) ?? refuse(404, "Not found");
  if (IMAGE.test(link) || project.readableBy(undefined)) return uploadReply(project, link);
  return { status: 302, headers: { location: `${forge.origin}/users/sign_in` }, body: "" };
}
