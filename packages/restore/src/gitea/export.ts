// Writes what `gitea restore-repo` and `forgejo restore-repo` read.
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setImmediate as yieldToEvents } from "node:timers/promises";
import { ABOUT_FILE, bundlePath, loose, splitIdentity, type LeftOut, type Normaliser } from "@x/format";
import { gap, gapsOfMirror } from "../gaps.js";
import { withNewLinks, type LinkTargets } from "../links.js";
import { Numbers } from "../numbers.js";
import { reviewCode } from "../review-code.js";
import { Source, type PrivacyOptions } from "../source.js";
import { conversationOf } from "./conversation.js";
import { Dump } from "./dump.js";
import { EMPTY_PATCH, issueOf, labelsOf, pullOf } from "./items.js";
import { People } from "./people.js";
import { labelsFor, milestonesFor } from "./planning.js";
import { Attachments, releasesOf } from "./releases.js";
import { copyWiki, Repository } from "./repository.js";

/** With any other type, the server hands each text to the local user who has its author's id at that service. */
const PLAIN_GIT = "1";
const LONGEST_TOPIC = 50;

export interface GiteaExportOptions extends PrivacyOptions {
  signal?: AbortSignal | undefined;
}

export interface GiteaExport {
  /** Absolute. */
  out: string;
  /** The last part of the project's name. */
  name: string;
  issues: number;
  pulls: number;
  releases: number;
  /** What was added to the number of each merge request, so that none has that of an issue. */
  reviewOffset: number;
  /** How many LFS files the export has. The importer takes none, so they are pushed afterwards. */
  lfsFiles: number;
  /** What will be missing or different, in whole sentences. */
  gaps: string[];
  /** What may not leave the machine. */
  leftOut: LeftOut;
}

/** What the parts of one export share. */
interface Job {
  source: Source;
  dump: Dump;
  numbers: Numbers;
  people: People;
  attachments: Attachments;
  link: (text: string) => string;
  /** The hosts that items' own addresses name. */
  hosts: Set<string>;
  repository: Repository;
  /** Stands in for a time that is not known. */
  fallbackAt: string;
  signal: AbortSignal | undefined;
}

function linkTargets(
  { manifest, normaliser }: Source,
  numbers: Numbers,
  hosts: Set<string>,
  attachments: Attachments,
  hasCode: boolean,
): LinkTargets {
  const names = [splitIdentity(manifest.identity).name, ...(manifest.other_names ?? [])].map((name) =>
    name.toLowerCase(),
  );
  return {
    numbers,
    hasReviewSigil: normaliser.reviewSigil === "!",
    // A server may be installed below a path, which an address then has before the name.
    isOwn: (name, host) =>
      names.some((own) =>
        host
          ? hosts.has(host.toLowerCase()) && `/${name.toLowerCase()}`.endsWith(`/${own}`)
          : name.toLowerCase() === own,
      ),
    itemPath: (number) => `/issues/${number}`,
    codePath: (view, rest) => (hasCode ? `/${view === "file" ? "src" : view}/${rest}` : undefined),
    filePath: (address) => attachments.pathOf(address),
  };
}

async function writeItems(job: Job): Promise<Pick<GiteaExport, "issues" | "pulls" | "gaps">> {
  const { source, dump, numbers, people, link, repository, signal } = job;
  const [issues, pulls, labels, milestones] = [
    new Array<object>(),
    new Array<object>(),
    new Set<string>(),
    new Set<string>(),
  ];
  const [unreadable, incomplete, withoutCode] = [
    new Array<string>(),
    new Array<string>(),
    new Array<string>(),
  ];
  let displaced = 0;
  for (const [at, key] of source.keys.entries()) {
    // Reading and writing never wait, so without this pause no signal would get through.
    if (at % 50 === 0) await yieldToEvents();
    signal?.throwIfAborted();
    const item = source.item(key);
    if (item === "unreadable") unreadable.push(bundlePath(key));
    if (typeof item === "string") continue;
    if (item.url) job.hosts.add(URL.parse(item.url)?.host ?? "");
    job.attachments.learnNames(item);
    const number = numbers.of(key);
    const code = key.kind.isReview && repository.codeDir ? reviewCode(repository.codeDir, item) : undefined;
    const context = { number, people, code, link, fallbackAt: item.created_at ?? job.fallbackAt };
    if (key.kind.isReview) pulls.push(pullOf(item, context, repository.addPull(item, number, code)));
    else issues.push(issueOf(item, context));
    const conversation = conversationOf(item, context);
    for (const name of ["comments", "reviews"] as const)
      if (conversation[name].length > 0) dump.write(`${name}/${number}.yml`, conversation[name]);
    for (const name of labelsOf(item)) labels.add(name);
    if (item.milestone) milestones.add(item.milestone);
    displaced += conversation.displaced;
    if (!item.isWhole) incomplete.push(bundlePath(key));
    if (key.kind.isReview && !code) withoutCode.push(bundlePath(key));
  }
  dump.write("issue.yml", issues);
  dump.write("pull_request.yml", pulls);
  dump.write("label.yml", labelsFor(source, labels));
  dump.write("milestone.yml", milestonesFor(source, milestones, link, job.fallbackAt));
  writeFileSync(dump.pathOf(EMPTY_PATCH), "");
  const gaps = [
    gap("Items that cannot be read, until a sync with --reconcile repairs them", unreadable),
    gap("Items of whose conversation the mirror lacks a part", incomplete),
    gap("Pull requests that will show a stand-in for their commits", withoutCode),
    gap(
      "Comments on code that will only say where they stood, since that code has changed or is missing",
      displaced,
    ),
  ];
  return { issues: issues.length, pulls: pulls.length, gaps: gaps.flat() };
}

