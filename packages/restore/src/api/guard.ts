// Refuses a target to which a restore could do harm, or on which it could not keep its promises.
import { findCommits } from "@x/code";
import { compareBranch, listRemote } from "@x/code/push";
import { CODE_DIRECTORY, isSameStamp, type Target } from "@x/format";
import { RestoreError } from "../errors.js";
import { examples } from "../gaps.js";
import type { Remotes } from "../remotes.js";
import type { Source } from "../source.js";
import { slotOf } from "../target.js";
import type { Earlier } from "./earlier.js";
import type { Plan } from "./plan.js";
import { isBlankWiki } from "./push.js";

const START_EMPTY = "Restore into a new project, made without a README or a licence.";

function refuse({ project }: Target, problem: string, hint: string): never {
  throw new RestoreError("ERR_BAD_TARGET", `Nothing was written. ${project.webUrl} ${problem}.`, hint);
}

export interface Consent {
  /** The target is private, and also gets confidential items, internal notes and draft releases. */
  everything?: boolean | undefined;
  /** Everybody may see all that this restore gives out. Without it, the target must be private. */
  mayBePublic?: boolean | undefined;
}

export function guardPrivacy({ project }: Target, { everything, mayBePublic }: Consent): void {
  if (project.isPrivate || (mayBePublic && !everything)) return;
  const [reason, otherwise] = everything
    ? ["--everything includes what only members could see", "leave that option out"]
    : ["this mirror is not known to be public", "add --allow-private if everybody may see it"];
  const message = `Nothing was written. ${project.webUrl} is not private, and ${reason}.`;
  throw new RestoreError("ERR_NOT_PUBLIC", message, `Make the target private, or ${otherwise}.`);
}

/** What can be told without a plan, so that the commonest mistakes are refused at once. */
export function guardItems(
  target: Target,
  { manifest, everything }: Source,
  { ours, foreign, shifted, choices }: Earlier,
): void {
  const { id, createdAt, mayWrite, turnedOff } = target.project;
  const stamp = { id: id ?? NaN, created_at: createdAt ?? "" };
  if (foreign.length > 0 && manifest.project && isSameStamp(manifest.project, stamp))
    refuse(target, "is the project that this mirror was made from, and still has items", START_EMPTY);
  if (foreign.length > 0 && ours.size === 0)
    refuse(
      target,
      `is in use: it has items that are not from this mirror (${examples(foreign)})`,
      START_EMPTY,
    );
  if (shifted.length > 0)
    refuse(
      target,
      `gave other numbers than it should have (${examples(shifted)}), so references would be wrong`,
      START_EMPTY,
    );
  // A placeholder has the number of each item that was left out.
  if (choices && choices.everything !== everything)
    refuse(
      target,
      `was begun ${choices.everything ? "with" : "without"} --everything`,
      `${choices.everything ? "Add that option" : "Leave that option out"} to go on, or restore into a new project.`,
    );
  if (mayWrite === false)
    refuse(
      target,
      "is read-only for this token",
      "Use a token of its owner, and see that it is not archived.",
    );
  if (turnedOff.includes("issues"))
    refuse(target, "has its issues turned off", "Turn them on in its settings.");
}

async function foreignCode(
  source: Source,
  { scratchRepository }: Plan,
  remotes: Remotes,
  signal: AbortSignal | undefined,
): Promise<string[]> {
  const listed = (await listRemote(scratchRepository, await remotes.of("code"), signal))?.refs ?? [];
  const theirs = [...listed].filter(([name]) => /^refs\/(heads|tags)\//.test(name));
  // An earlier run may have pushed what the mirror has moved on from since.
  const hashes = theirs.map(([, hash]) => hash);
  const known = [scratchRepository, source.repository(CODE_DIRECTORY) ?? []]
    .flat()
    .map((dir) => findCommits(dir, hashes));
  return theirs.flatMap(([name], at) => (known.some((found) => found[at]) ? [] : name));
}

async function hasForeignWiki(
  { repositories: { wiki } }: Plan,
  remotes: Remotes,
  signal: AbortSignal | undefined,
): Promise<boolean> {
  const remote = await remotes.of("wiki");
  const head = wiki && (await listRemote(wiki, remote, signal))?.head;
  const comparison = head && (await compareBranch(wiki, remote, head, signal));
  return (
    typeof comparison === "object" && !comparison.hasOurs && comparison.ahead > 0 && !isBlankWiki(comparison)
  );
}

export async function guardPlan(
  target: Target,
  { source, plan, earlier, remotes }: { source: Source; plan: Plan; earlier: Earlier; remotes: Remotes },
  signal: AbortSignal | undefined,
): Promise<void> {
  const { turnedOff } = target.project;
  const { foreign, ours, markers } = earlier;
  const toMake = plan.places.filter(
    (place) => earlier.numbers.highest[slotOf(target, place).sigil] < place.number,
  );
  if (foreign.length > 0 && toMake.length > 0)
    refuse(
      target,
      `has items that are not from this mirror (${examples(foreign)}), so the rest cannot get their numbers`,
      "Restore into a new project, and keep that private until the restore is done.",
    );
  const needs = {
    reviews: toMake.some(({ isReview }) => isReview),
    releases: plan.releases.length + plan.attachmentReleases.length > 0,
  };
  for (const feature of ["reviews", "releases"] as const)
    if (needs[feature] && turnedOff.includes(feature))
      refuse(target, `has its ${feature} turned off`, "Turn them on in its settings.");
  if (ours.size > 0) return;

  const releases = earlier.releases.flatMap(({ tag, body }) => (markers.read(body) ? [] : tag));
  if (releases.length > 0) refuse(target, `is in use: it has releases (${examples(releases)})`, START_EMPTY);
  const refs = await foreignCode(source, plan, remotes, signal);
  if (refs.length > 0) {
    const hint = plan.hasCode ? START_EMPTY : `${START_EMPTY} Push your code once the restore is done.`;
    refuse(target, `is in use: it has code that is not the mirror's (${examples(refs)})`, hint);
  }
  if (!turnedOff.includes("wiki") && (await hasForeignWiki(plan, remotes, signal)))
    refuse(target, "is in use: it has a wiki of its own", START_EMPTY);
}
