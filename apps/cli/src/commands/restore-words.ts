// What `restore` and the export for Gitea print.
import { plural } from "@x/briefing";
import { describeLeftOut, type LeftOut } from "@x/format";
import { describeDuration, type Check, type Summary } from "@x/restore";
import { warn } from "./reading/output.js";

function section(heading: string, lines: readonly string[]): string[] {
  return lines.length > 0 ? [heading, ...lines.map((line) => `  ${line}`)] : [];
}

export function warnOfGaps({ gaps, leftOut }: { gaps: string[]; leftOut: LeftOut }): void {
  for (const warning of [...gaps, describeLeftOut(leftOut) ?? []].flat()) warn(warning);
}

export function describeOffset(reviewOffset: number): string[] {
  return reviewOffset > 0
    ? [`Each merge request has its number plus ${reviewOffset}, and references to it are rewritten.`]
    : [];
}

export function describePlan(summary: Summary): string[] {
  const { url, forge, isPrivate, counts, itemsThere, writes, leastMs } = summary;
  const nouns: Record<keyof typeof counts, string> = {
    issues: "issue",
    reviews: "review",
    placeholders: "closed placeholder",
    comments: "comment",
    labels: "label",
    milestones: "milestone",
    releases: "release",
    attachments: "attachment",
    lfsFiles: "LFS file",
  };
  const made = [
    ...Object.entries(counts).flatMap(([key, count]) =>
      count > 0 ? plural(count, nouns[key as keyof typeof counts]) : [],
    ),
    ...(summary.hasCode ? ["the code"] : []),
    ...(summary.hasWiki ? ["the wiki"] : []),
  ];
  const time =
    leastMs > 0
      ? `${forge}'s limits make them take at least ${describeDuration(leastMs)}`
      : "no known limit slows them";
  return [
    `${url}, a ${isPrivate ? "private" : "public"} project on ${forge}, gets ${new Intl.ListFormat("en-GB").format(made) || "nothing"}.`,
    ...describeOffset(summary.reviewOffset),
    ...(itemsThere > 0 ? [`An earlier run has made ${plural(itemsThere, "item")}.`] : []),
    `That ${itemsThere > 0 ? "leaves" : "takes"} about ${plural(writes, "write")}, and ${time}.`,
    ...section("It cannot keep these as they were:", summary.notKept),
    ...section("Before you go on:", summary.warnings),
  ];
}

export function describeCheck({ items, texts, problems, notKept }: Check, url: string): string[] {
  const sought = `Checked ${plural(items, "item")} and ${plural(texts, "text")} in ${url}`;
  return [
    ...problems,
    ...section("Known not to be kept as they were:", notKept),
    problems.length > 0
      ? `${sought}: ${plural(problems.length, "thing")} missing or different.`
      : `${sought}: all is there.`,
  ];
}
