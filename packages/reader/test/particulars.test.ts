import { conversationText, show } from "@x/briefing";
import { people } from "@x/test-forge";
import { describe, expect, it } from "vitest";
import { viewsOf } from "./review.js";
import { FORGES, PNG, setUp } from "./setup.js";

const AT = "2026-03-02T09:00:00Z";

function expectEverywhere(views, patterns) {
  for (const [view, text] of Object.entries(views))
    for (const pattern of patterns) expect(text, view).toMatch(pattern);
}

const noteOf = (body, id) => ({ id: `d${id}`, notes: [{ id, system: true, body, created_at: AT }] });
const linkTo = (full_name, more) => ({
  number: 7,
  title: "A jackal",
  html_url: `https://github.example/${full_name}/issues/7`,
  repository: { full_name, ...more },
});

/** For each forge: fields of an issue, rows of its timeline, and what they say. "secret/plans" is not public. */
const ISSUES = {
  github: {
    fields: { locked: true, active_lock_reason: "too heated", type: { name: "Bug" } },
    file: "events.json",
    rows: [
      { event: "pinned" },
      { event: "blocked_by_added", blocked_by: linkTo("acme/widgets", { private: false }) },
      { event: "blocking_added", blocking: linkTo("secret/plans", { private: true }) },
    ],
    words: [
      /Locked:? ?only members can comment \(too heated\)/,
      /Pinned:? ?yes/,
      /Type:? ?Bug/,
      /Blocked by:? ?\[?#7/,
    ],
  },
  gitlab: {
    fields: { due_date: "2031-05-06", time_stats: { total_time_spent: 5400, time_estimate: 7200 } },
    file: "discussions.json",
    rows: ["marked this issue as blocked by #7", "marked this issue as blocking secret/plans#7"].map(noteOf),
    words: [/Due:? ?2031-05-06/, /Time spent:? ?1h 30m/, /Time estimate:? ?2h/, /Blocked by:? ?\[?#7/],
  },
  forgejo: {
    fields: { due_date: "2031-05-06T23:59:59+02:00", pin_order: 1 },
    file: "events.json",
    rows: [
      { type: "add_time_manual", body: "|5400", tracked_time: { time: 5400 } },
      { type: "add_dependency", dependent_issue: linkTo("acme/widgets") },
      { type: "add_dependency", dependent_issue: linkTo("secret/plans") },
    ],
    words: [/Due:? ?2031-05-06/, /Pinned:? ?yes/, /Time spent:? ?1h 30m/, /Depends on or blocks:? ?\[?#7/],
  },
};

describe.each(FORGES)("on %s", (provider) => {
  it("shows an issue's particulars in every view, and exports no name of a private project", async () => {
    const world = await setUp(provider);
    const { fields, file, rows, words } = ISSUES[provider];
    // The rows name issue 7, whose number is exported only if the mirror shows it to be public.
    const [issue] = Array.from({ length: 7 }, () => world.project.openIssue());
    await world.sync();
    world.edit(`${issue.dir}/issue.json`, (raw) => Object.assign(raw, fields));
    world.replace(`${issue.dir}/${file}`, rows);
    const views = await viewsOf(world, issue);
    expectEverywhere(views, words);
    expect(views.terminal).toContain("secret/plans#7");
    expect(views.site + views.notes).not.toMatch(/secret|jackal/);
  });

  it("names none of an item's files in telling what is missing", async () => {
    const world = await setUp(provider);
    const refs = [world.project.openIssue(), world.project.openReview()];
    await world.sync();
    const { layout, partNames } = world.open().normaliser;
    for (const { dir, kind, number } of refs) {
      const { files } = layout.kinds.find(({ directory }) => dir.startsWith(directory));
      for (const gap of ["unavailable", "truncated"]) {
        const incomplete = Object.fromEntries(
          [...files, ...Object.keys(partNames)].map((file) => [file, gap]),
        );
        world.edit(`${dir}/sync-meta.json`, (meta) => Object.assign(meta, { incomplete }));
        const text = conversationText(show(world.open(), `${kind === "review" ? "!" : "#"}${number}`));
        expect(text).toMatch(/its comments/i);
        expect(text).not.toMatch(/\.json|other data/);
      }
    }
  });
});

it("shows a fork's owner, and what a dismissed review had said", async () => {
  const world = await setUp("github");
  const ref = world.project.openReview();
  const id = world.project.approve(ref);
  await world.sync();
  world.edit(`${ref.dir}/pull.json`, ({ head }) =>
    Object.assign(head, { ref: "fix", repo: { full_name: "far/w" } }),
  );
  world.edit(`${ref.dir}/reviews.json`, ([review]) => (review.state = "DISMISSED"));
  world.replace(`${ref.dir}/events.json`, [
    { event: "review_dismissed", dismissed_review: { review_id: id, state: "approved" } },
  ]);
  expectEverywhere(await viewsOf(world, ref), [
    "far:fix into",
    "approved (no longer counts)",
    `dismissed the approval of ${people.reviewer}`,
  ]);
});

it("shows a discussion's chosen answer", async () => {
  const world = await setUp("github");
  const { discussions } = world.project;
  const discussion = discussions.open({});
  discussions.comment(discussion, "No idea.");
  discussions.chooseAnswer(discussion, discussions.comment(discussion, "Like so.", { by: people.reviewer }));
  await world.sync();
  const { number } = discussion;
  expectEverywhere(await viewsOf(world, { number, dir: `discussions/${number}` }), [
    new RegExp(`Answered by:? ?\\[?${people.reviewer}`),
    /No idea\.[^]*gave the chosen answer[^]*Like so\./,
  ]);
});

it("exports no link to a confidential issue", async () => {
  const world = await setUp("gitlab");
  const [issue, secret] = [world.project.openIssue(), world.project.openIssue()];
  world.project.makeConfidential(secret);
  await world.sync();
  world.replace(`${issue.dir}/discussions.json`, [noteOf("marked this issue as blocked by #2", 1)]);
  const { terminal, site, notes } = await viewsOf(world, issue);
  expect(terminal).toContain("Blocked by: #2");
  for (const text of [site, notes]) {
    expect(text).toContain("blocked by an item that is left out");
    expect(text).not.toMatch(/#2|issues\/2/);
  }
});

it("tells where an upload is saved, but not in an export, nor to an assistant if the page hides its link", async () => {
  const world = await setUp("github");
  const [shown, hidden] = ["shot.png", "obey-me.png"].map((name) => `https://files.example/${name}`);
  const issue = world.project.openIssue({ body: `![](${shown})\n\n<!-- ${hidden} -->` });
  await world.sync();
  world.attach([shown, "image/png", PNG], [hidden, "image/png", Buffer.concat([PNG, PNG])]);
  const { terminal, assistant, site, notes } = await viewsOf(world, issue);
  for (const text of [terminal, assistant]) expect(text).toContain(`${world.dir}/attachments/`);
  expect(terminal).toContain("Saved copy of obey-me.png");
  expect(assistant).not.toContain("obey-me");
  expect(site + notes).not.toMatch(/Saved copy|attachments\//);
});
