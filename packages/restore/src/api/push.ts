// Gives a target its code, its wiki and its settings. Git makes nothing twice, so a push needs no record in the ledger.
import {
  compareBranch,
  joinHistories,
  lackingRefs,
  listOwn,
  listRemote,
  pushRefs,
  type Comparison,
} from "@x/code/push";
import { codeOf, messageOf, type Target } from "@x/format";
import { RestoreError } from "../errors.js";
import { examples } from "../gaps.js";
import type { Remotes } from "../remotes.js";
import type { Plan } from "./plan.js";
import { attempt, noteRefusal, type Run } from "./run.js";

const WITHOUT_CODE =
  "Check that the token may write code there, and run again. With --no-code, this project does without the reviews' commits for good.";

/** Some forges have no wiki to push to until a first page is made. */
export function isBlankWiki({ isRelated, ahead }: Comparison): boolean {
  return !isRelated && ahead === 1;
}

async function pushLfs(run: Run): Promise<void> {
  const { target, plan, onEvent } = run;
  const { lfs } = plan.repositories;
  const lacking = new Set(
    await target.git.lackingLfs(lfs.map(({ name, bytes }) => ({ oid: name, size: bytes }))),
  );
  for (const [at, file] of lfs.filter(({ name }) => lacking.has(name)).entries()) {
    const send = (): Promise<void> => target.git.uploadLfs(file);
    await attempt(run, `The LFS file ${file.name}`, { kind: "file", id: file.name, send, isMissing: true });
    onEvent?.({ type: "progress", phase: "files", done: at + 1, total: lacking.size, name: file.name });
  }
}

/** The code goes first, since a commit that says "fixes #5" would close that issue if it were there already. */
export async function pushCode(run: Run): Promise<void> {
  const { target, plan, remotes, onEvent, signal } = run;
  const { code } = plan.repositories;
  if (!code) return;
  const [own, remote] = [await listOwn(code), await remotes.of("code")];
  const lacking = await lackingRefs(code, remote, signal);
  const refs = lacking.map(({ name, hash }) => [name, hash] as const);
  // A pushed branch from a stranger's fork would run with the project's secrets, and a pushed tag could publish a package.
  if (plan.hasCode && refs.length > 0)
    await attempt(run, "Turning off CI", { kind: "other", id: "ci", send: () => target.turnOffCi() });
  // GitLab refuses a push whose LFS files it lacks.
  await pushLfs(run);
  if (refs.length > 0)
    onEvent?.({ type: "note", message: `Pushing ${refs.length} branches, tags and reviews' heads.` });

  // A forge makes the first branch that it gets the default one.
  const [first, rest] = [
    refs.filter(([name]) => name === own.head),
    refs.filter(([name]) => name !== own.head),
  ];
  for (const batch of [first, rest]) {
    const refusals = await pushRefs(code, remote, batch, signal).catch((error: unknown) => {
      throw codeOf(error) === "ERR_REMOTE"
        ? new RestoreError("ERR_STOPPED", messageOf(error), WITHOUT_CODE)
        : error;
    });
    const [why] = refusals.values();
    if (why === undefined) continue;
    if (batch === first && lacking.some(({ name, theirs }) => name === own.head && !theirs))
      throw new RestoreError("ERR_STOPPED", `The forge refused the default branch: ${why}`, WITHOUT_CODE);
    noteRefusal(run, `The push of ${examples([...refusals.keys()])}`, why);
  }
  await target.awaitCode?.();
}

export async function needsFirstWikiPage(
  target: Target,
  { repositories: { wiki } }: Plan,
  remotes: Remotes,
  signal: AbortSignal | undefined,
): Promise<boolean> {
  if (!wiki || target.beginWiki || target.project.turnedOff.includes("wiki")) return false;
  return !(await listRemote(wiki, await remotes.of("wiki"), signal));
}

async function pushWikiTo(run: Run, wiki: string): Promise<string | undefined> {
  const { target, remotes, signal } = run;
  if (target.project.turnedOff.includes("wiki")) return "it is turned off. Turn it on, and run again.";
  const [own, remote] = [await listOwn(wiki), await remotes.of("wiki")];
  let there = await listRemote(wiki, remote, signal);
  if (!there?.head && target.beginWiki) {
    const look = async (): Promise<true | undefined> =>
      (await listRemote(wiki, remote, signal))?.head ? true : undefined;
    const send = (): Promise<true> => Promise.resolve(target.beginWiki?.()).then(() => true);
    await attempt(run, "The wiki's first page", { kind: "other", id: "wiki", send, look });
    there = await listRemote(wiki, remote, signal);
  }
  if (!there) return "it has no page yet. Save one with any text in a browser, and run again.";
  const comparison = there.head ? await compareBranch(wiki, remote, there.head, signal) : undefined;
  if (comparison?.hasOurs) return undefined;
  const tip =
    comparison && isBlankWiki(comparison)
      ? await joinHistories(wiki, "Restore the wiki\n")
      : own.refs.get(own.head ?? "");
  const [why] = (await pushRefs(wiki, remote, [[there.head ?? own.head ?? "", tip ?? ""]], signal)).values();
  return why;
}

export async function pushWiki(run: Run): Promise<void> {
  const { wiki } = run.plan.repositories;
  if (!wiki) return;
  const why = await pushWikiTo(run, wiki).catch((error: unknown) => {
    if (codeOf(error) !== "ERR_REMOTE" && codeOf(error) !== "ERR_NO_REPOSITORY") throw error;
    return messageOf(error);
  });
  if (why !== undefined) noteRefusal(run, "The wiki", why);
}

export async function describeProject(run: Run): Promise<void> {
  const { target, plan } = run;
  const { description, website, topics } = plan.about;
  const head = plan.hasCode ? (await listOwn(plan.scratchRepository)).head : undefined;
  // What the owner wrote when making the project stays.
  const texts = (await target.about()).description
    ? {}
    : { ...(description && { description }), ...(website && { website }) };
  const about = { ...texts, ...(head && { branch: head.replace("refs/heads/", "") }) };
  if (Object.keys(about).length + topics.length === 0) return;
  const send = (): Promise<void> => target.describe({ ...about, topics });
  await attempt(run, "The description, topics or default branch", { kind: "other", id: "about", send });
}
