import { BriefingError, conversationText, show, type Mirror } from "@x/briefing";
import { printableJson } from "@x/mirror/read";
import { print, terminal } from "./output.js";
import { openDirectory, openSources, type SourceFlags } from "./sources.js";

/** Picks a configured mirror by the end of its name, which is how a briefing writes it. */
async function configured(name: string, flags: SourceFlags): Promise<Mirror> {
  const { mirrors } = await openSources([], flags);
  const named = (test: (identity: string) => boolean): Mirror[] =>
    mirrors.filter(({ manifest }) => test(manifest.identity.toLowerCase()));
  const [exact] = named((identity) => identity === name.toLowerCase());
  const [only, other] = named((identity) => name === "" || identity.endsWith(`/${name.toLowerCase()}`));
  const mirror = exact ?? (other ? undefined : only);
  if (mirror) return mirror;
  throw new BriefingError(
    "ERR_BAD_ARGUMENT",
    only ? "More than one configured mirror could be meant." : `No configured mirror is called "${name}".`,
    `Give a directory, or one of: ${mirrors.map(({ manifest }) => manifest.identity).join(", ")}.`,
  );
}

async function locate(
  first: string,
  second: string | undefined,
  flags: SourceFlags,
): Promise<[Mirror, string]> {
  if (second !== undefined) return [openDirectory(first), second];
  const [, name = "", reference] = /^(?:(.*)(?=[#!]))?([#!]?\d+)$/.exec(first) ?? [];
  if (reference !== undefined) return [await configured(name, flags), reference];
  throw new BriefingError(
    "ERR_BAD_ARGUMENT",
    "The item's number is missing.",
    "Give it as 12, or in quotes as '!12' for a merge request. A shell drops #12 as a comment.",
  );
}

export async function showCommand(
  first: string,
  second: string | undefined,
  flags: SourceFlags,
): Promise<void> {
  const item = show(...(await locate(first, second, flags)));
  await print(flags.json ? `${printableJson(item)}\n` : conversationText(item, terminal()));
}
