// The hosts and names by which addresses know a mirror's project.
import { loose, splitIdentity } from "@x/format";
import { hostOf, parseAddress, type Place } from "@x/query";
import type { Mirror } from "./source/mirror.js";
import { Rows } from "./source/rows.js";

/** The places in these addresses of items. */
export function placesIn(urls: readonly (string | null | undefined)[]): Place[] {
  return urls.flatMap((url) => parseAddress(url ?? "") ?? []);
}

/** The project under each of these names, at each host that the manifest knows. */
function placesNamed({ manifest }: Mirror, names: readonly string[]): Place[] {
  const api = URL.parse(manifest.api_url ?? "");
  const serverPath = /^\/(.+\/)api\/v\d$/.exec(api?.pathname.toLowerCase() ?? "")?.[1] ?? "";
  const typed = URL.parse(`https://${splitIdentity(manifest.identity).host}`);
  const projects = names.flatMap((name) => [name, serverPath + name]);
  const hosts = [typed, api].map((url) => (url ? hostOf(url) : ""));
  return hosts.flatMap((host) => projects.map((project) => ({ host, project })));
}

/** The project under the name that it is synced by. GitLab's API knows it by its id. */
export function configuredPlaces(mirror: Mirror): Place[] {
  const { identity, project } = mirror.manifest;
  return placesNamed(mirror, [splitIdentity(identity).name, ...(project ? [String(project.id)] : [])]);
}

/** The project under the other names that syncs have seen it by. */
export function renamedPlaces(mirror: Mirror): Place[] {
  return placesNamed(mirror, mirror.manifest.other_names ?? []);
}

/** Each open item has the address that it had when it last changed, so these span a rename. */
export function indexedPlaces(mirror: Mirror): Place[] {
  return placesIn(Array.from(new Rows(mirror).index?.values() ?? [], ({ url }) => loose.url(url)));
}
