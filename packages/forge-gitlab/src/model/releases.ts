import { loose, type Release, type ReleaseFile } from "@x/format";

/** The ways in which a server gives a file itself. Whether it is this server is judged when the file is fetched. */
const MAY_BE_OWN = /\/uploads\/[\da-f]+\/|\/packages\/generic\//;

export function releases(rows: unknown): Release[] {
  return loose.records(rows).flatMap((row) => {
    const at = loose.time(row.released_at);
    return at === null || row.upcoming_release === true
      ? []
      : { tag: loose.text(row.tag_name), at, prerelease: false };
  });
}

/** A link can be pointed at another file, so its address is a part of the id. */
export function releaseFiles(rows: unknown): ReleaseFile[] {
  return loose.records(rows).flatMap((release) =>
    loose.records(loose.record(release.assets).links).map((link) => ({
      id: `${loose.integer(link.id) ?? ""} ${loose.text(link.url)}`,
      tag: loose.text(release.tag_name),
      name: loose.text(link.name),
      url: loose.text(link.url),
      bytes: null,
      sha256: null,
      isLink: !MAY_BE_OWN.test(loose.text(link.url)),
    })),
  );
}
