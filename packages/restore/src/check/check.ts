// Reads a restored project back, and names all that is missing or differs.
import { messageOf, printable, type FoundItem, type FoundRelease, type Target } from "@x/format";
import type { Earlier } from "../api/earlier.js";
import { statusOf } from "../errors.js";
import type { Reporting } from "../events.js";
import { gap } from "../gaps.js";
import { slotName } from "../numbers.js";
import type { Remotes } from "../remotes.js";
import { labelKey, slotOf } from "../target.js";
import { withoutDraftPrefix } from "../titles.js";
import type { Expected, ExpectedItem } from "./expected.js";
import { checkProject } from "./project.js";
import { checkRepositories } from "./repositories.js";
import { isSameSecond, TextComparer } from "./texts.js";

export interface Check {
  /** How many items and texts were looked for. A description counts as a text. */
  items: number;
  texts: number;
  /** Each names one thing that is missing or differs. */
  problems: string[];
  /** What the target is known not to keep, in whole sentences. */
  notKept: string[];
}

/** How an item's state, labels and milestone differ from what they must be. */
export function wrongFields(target: Target, item: Omit<ExpectedItem, "texts">, found: FoundItem): string[] {
  const has = new Set(found.labels.map((name) => labelKey(target, name)));
  return [
    found.state !== item.state && `it is ${found.state}, not ${item.state}`,
    ...item.labels.map((name) => !has.has(labelKey(target, name)) && `the label "${name}" is missing`),
    item.milestone !== undefined &&
      found.milestone?.trim() !== item.milestone.trim() &&
      `it is not in the milestone "${item.milestone}"`,
  ].filter((each) => typeof each === "string");
}

async function checkItem(
  target: Target,
  texts: TextComparer,
  item: ExpectedItem,
  found: FoundItem,
): Promise<string[]> {
  const title = texts.difference(withoutDraftPrefix(item.title), withoutDraftPrefix(found.title));
  const body = texts.difference(item.body, found.body);
  const own = [
    found.isReview !== item.place.isReview &&
      (found.isReview ? "it is a review, not an issue" : "it is an issue, not a review"),
    title && `the title ${title}`,
    body && `the description ${body}`,
    ...wrongFields(target, item, found),
    item.isLocked && found.locked !== true && "it is not locked",
    item.isDraft === true && found.isReview && found.state === "open" && !found.draft && "it is not a draft",
    item.createdAt && !isSameSecond(found.created_at, item.createdAt) && `it is not dated ${item.createdAt}`,
  ].filter((each) => typeof each === "string");
  if (item.texts.length === 0) return own;
  return target.texts(found).then(
    (entries) => [...own, ...texts.problems(item.texts, entries)],
    (error: unknown) => {
      // Any other failure would be the same for every item.
      if ((statusOf(error) ?? 401) === 401) throw error;
      return [...own, `its comments cannot be read (${messageOf(error).replace(/\.$/, "")})`];
    },
  );
}

async function checkFiles(
  target: Target,
  texts: TextComparer,
  expected: Expected,
  releases: FoundRelease[],
): Promise<string[]> {
  const sizes = new Map(releases.flatMap(({ files }) => files.map(({ url, bytes }) => [url, bytes])));
  const problemAt = async (url: string | undefined, bytes: number): Promise<string | undefined> => {
    const found = url === undefined ? undefined : (sizes.get(url) ?? (await target.uploads?.bytesAt(url)));
    return found === bytes
      ? undefined
      : found === undefined
        ? "is missing"
        : `has ${found} bytes, not ${bytes}`;
  };
  const problems: (string | false | undefined)[] = [];
  const byTag = new Map(releases.map((release) => [release.tag, release]));
  for (const { tag, name, body, draft, prerelease, files } of expected.releases) {
    const found = byTag.get(tag);
    const where = `The release ${tag}`;
    if (!found) {
      problems.push(`${where} is missing`);
      continue;
    }
    const [ofName, ofBody] = [texts.difference(name, found.name), texts.difference(body, found.body)];
    problems.push(
      ofName && `${where}: its name ${ofName}`,
      ofBody && `${where}: its text ${ofBody}`,
      found.draft !== draft && `${where} is ${draft ? "not " : ""}a draft`,
      // A forge without drafts has no pre-releases either.
      target.rules.hasDraftReleases &&
        found.prerelease !== prerelease &&
        `${where} is ${prerelease ? "not " : ""}a pre-release`,
    );
    const urls = new Map(found.files.map((file) => [file.name, file.url]));
    for (const file of files) {
      const problem = await problemAt(urls.get(file.name), file.bytes);
      problems.push(problem && `${where}: the file ${file.name} ${problem}`);
    }
  }
  for (const [url, { name, bytes }] of texts.fileLinks) {
    const problem = await problemAt(url, bytes);
    problems.push(problem && `The attachment ${name} ${problem}`);
  }
  return problems.filter((each) => typeof each === "string");
}

export async function check(
  target: Target,
  expected: Expected,
  found: Earlier,
  remotes: Remotes,
  { onEvent, signal }: Reporting,
): Promise<Check> {
  const texts = new TextComparer(expected.attachments, found);
  const result: Check = { items: 0, texts: 0, problems: [], notKept: [] };
  for (const item of expected.items) {
    signal?.throwIfAborted();
    const slot = slotName(slotOf(target, item.place));
    const there = found.bySlot.get(slot);
    const problems = there
      ? await checkItem(target, texts, item, there)
      : ["it is missing", ...item.texts.map(({ name }) => `${name} is missing`)];
    for (const problem of problems) result.problems.push(`${slot} (${item.name}): ${problem}`);
    result.texts += 1 + item.texts.length;
    onEvent?.({
      type: "progress",
      phase: "checking",
      done: ++result.items,
      total: expected.total,
      name: item.name,
    });
  }
  const ofProject = await checkProject(target, texts, expected);
  const rest = [
    ofProject.problems,
    await checkFiles(target, texts, expected, found.releases),
    await checkRepositories(target, expected.repositories, remotes, signal),
  ];
  return {
    ...result,
    problems: [...result.problems, ...rest.flat()].map((problem) => `${printable(problem)}.`),
    notKept: [
      ...expected.notKept,
      ...ofProject.notKept,
      ...gap("Comments that the forge refused on their lines, and that say where they stood", texts.offLine),
    ],
  };
}
