// A review with a known diff on each forge, and all the views of an item.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { conversationMarkdown, conversationText, forAssistant, markRead, readItem, show } from "@x/briefing";
import { people } from "@x/test-forge";
import { mainText, setUp } from "./setup.js";

export const PATH = "src/cache.js";
const CODE = Array.from({ length: 12 }, (_, at) => `const value${at + 1} = limit(${at + 1});`);
export const codeOf = (first, last) => CODE.slice(first - 1, last);
const patchUpTo = (last) => ["@@ -0,0 +1,12 @@", ...codeOf(1, last).map((line) => `+${line}`)].join("\n");
const PATCH = patchUpTo(12);

/** How each forge writes the diff of a text and a picture, and a comment's place. */
const SHAPES = {
  github: {
    diff: {
      "files.json": [
        { filename: PATH, status: "added", patch: PATCH },
        { filename: "logo.png", status: "added" },
      ],
    },
    comments: "review-comments.json",
    place: ({ path, first, last, isOutdated }) =>
      last
        ? {
            path,
            ...(isOutdated ? { start_line: null, line: null } : { start_line: first, line: last }),
            original_start_line: first,
            original_line: last,
            diff_hunk: patchUpTo(last),
          }
        : { path, subject_type: "file", line: 1, original_line: 1, diff_hunk: "" },
  },
  gitlab: {
    diff: {
      "changes.json": {
        changes: [
          { new_path: PATH, new_file: true, diff: PATCH },
          { new_path: "logo.png", new_file: true, diff: "Binary files differ\n" },
        ],
      },
    },
    comments: "discussions.json",
    place: ({ path, first, last, isOutdated }, { position }) => ({
      position: {
        head_sha: isOutdated ? "0".repeat(40) : position.head_sha,
        new_path: path,
        ...(last
          ? { new_line: last, line_range: { start: { new_line: first }, end: { new_line: last } } }
          : { position_type: "file" }),
      },
    }),
  },
  forgejo: {
    diff: {
      "files.json": [PATH, "logo.png"].map((filename) => ({ filename, status: "added" })),
      "diff.json": { diff: `diff --git a/${PATH} b/${PATH}\n--- /dev/null\n+++ b/${PATH}\n${PATCH}\n` },
    },
    comments: "review-comments.json",
    place: ({ path, first = 0, last = 0 }) => ({
      path,
      position: first,
      extra_lines_count: last - first,
      diff_hunk: last ? patchUpTo(last) : "",
    }),
  },
};

/** Each thread is `{body, path, first, last, isOutdated}`. Without lines, it is on the whole file. */
export async function withThreads(provider, threads) {
  const world = await setUp(provider);
  const { diff, comments, place } = SHAPES[provider];
  const ref = world.project.openReview();
  const ids = threads.map(({ body }) => world.project.reviewComment(ref, body));
  await world.sync();
  for (const [file, value] of Object.entries(diff)) world.replace(`${ref.dir}/${file}`, value);
  world.edit(`${ref.dir}/${comments}`, (rows) => {
    for (const row of rows.flatMap((each) => each.notes ?? each)) {
      const thread = threads.find(({ body }) => body === row.body);
      if (thread) Object.assign(row, place({ path: PATH, ...thread }, row));
    }
  });
  return { ...world, ref, ids, reference: `!${ref.number}` };
}

/** Twelve threads, of which every fourth is unresolved. Since it was read, one reply and one comment have come. */
export async function longReview(provider) {
  const world = await setUp(provider);
  const { project, sync, open, storage, clock, tick } = world;
  const ref = project.openReview();
  const ids = Array.from({ length: 12 }, (_, at) => {
    tick();
    const id = project.reviewComment(ref, `Point ${at}${"\n\nAnd so on.".repeat(8)}`, { line: at + 1 });
    if (at % 4 !== 0) project.resolveThread(ref, id);
    return id;
  });
  await sync();
  markRead(open(), readItem(open(), `!${ref.number}`, { ...storage, nowMs: clock.now() }).offer(), storage);
  project.reviewComment(ref, "Not settled after all.", { replyTo: ids[5], by: people.contributor });
  // On GitLab, a reply opens a resolved thread again.
  if (provider === "gitlab") project.resolveThread(ref, ids[5]);
  tick();
  project.comment(ref, "One more remark.", { by: people.newcomer });
  await sync();
  return { ...world, ref };
}

const unescaped = (markdown) => markdown.replace(/\\(.)/g, "$1");

/** The text of an item in the views that stay on this machine, and in those that may leave it. */
export async function viewsOf(world, ref, { everything = false } = {}) {
  const reference = `${ref.kind === "review" ? "!" : "#"}${ref.number}`;
  const item = show(world.open(), reference, { earlier: everything });
  const exported = async (format, ending) => {
    await world.export({ format, everything });
    return readFileSync(join(world.out, `${world.pathOf(ref)}${ending}`), "utf8");
  };
  return {
    terminal: conversationText(item),
    markdown: unescaped(conversationMarkdown(item)),
    assistant: unescaped(
      conversationMarkdown(show(forAssistant(world.open()), reference), { untrusted: true }),
    ),
    served: mainText(await (await world.start()).page(world.pathOf(ref))),
    site: mainText(await exported("html", ".html")),
    notes: unescaped(await exported("markdown", ".md")),
  };
}
