// Finds the forge, the API and the project that an address stands for.
import { isWildcard, ownerOf, type MirrorConfig } from "@x/config";
import { checkApiUrl, isLoopback, NotTlsError, plainHttpRule } from "@x/forge-http";
import type { ForgeProvider, Settings } from "@x/mirror";
import { RunnerError } from "../errors.js";
import { apiNear, isSurelyNoApi, knownServer, loadSetups, Probe } from "../servers/probe.js";
import type { Api, KnownForge, ProbeOptions } from "../servers/probe.js";
import { notAnAddress, type Address } from "./address.js";

/** A server may be installed below a path of this many parts. */
const DEEPEST_ROOT = 3;

export interface Location extends Api {
  /** Of the web pages. */
  host: string;
  /** What the address may stand for, the likeliest first. */
  projects: [string, ...string[]];
}

function isValid(project: string, { provider: { check } }: KnownForge): boolean {
  try {
    return Boolean(isWildcard(project) ? check.owner(ownerOf(project)) : check.project(project));
  } catch {
    return false;
  }
}

/** The forge reads the part of the path that lies below the place where its server is installed. */
function projectsAt({ path }: Address, { forge, apiUrl }: Api): string[] {
  const root = new URL(apiUrl).pathname.replace(forge.setup.apiPath, "").split("/").filter(Boolean);
  const below = root.every((part, at) => path[at] === part) ? path.slice(root.length) : path;
  return forge.setup.projectsAt(below).filter((project) => isValid(project, forge));
}

function noForge(where: string, forges: readonly KnownForge[], probe: Probe): RunnerError {
  const statuses = new Set(probe.answers.map(({ status }) => status));
  const moved = probe.answers
    .map(({ apiUrl, headers }) => [new URL(apiUrl).origin, URL.parse(headers.location ?? "")?.origin])
    .find(([asked, target]) => target !== undefined && target !== asked)?.[1];
  const titles = forges.map(({ setup }) => setup.title).join(", ");
  const message = `${where} does not answer as any of ${titles} does (status ${[...statuses].sort().join(", ")}).`;
  if ([...statuses].some((status) => status >= 500 || status === 429))
    return new RunnerError("ERR_NO_FORGE", message, {
      hint: "The server is having trouble. Run again later.",
    });
  const hint = moved
    ? `It redirects to ${moved}, which was not followed. If the project is there, give that address.`
    : "Check the address. If the API is elsewhere, or behind a gateway, give its whole root with --api-url.";
  return new RunnerError("ERR_BAD_ARGUMENT", message, { hint });
}

async function givenApi(apiUrl: string, forges: readonly KnownForge[], probe: Probe): Promise<Api> {
  const found = await apiNear(apiUrl, forges, probe);
  if (found) return found;
  // A gateway may let only tokens through, and then the address has to speak for itself.
  const forge = forges.length === 1 ? forges[0] : forges.find(({ setup }) => apiUrl.endsWith(setup.apiPath));
  if (forge && !isSurelyNoApi(apiUrl, probe)) return { forge, apiUrl };
  throw noForge(`The API's address is wrong: ${apiUrl}`, forges, probe);
}

async function apiOn(
  origin: string,
  path: readonly string[],
  forges: readonly KnownForge[],
  probe: Probe,
): Promise<Api> {
  for (let depth = 0; depth <= Math.min(path.length, DEEPEST_ROOT); depth++) {
    const root = [origin, ...path.slice(0, depth).map(encodeURIComponent)].join("/");
    const found = await probe.first(forges.map((forge) => ({ forge, apiUrl: root + forge.setup.apiPath })));
    if (found) return found;
  }
  throw noForge(origin, forges, probe);
}

async function findApi(
  { scheme, host, path }: Address,
  forges: readonly KnownForge[],
  settings: Settings,
  probe: Probe,
): Promise<Api> {
  const rules = { http: plainHttpRule(settings.allowHttp) };
  const known = host === undefined ? undefined : knownServer(host, forges);
  if (settings.apiUrl !== undefined)
    return givenApi(checkApiUrl(settings.apiUrl, rules), known ? [known.forge] : forges, probe);
  if (known) return known;
  // A default would send a company's token, or a private name, to a public server.
  if (host === undefined) throw notAnAddress("The address lacks the server, as in https://HOST/OWNER/NAME.");
  if (scheme === "http") return apiOn(checkApiUrl(`http://${host}`, rules), path, forges, probe);
  return apiOn(`https://${host}`, path, forges, probe).catch((error: unknown) => {
    const mayBePlain = settings.allowHttp === true || isLoopback(new URL(`http://${host}`));
    if (!(error instanceof NotTlsError) || scheme === "https" || !mayBePlain) throw error;
    return apiOn(`http://${host}`, path, forges, probe);
  });
}

/** Of `settings`, only the API's address and the rules for reaching it are used, never a login. */
export async function locate(
  address: Address,
  forges: readonly KnownForge[],
  settings: Settings,
  options: ProbeOptions,
): Promise<Location> {
  const { forge, apiUrl } = await findApi(address, forges, settings, new Probe(settings, options));
  const [project, ...others] = projectsAt(address, { forge, apiUrl });
  if (project === undefined)
    throw notAnAddress(`The address names no project or owner on ${forge.setup.title}.`);
  const host = address.host ?? new URL(apiUrl).host;
  return { forge, apiUrl, host: knownServer(host, forges)?.host ?? host, projects: [project, ...others] };
}

/** Where an entry of the configuration leads. */
export function locationOf(entry: MirrorConfig, forge: KnownForge): Location {
  const apiUrl = checkApiUrl(entry.apiUrl ?? forge.provider.defaultApiUrl(entry));
  const host = entry.host?.toLowerCase() ?? new URL(apiUrl).host;
  return { forge, apiUrl, host: knownServer(host, [forge])?.host ?? host, projects: [entry.project] };
}

/** What to give `addMirror` for a project that is named as its forge's own command takes it. This makes no request. */
export async function addressFor(
  provider: ForgeProvider,
  project: string,
  settings: Settings,
): Promise<string> {
  const { host } = new URL(settings.apiUrl ?? provider.defaultApiUrl(settings));
  const known = knownServer(host, await loadSetups([provider]));
  return `https://${settings.host ?? known?.host ?? host}/${project}`;
}

/** Whether an address stands for the project at a location. This makes no request. */
export function isAddressOf(address: Address, location: Location): boolean {
  const { forge, apiUrl, host, projects } = location;
  const typed = knownServer(address.host ?? "", [forge])?.host ?? address.host;
  // The port of ssh says nothing of the web server's.
  const hosts = [host, new URL(apiUrl).host].map((each) =>
    address.scheme === "ssh" ? each.replace(/:\d+$/, "") : each,
  );
  const isNamed = (project: string): boolean => project.toLowerCase() === projects[0].toLowerCase();
  return hosts.includes(typed ?? "") && projectsAt(address, location).some(isNamed);
}
