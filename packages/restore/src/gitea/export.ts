// Writes what `gitea restore-repo` and `forgejo restore-repo` read.
import { writeFileSync } from "node:fs";
import { lfsPath } from "@x/code";
import { bundlePath, pagePath, WIKI_DIRECTORY, type LeftOut, type Normaliser } from "@x/format";
import { aboutOf } from "../about.js";
import { Attachments } from "../attachments.js";
import type { Expected, ExpectedItem } from "../check/expected.js";
import { gap, gapsOfMirror, ItemReader } from "../gaps.js";
import { lfsFilesOf } from "../lfs.js";
import { withNewLinks, withNewReferences, type LinkTargets } from "../links.js";
import { Numbers } from "../numbers.js";
import { labelsFor, milestonesFor } from "../planning.js";
import { attachmentsTag, releasesIn } from "../releases.js";
import { withRemarks } from "../remarks.js";
import { reviewCode } from "../review-code.js";
import { Source, type PrivacyOptions, type SourceItem } from "../source.js";
import { conversationOf } from "./conversation.js";
import { Dump, type Output } from "./dump.js";
import { EMPTY_PATCH, issueOf, milestoneOf, pullOf, type IssueRow } from "./items.js";
import { People } from "./people.js";
import { releaseOfAttachments, releaseRow } from "./releases.js";
import { copyWiki, Repository } from "./repository.js";

/** With any other type, the server hands each text to the local user who has its author's id at that service. */
const PLAIN_GIT = "1";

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

export interface JobOptions {
  signal: AbortSignal | undefined;
  /** Told of each item, and of what a check must find of it. */
  onItem?: (item: SourceItem, expected: ExpectedItem, displaced: number) => void;
}

/** What the parts of one export share. */
interface Job extends JobOptions {
  source: Source;
  output: Output;
  numbers: Numbers;
  people: People;
  attachments: Attachments;
  /** The tag of the release that holds those. */
  tag: string;
  listed: ReturnType<typeof releasesIn>;
  link: (text: string) => string;
  retitle: (title: string) => string;
  repository: Repository;
  /** Stands in for a time that is not known. */
  fallbackAt: string;
}

async function beginJob(source: Source, output: Output, options: JobOptions): Promise<Job> {
  const { manifest, normaliser, keys } = source;
  const numbers = new Numbers(keys, { isShared: normaliser.reviewSigil === "#" });
  const [attachments, tag, listed] = [new Attachments(source), attachmentsTag(source), releasesIn(source)];
  const repository = await Repository.begin(source, output);
  // The server takes a path that starts with a slash to be within the repository, whatever that is called.
  const targets: LinkTargets = {
    source,
    numbers,
    itemPath: ({ number }) => `/issues/${number}`,
    pages: {
      hasCode: repository.codeDir !== undefined,
      hasWiki: source.repository(WIKI_DIRECTORY) !== undefined,
      releases: listed.releases,
      newTag: (release) => release.tag,
    },
    pagePath: (view, rest) => pagePath(view, rest, "src"),
    filePath: (address) => attachments.nameOf(address)?.replace(/^/, `/releases/download/${tag}/`),
  };
  const link = (text: string): string => withNewLinks(targets, text);
  const fallbackAt = manifest.project?.created_at ?? manifest.started_at;
  return {
    ...options,
    source,
    output,
    numbers,
    people: new People(),
    attachments,
    tag,
    listed,
    link,
    retitle: (title) => withNewReferences(targets, title),
    repository,
    fallbackAt,
  };
}

function expectedOf({ key }: SourceItem, row: IssueRow): Omit<ExpectedItem, "texts"> {
  return {
    name: bundlePath(key),
    place: { isReview: key.kind.isReview, number: row.number },
    title: row.title,
    body: row.content,
    state: row.merged ? "merged" : row.state,
    isLocked: row.is_locked,
    isDraft: row.is_draft === true,
    createdAt: row.created,
    labels: row.labels.map(({ name }) => name),
    milestone: row.milestone,
  };
}

