import { loose, textField, type Fields, type ReadFile, type Revisions } from "@x/format";
import { DISCUSSIONS_FILE } from "./conversation.js";

/** The note of a push ends in a link that compares it with the head before. The commits' titles stand above it. */
const PUSH_NOTE = /^added \d+ (?:new )?commits?/i;
const PREVIOUS_HEAD = /[?&;]start_sha=([\da-f]{40,64})\)\s*$/;

export function revisions(raw: Fields, read: ReadFile): Revisions {
  const discussions = loose.records(read(DISCUSSIONS_FILE));
  const notes = discussions
    .flatMap((discussion) => loose.records(discussion.notes))
    .filter(({ system, body }) => system === true && PUSH_NOTE.test(loose.text(body)));
  const befores = notes.map(({ body }) => PREVIOUS_HEAD.exec(loose.text(body).slice(-200))?.[1] ?? null);
  const heads = [...befores, textField(raw, "sha")];
  return {
    base: textField(raw, "diff_refs", "base_sha"),
    pushes: notes.map((note, at) => ({
      at: loose.time(note.created_at),
      before: heads[at] ?? null,
      after: heads[at + 1] ?? null,
    })),
    everyPushFromMs: 0,
    threads: new Map(
      discussions.map(({ id, notes }) => {
        const { position } = loose.records(notes)[0] ?? {};
        return [
          loose.text(id),
          { new: textField(position, "head_sha"), old: textField(position, "base_sha") },
        ];
      }),
    ),
  };
}
