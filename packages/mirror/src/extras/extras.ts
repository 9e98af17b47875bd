import { ABOUT_FILE, ATTACHMENTS_INDEX, EXTRA_GAPS, notSaved, repositoryMark } from "@x/format";
import { saveAttachments } from "../attachments/save.js";
import type { Context } from "../sync/context.js";
import { noteGap } from "../sync/top-level.js";
import { saveAbout } from "./about.js";
import type { Extra, ExtraOptions } from "./options.js";
import { saveReleaseFiles } from "./release-files.js";
import type { Repositories } from "./repositories.js";

function attachments(context: Context, isWanted: boolean): Extra {
  const { store, connection, forge, signal, due } = context;
  async function save(download: boolean, thorough: boolean): Promise<number> {
    const uploads = connection.uploads?.();
    return uploads
      ? saveAttachments({ store, normaliser: forge.normaliser, uploads, signal, due }, { download, thorough })
      : 0;
  }
  return {
    name: "attachments",
    isWanted,
    gaps: [EXTRA_GAPS.attachments],
    async update(thorough) {
      const lacking = await save(true, thorough);
      noteGap(context, EXTRA_GAPS.attachments, lacking > 0 ? notSaved(lacking) : undefined);
    },
    // An index that exists is kept true also without downloads, since it decides what may be published.
    tend: async (thorough) => store.has(ATTACHMENTS_INDEX) && save(false, thorough),
  };
}

/** The extras of one attempt. The code goes first, since a force push does not wait. */
export function extrasOf(context: Context, options: ExtraOptions): Extra[] {
  const { lfs = false, releaseFiles = false, about = false } = options;
  let loaded: Promise<Repositories> | undefined;
  // Most syncs run no git, and need not load what does.
  const repositories = (): Promise<Repositories> =>
    (loaded ??= import("./repositories.js").then(({ Repositories }) => new Repositories(context)));
  const { code, commits, wiki } = EXTRA_GAPS;
  return [
    {
      name: "code",
      isWanted: lfs || options.code === true,
      gaps: [code, commits, wiki],
      update: async (thorough) => (await repositories()).update(thorough),
      // Somebody who deletes a repository and stops asking for it has not lost it.
      async tend() {
        for (const directory of [code, wiki])
          if (!context.store.has(directory)) await context.store.remove(repositoryMark(directory));
      },
    },
    { name: "about", isWanted: about, gaps: [ABOUT_FILE], update: () => saveAbout(context) },
    attachments(context, options.attachments ?? false),
    {
      name: "release_files",
      isWanted: releaseFiles,
      gaps: [EXTRA_GAPS.releaseFiles],
      update: (thorough) => saveReleaseFiles(context, thorough),
    },
    {
      name: "lfs",
      isWanted: lfs,
      gaps: [EXTRA_GAPS.lfs],
      update: async (thorough) => (await repositories()).saveLfs(thorough),
    },
  ];
}

export async function updateExtras(
  context: Context,
  extras: readonly Extra[],
  thorough: boolean,
): Promise<void> {
  for (const extra of extras) {
    if (extra.isWanted)
      await extra.update(thorough).catch((error: unknown) => noteGap(context, extra.gaps[0], error));
    else {
      await extra.tend?.(thorough);
      for (const gap of extra.gaps) noteGap(context, gap, undefined);
    }
  }
}