async function writeItems(
  job: Job,
  reader: ItemReader,
): Promise<{ issues: IssueRow[]; pulls: IssueRow[]; gaps: string[] }> {
  const { output, numbers, people, link, retitle, repository } = job;
  const [issues, pulls, withoutCode] = [new Array<IssueRow>(), new Array<IssueRow>(), new Array<string>()];
  let displaced = 0;
  for await (const item of reader.all(job.signal)) {
    const { key } = item;
    job.attachments.learnNames(item);
    const { number } = numbers.of(key);
    const code = key.kind.isReview && repository.codeDir ? reviewCode(repository.codeDir, item) : undefined;
    const context = { number, people, code, link, retitle, fallbackAt: item.created_at ?? job.fallbackAt };
    const row = key.kind.isReview
      ? pullOf(item, context, repository.addPull(item, number, code))
      : issueOf(item, context);
    (key.kind.isReview ? pulls : issues).push(row);
    const conversation = conversationOf(item, context);
    for (const name of ["comments", "reviews"] as const)
      if (conversation[name].length > 0) output.write(`${name}/${number}.yml`, conversation[name]);
    displaced += conversation.displaced;
    if (key.kind.isReview && !code) withoutCode.push(bundlePath(key));
    job.onItem?.(item, { ...expectedOf(item, row), texts: conversation.expected }, conversation.displaced);
  }
  output.write("issue.yml", issues);
  output.write("pull_request.yml", pulls);
  writeFileSync(output.pathOf(EMPTY_PATCH), "");
  const gaps = [
    gap("Pull requests that will show a stand-in for their commits", withoutCode),
    gap(
      "Comments on code that will only say where they stood, since that code has changed or is missing",
      displaced,
    ),
  ];
  return { issues, pulls, gaps: gaps.flat() };
}

/** Also gives what a check must find besides the items, and those of the gaps that are the mirror's own. */
export async function writeExport(
  source: Source,
  output: Output,
  options: JobOptions,
): Promise<{
  report: Omit<GiteaExport, "out">;
  expected: Omit<Expected, "items" | "total" | "notKept">;
  lacking: string[];
}> {
  const job = await beginJob(source, output, options);
  const { attachments, listed, repository, link, fallbackAt, signal } = job;
  const reader = new ItemReader(source);
  const { issues, pulls, gaps } = await writeItems(job, reader);
  const rows = [...issues, ...pulls];
  const labels = labelsFor(source, new Set(rows.flatMap((row) => row.labels.map(({ name }) => name))));
  const milestones = milestonesFor(source, new Set(rows.flatMap((row) => row.milestone ?? [])));
  output.write("label.yml", labels);
  output.write(
    "milestone.yml",
    milestones.map((milestone) => milestoneOf(milestone, link, fallbackAt)),
  );

  const own = listed.releases.map((each) => ({ ...each, body: withRemarks([each.remark], link(each.body)) }));
  const ofAttachments = releaseOfAttachments(attachments, job.tag);
  const releases = [...own, ...ofAttachments];
  output.write(
    "release.yml",
    releases.map((release) => releaseRow(release, output, job.people, fallbackAt)),
  );
  const [madeUpTags = []] = [own, ofAttachments].map((each) =>
    repository.addTags(each.flatMap(({ tag, draft }) => (draft ? [] : tag))),
  );

  const about = aboutOf(source);
  const { description, website, topics, branch } = about;
  output.write("topic.yml", { topics });
  output.write("repo.yml", {
    description,
    website,
    default_branch: await repository.finish(branch, output, signal),
    service_type: PLAIN_GIT,
    original_url: "",
  });
  const lfs = await lfsFilesOf(source, output.pathOf("git"), signal);
  for (const { path, name } of lfs.files) output.copy(path, `git/${lfsPath(name)}`);
  const wiki = await copyWiki(source, output, signal);

  const ofFiles = [
    repository.codeDir
      ? gap("Releases whose tags the code lacks, and that will name a stand-in", madeUpTags)
      : "The export has no code. One commit stands in for it, and has the releases' tags.",
    wiki?.gaps ?? [],
  ];
  const lacking = [gapsOfMirror(source), reader.gaps, lfs.gaps, attachments.gaps, listed.gaps].flat();
  const report = {
    name: source.manifest.identity.replace(/.*\//, ""),
    issues: issues.length,
    pulls: pulls.length,
    releases: own.length,
    reviewOffset: pulls.length > 0 ? job.numbers.reviewOffset : 0,
    lfsFiles: lfs.files.length,
    gaps: [...lacking, ...ofFiles.flat(), ...gaps],
    leftOut: source.leftOut,
  };
  // A stand-in for all the code is there to be replaced.
  const repositories = { code: repository.codeDir && output.pathOf("git"), wiki: wiki?.dir, lfs: lfs.files };
  return {
    report,
    lacking,
    expected: {
      about,
      labels,
      milestones: milestones.map((each) => ({ ...each, description: link(each.description) })),
      releases,
      attachments: new Map(),
      repositories,
    },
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
    const { report } = await writeExport(source, dump, { signal: options.signal });
    dump.finish();
    return { out: dump.out, ...report };
  } catch (error) {
    dump.discard();
    throw error;
  }
}
