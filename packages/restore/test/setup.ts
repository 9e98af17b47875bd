import { forgejoTargets } from "@x/forge-forgejo/write";
import { githubTargets } from "@x/forge-github/write";
import { gitlabTargets } from "@x/forge-gitlab/write";
import { httpsTransport } from "@x/forge-http";
import { frozenClock, NORMALISERS, setUpMirror, startForge } from "@x/test-mirror";
import { checkRestore, findTarget, planRestore, restore } from "../src/index.js";

export const PROVIDERS = ["github", "gitlab", "forgejo"];
const TARGETS = [forgejoTargets, gitlabTargets, githubTargets];

/** GitHub's server is one with limits, but at the address of an Enterprise Server, which needs no further option. */
const OPTIONS = { github: { enterprise: true, quota: {} }, forgejo: { flavour: "gitea" } };

/** A project that is mirrored, and an empty private one on another server. Both have one clock, which stands still. */
export async function setUp(from, to, { isPrivate = true } = {}) {
  const clock = frozenClock();
  const world = await setUpMirror(from, { clock });
  const server = await startForge(to, { clock, ...OPTIONS[to] });
  // Two servers hardly give their projects the same id at the same moment.
  server.nextId();
  const copy = server.addProject("new/home", { private: isPrivate });
  copy.description = "";
  const transport = httpsTransport({ ca: server.ca });

  /** As a new process would call it. */
  const calling =
    (action) =>
    async ({ access, address = `${server.origin}/new/home`, dir = world.dir, ...options } = {}) => {
      const target = await findTarget(address, TARGETS, { token: server.token, transport, clock, ...access });
      return action(dir, NORMALISERS, target, { clock, ...options });
    };
  const contentOf = (ref) => copy.read(copy.get(ref));
  const textsOf = (ref) => contentOf(ref).entries.filter(({ type }) => /comment$/.test(type));
  return {
    ...{ ...world, server, copy, transport, contentOf, textsOf },
    sync: (options) =>
      world.sync({ code: true, attachments: true, releaseFiles: true, about: true, ...options }),
    restore: calling(restore),
    plan: calling(planRestore),
    check: calling(checkRestore),
    /** Every description and comment that the target has. */
    allTexts: () =>
      copy.items().flatMap((ref) => [contentOf(ref).body, ...textsOf(ref).map(({ body }) => body)]),
    writes: () =>
      server.log.requests.filter(({ method, path }) => method !== "GET" && !/upload-pack|batch$/.test(path)),
  };
}

/** Attaches a picture in each forge's own way, and gives its address. GitHub's uploads are on other hosts. */
export const ATTACH = {
  gitlab: (project) => project.upload("shot.png", "A picture."),
  forgejo: (project, item) => project.attach(item, "shot.png", "A picture."),
};