async function beginJob(source: Source, dump: Dump, signal: AbortSignal | undefined): Promise<Job> {
  const { manifest, normaliser, keys } = source;
  const numbers = new Numbers(keys, normaliser.reviewSigil === "#");
  const fallbackAt = manifest.project?.created_at ?? manifest.started_at;
  const [hosts, attachments] = [new Set<string>(), new Attachments(source, dump, fallbackAt)];
  const repository = await Repository.begin(source, dump);
  const targets = linkTargets(source, numbers, hosts, attachments, repository.codeDir !== undefined);
  const link = (text: string): string => withNewLinks(targets, text);
  return {
    source,
    dump,
    numbers,
    people: new People(),
    attachments,
    link,
    hosts,
    repository,
    fallbackAt,
    signal,
  };
}

async function write(job: Job): Promise<GiteaExport> {
  const { source, dump, numbers, attachments, repository, signal } = job;
  const { gaps, ...counts } = await writeItems(job);
  const releases = releasesOf(source, dump, job);
  const ofAttachments = attachments.release(job.people);
  dump.write("release.yml", [...releases.rows, ...ofAttachments]);
  const [madeUpTags = []] = [releases.rows, ofAttachments].map((rows) =>
    repository.addTags(rows.flatMap(({ tag_name, draft }) => (draft ? [] : tag_name))),
  );

  const about = loose.record(source.file(ABOUT_FILE));
  dump.write("topic.yml", {
    topics: loose.names(about.topics, "").filter((topic) => Buffer.byteLength(topic) <= LONGEST_TOPIC),
  });
  dump.write("repo.yml", {
    description: loose.text(about.description),
    website: loose.text(about.website),
    default_branch: await repository.finish(loose.text(about.default_branch), signal),
    service_type: PLAIN_GIT,
    original_url: "",
  });
  const { codeDir } = repository;
  const mayHaveLfs =
    codeDir !== undefined && (source.manifest.uses_lfs === true || existsSync(join(codeDir, "lfs")));
  const lfs = mayHaveLfs ? await repository.copyLfs(dump, signal) : { copied: 0, lacking: 0 };

  const ofFiles = [
    codeDir
      ? gap("Releases whose tags the code lacks, and that will name a stand-in", madeUpTags)
      : "The export has no code. One commit stands in for it, and has the releases' tags.",
    gap("LFS files that the mirror lacks, which a sync with --lfs fetches", lfs.lacking),
    await copyWiki(source, dump, signal),
    gap(
      "Attachments that the mirror lacks, and that will not open without the old forge",
      attachments.lacking.size,
    ),
    gap("Release files that the mirror lacks, and that will be links to the old forge", releases.lacking),
  ];
  return {
    out: dump.out,
    name: source.manifest.identity.replace(/.*\//, ""),
    ...counts,
    releases: releases.rows.length,
    reviewOffset: counts.pulls > 0 ? numbers.reviewOffset : 0,
    lfsFiles: lfs.copied,
    gaps: [...gapsOfMirror(source), ...ofFiles.flat(), ...gaps],
    leftOut: source.leftOut,
  };
}

/** `out` must be new or empty. Whether a private project may be exported at all is for the caller to judge. */
export async function exportForGitea(
  dir: string,
  normalisers: readonly Normaliser[],
  out: string,
  options: GiteaExportOptions = {},
): Promise<GiteaExport> {
  const source = new Source(dir, normalisers, options);
  const dump = new Dump(out, source.dir);
  try {
    const report = await write(await beginJob(source, dump, options.signal));
    dump.finish();
    return report;
  } catch (error) {
    dump.discard();
    throw error;
  }
}
