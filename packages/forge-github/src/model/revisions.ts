import { field, loose, textField, type Fields, type ReadFile, type Revisions } from "@x/format";

/** The timeline has only force pushes, and names only the head after each. */
export function revisions(raw: Fields, read: ReadFile): Revisions {
  const forced = loose.records(read("events.json")).filter(({ event }) => event === "head_ref_force_pushed");
  const comments = loose.records(read("review-comments.json"));
  return {
    base: textField(raw, "base", "sha"),
    pushes: forced.map((row) => ({
      at: loose.time(row.created_at),
      before: null,
      after: textField(row, "commit_id"),
    })),
    everyPushFromMs: Infinity,
    threads: new Map(
      comments.map((row) => [String(field(row, "id")), { new: textField(row, "original_commit_id") }]),
    ),
  };
}
