// Copies the files that belong to no item, and that a mirror may lack: the weekly lists and the attachments.
import { lstatSync } from "node:fs";
import { join, posix } from "node:path";
import {
  ABOUT_FILE,
  attachmentIndex,
  ATTACHMENTS_DIRECTORY,
  ATTACHMENTS_INDEX,
  countLeftOut,
  isRecord,
  loose,
  publishableAttachments,
  readAttachments,
  readIntactJson,
  screenFile,
  serialise,
  type Attachment,
} from "@x/format";
import { scanLinks, type Store } from "@x/mirror";
import type { Transaction } from "@x/push-daemon";
import { isRealDirectory, parseIfIntact } from "./bundle.js";
import type { Mirror } from "./mirror.js";
import type { CommitPlan } from "./plan.js";
import type { Omission, Tip } from "./tip.js";

export interface StagedExtra {
  changed: boolean;
  /** The paths that are damaged or links. */
  faulty: string[];
}

type Index = Record<string, Attachment>;

function exists(dir: string, name: string): boolean {
  return lstatSync(join(dir, name), { throwIfNoEntry: false }) !== undefined;
}

/** Some forges give a release no id. */
function idsOf(rows: unknown): Set<unknown> {
  return new Set(loose.records(rows).map((row) => row.id ?? row.tag_name));
}

export async function stageWeeklyFile(
  tx: Transaction,
  { dir }: Mirror,
  { rule }: CommitPlan,
  name: string,
): Promise<StagedExtra & { omission?: Omission; isStillInHistory?: boolean }> {
  const rows = readIntactJson(join(dir, name));
  if (!(name === ABOUT_FILE ? isRecord(rows) : Array.isArray(rows)))
    return { changed: false, faulty: exists(dir, name) ? [name] : [] };
  const { value, leftOut } = screenFile(rule, name, rows);
  const counts = countLeftOut({ leftOut });
  const state = leftOut.some(({ keep }) => !keep) ? "cut" : undefined;
  const omission = Object.keys(counts).length > 0 ? ({ counts, state } as const) : undefined;
  // A release that is a draft again is private only in the new list, so rows are matched by their ids.
  const committed = omission ? loose.records(parseIfIntact(await tx.readFile(name))) : [];
  const [stored, kept] = [idsOf(rows), idsOf(value)];
  const isStillInHistory = [...idsOf(committed)].some((id) => stored.has(id) && !kept.has(id));
  return { changed: await tx.writeFile(name, serialise(value)), faulty: [], omission, isStillInHistory };
}

/** Keeps the links of the texts that are given out. A frozen item keeps those that were committed already. */
async function screenIndex(
  store: Store,
  { forge }: Mirror,
  { rule, ruleDigest }: CommitPlan,
  omissions: Tip["omissions"],
  { wanted, committed }: { wanted: Index; committed: Index },
): Promise<Index> {
  if (!Object.values(omissions).some(({ state }) => state)) return wanted;
  const cache = { name: "published-links", version: ruleDigest };
  const bySource = await scanLinks(store, { normaliser: forge.normaliser, rule, cache });
  const given = new Set(
    [...bySource].flatMap(([path, links]) =>
      omissions[path]?.state === "frozen" ? links.filter((link) => link in committed) : links,
    ),
  );
  return attachmentIndex(Object.entries(wanted).filter(([link]) => given.has(link)));
}

/** Without the plan's `attachments`, it adds none, but still takes out those that must leave the tree. */
export async function stageAttachments(
  tx: Transaction,
  store: Store,
  mirror: Mirror,
  plan: CommitPlan,
  omissions: Tip["omissions"],
): Promise<StagedExtra> {
  const { dir } = mirror;
  const committed = loose.record(parseIfIntact(await tx.readFile(ATTACHMENTS_INDEX))) as Index;
  const isAskedFor = plan.attachments || Object.keys(committed).length > 0;
  if (!isAskedFor || !exists(dir, ATTACHMENTS_DIRECTORY)) return { changed: false, faulty: [] };
  if (!isRealDirectory(dir, ATTACHMENTS_DIRECTORY) || !isRecord(readIntactJson(join(dir, ATTACHMENTS_INDEX))))
    return { changed: false, faulty: [ATTACHMENTS_INDEX] };

  const current = plan.everything ? attachmentIndex(readAttachments(dir)) : publishableAttachments(dir);
  const wanted = plan.attachments
    ? current
    : attachmentIndex(Object.entries(committed).filter(([link]) => link in current));
  const index = await screenIndex(store, mirror, plan, omissions, { wanted, committed });
  const sizes = new Map(
    Object.values(index).flatMap((entry) => ("file" in entry ? [[entry.file, entry.bytes]] : [])),
  );
  const inTree = new Set(
    (await tx.list(ATTACHMENTS_DIRECTORY)).map(({ name }) => posix.join(ATTACHMENTS_DIRECTORY, name)),
  );
  const staged: StagedExtra = {
    changed: await tx.writeFile(ATTACHMENTS_INDEX, serialise(index)),
    faulty: [],
  };
  // A file leaves the tree when the text that linked to it does.
  for (const path of inTree) if (path !== ATTACHMENTS_INDEX && !sizes.has(path)) await tx.deleteFile(path);
  for (const [path, bytes] of plan.attachments ? sizes : []) {
    // An attachment never changes, so one that is committed is not read again.
    if (inTree.has(path)) continue;
    const stats = lstatSync(join(dir, path), { throwIfNoEntry: false });
    if (stats?.isFile() && stats.size === bytes)
      staged.changed = await tx.writeFileFrom(path, join(dir, path));
    else staged.faulty.push(path);
  }
  return staged;
}
