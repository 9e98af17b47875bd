import { loose, type Release, type ReleaseFile } from "@x/format";

export function releases(rows: unknown): Release[] {
  return loose.records(rows).flatMap((row) => {
    const at = loose.time(row.published_at);
    return at === null || row.draft
      ? []
      : { tag: loose.text(row.tag_name), at, prerelease: row.prerelease === true };
  });
}

/** A file in another state than "uploaded" is not all there. */
export function releaseFiles(rows: unknown): ReleaseFile[] {
  return loose.records(rows).flatMap((release) =>
    loose
      .records(release.assets)
      .filter(({ id, state }) => Number.isSafeInteger(id) && state === "uploaded")
      .map((asset) => ({
        id: String(asset.id),
        tag: loose.text(release.tag_name),
        name: loose.text(asset.name),
        url: loose.text(asset.browser_download_url),
        bytes: loose.integer(asset.size),
        sha256: /^sha256:([\da-f]{64})$/.exec(loose.text(asset.digest))?.[1] ?? null,
        isLink: false,
      })),
  );
}
