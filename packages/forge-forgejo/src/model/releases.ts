import { loose, type Release, type ReleaseFile } from "@x/format";

export function releases(rows: unknown): Release[] {
  return loose.records(rows).flatMap((row) => {
    const at = loose.time(row.published_at);
    return at && !row.draft ? { tag: loose.text(row.tag_name), at, prerelease: row.prerelease === true } : [];
  });
}

/** The server gives a file by its `uuid`. On Forgejo, one of the type "external" only redirects to another site. */
export function releaseFiles(rows: unknown): ReleaseFile[] {
  return loose.records(rows).flatMap((release) =>
    loose
      .records(release.assets)
      .filter(({ uuid }) => /^[\da-f-]{36}$/.test(loose.text(uuid)))
      .map((asset) => ({
        id: loose.text(asset.uuid),
        tag: loose.text(release.tag_name),
        name: loose.text(asset.name),
        url: loose.text(asset.browser_download_url),
        bytes: loose.integer(asset.size),
        sha256: null,
        isLink: asset.type === "external",
      })),
  );
}
