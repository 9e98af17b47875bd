// Where each forge keeps something private. `planted-mirror.ts` says what a recipe is.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { startForgejo, startGitHub, startGitLab } from "@x/test-forge";

const AT = "2026-01-02T03:04:05Z";

const github = {
  forge: "github",
  start: () => startGitHub({ quota: false }),
  onForge({ project, word }) {
    project.addRelease("v9", { draft: true, body: word("draft", "draft release") });
  },
  inFiles({ word, edit, issue, review, erased }) {
    const elsewhere = (name) => `https://github.example/acme/${word("restricted", name)}`;
    const privateIssue = (name) => ({
      number: 5,
      title: word("copy", `${name} title`),
      html_url: `${elsewhere(`${name} address`)}/issues/5`,
      repository: { full_name: `acme/${word("restricted", `${name} repository`)}`, private: true },
    });
    edit(`issues/${issue.number}/events.json`, (events) => {
      // A sync has given this copy the current words, but an older or a killed one need not have.
      events.find(({ source }) => source).source.issue.body = erased;
      const source = { issue: { ...privateIssue("mention"), body: word("copy", "mention body") } };
      source.issue.repository.temp_clone_token = word("never", "embedded clone token");
      events.push(
        { event: "cross-referenced", created_at: AT, source },
        { event: "sub_issue_added", created_at: AT, sub_issue: privateIssue("sub-issue") },
        {
          event: "blocked_by_added",
          created_at: AT,
          blocked_by: { number: 5, html_url: `${elsewhere("blocker")}/issues/5` },
        },
        {
          event: "referenced",
          created_at: AT,
          commit_id: "a".repeat(40),
          commit_url: `${elsewhere("commit")}/commits/a`,
        },
        {
          event: "added_to_project",
          created_at: AT,
          project_card: { column_name: word("restricted", "column") },
        },
      );
    });
    const ownFields = {
      pinned_comment: { id: 1, body: word("copy", "pinned comment") },
      parent_issue_url: `${elsewhere("parent")}/issues/1`,
      issue_field_values: [{ value: word("restricted", "issue field") }],
    };
    edit(`issues/${issue.number}/issue.json`, (own) => Object.assign(own, ownFields));
    edit("open-issues.json", (rows) => Object.assign(rows[0], ownFields));

    const pull = `pulls/${review.number}`;
    const draftComment = (name) => ({
      id: 2,
      pull_request_review_id: 77,
      path: "a",
      body: word("never", name),
    });
    edit(`${pull}/reviews.json`, (rows) =>
      rows.push({ id: 77, state: "PENDING", body: word("never", "pending review") }),
    );
    edit(`${pull}/review-comments.json`, (rows) => rows.push(draftComment("pending code comment")));
    edit(`${pull}/events.json`, (events) =>
      events.push(
        {
          event: "reviewed",
          id: 77,
          state: "pending",
          body: word("never", "pending review on the timeline"),
        },
        { event: "line-commented", comments: [draftComment("pending code comment on the timeline")] },
        {
          event: "review_requested",
          created_at: AT,
          requested_team: { slug: word("restricted", "asked team") },
        },
      ),
    );
    edit(`${pull}/pull.json`, (own) => {
      own.requested_teams = [{ slug: word("restricted", "awaited team") }];
      own.base.repo.temp_clone_token = word("never", "clone token");
      own.base.repo.security_and_analysis = { secret_scanning: { status: word("restricted", "scanning") } };
    });
  },
};

const forgejo = {
  forge: "forgejo",
  host: "localhost",
  start: () => startForgejo({ flavour: "forgejo" }),
  // An upload belongs to an item, which lists it whether or not a text links to it.
  upload({ server, project }, item, name, content) {
    const owner = item ? project : server.addProject("acme/other");
    return owner.attach(item ?? owner.openIssue(), name, content);
  },
  onForge({ project, word, review }) {
    project.addRelease("v9", { draft: true, body: word("draft", "draft release") });
    project.startReview(review, 1, { body: word("unstored", "review that the server shows") });
  },
  inFiles({ word, edit, issue, review, erased }) {
    function privateIssue(name) {
      const repository = `acme/${word("restricted", `${name} repository`)}`;
      return {
        number: 5,
        title: word("copy", `${name} title`),
        body: word("copy", `${name} body`),
        html_url: `https://forgejo.example/${repository}/issues/5`,
        repository: { full_name: repository },
      };
    }
    const commitRef = (repository, subject) => ({
      type: "commit_ref",
      created_at: AT,
      ref_commit_sha: "a".repeat(40),
      body: `<a href="/${repository}/commit/a">${subject} for /acme/widgets/issues/1</a>`,
    });
    edit(`issues/${issue.number}/events.json`, (events) => {
      const { ref_issue: own } = events.find(({ ref_issue: source }) => source);
      own.body = erased;
      const source = privateIssue("mention");
      const comment = (item, name) => ({
        id: 3,
        html_url: `${item.html_url}#issuecomment-3`,
        body: word("copy", name),
      });
      events.push(
        {
          type: "comment_ref",
          created_at: AT,
          ref_issue: source,
          ref_comment: comment(source, "outside comment"),
        },
        { type: "comment_ref", created_at: AT, ref_issue: own, ref_comment: comment(own, "own comment") },
        {
          type: "comment_ref",
          created_at: AT,
          ref_issue: own,
          ref_comment: {
            id: 4,
            html_url: `${own.html_url}#issuecomment-4`,
            pull_request_url: own.html_url,
            body: word("never", "pending review that mentions an issue"),
          },
        },
        commitRef(`acme/${word("restricted", "commit repository")}`, word("copy", "outside commit")),
        { type: "add_dependency", created_at: AT, dependent_issue: privateIssue("dependency") },
        { type: "stop_tracking", created_at: AT, tracked_time: { issue: privateIssue("tracked") } },
      );
    });
    const account = {
      email: `${word("restricted", "address")}@example.com`,
      login_name: word("restricted", "directory name"),
    };
    edit(`issues/${issue.number}/issue.json`, ({ user }) => Object.assign(user, account));
    edit("open-issues.json", ([{ user }]) => Object.assign(user, account));

    const pull = `pulls/${review.number}`;
    edit(`${pull}/reviews.json`, (rows) =>
      rows.push({ id: 77, state: "PENDING", body: word("never", "pending review") }),
    );
    edit(`${pull}/events.json`, (events) =>
      events.push({
        type: "review",
        review_id: 78,
        created_at: AT,
        body: word("never", "pending review on the timeline"),
      }),
    );
    edit(`${pull}/review-comments.json`, (rows) =>
      rows.push({
        id: 2,
        pull_request_review_id: 77,
        path: "a",
        body: word("never", "pending code comment"),
      }),
    );
    edit(`${pull}/pull.json`, ({ head }) => {
      head.repo = { id: 9, private: true, full_name: `acme/${word("restricted", "private fork")}` };
    });
  },
};

const gitlab = {
  forge: "gitlab",
  host: "localhost",
  start: () => startGitLab(),
  upload: ({ project }, _item, name, content) => project.upload(name, content),
  onForge({ project, word, words, picture, issue, review }) {
    for (const state of ["open", "closed"]) {
      const title = word("confidential", `${state} confidential title`);
      const secret = project.openIssue({ title, body: word("confidential", `${state} confidential body`) });
      project.comment(
        secret,
        word("confidential", `${state} confidential comment`) + picture(secret, "confidential", state),
      );
      project.makeConfidential(secret);
      project.crossReference(issue, secret);
      // A number is no word, so the whole note stands for it.
      words.set(`mentioned in issue #${secret.number}`, "restricted");
      if (state === "closed") project.close(secret);
    }
    project.internalNote(
      issue,
      word("confidential", "internal note") + picture(issue, "confidential", "internal note"),
    );
    project.internalNote(review, word("confidential", "internal note on a review"));
    project.addTodo(issue, { body: word("personal", "to-do") });
    project.startChecks(review);
    project.finishChecks(review, "failure");
  },
  inFiles({ word, edit, issue, review }) {
    edit("project.json", (project) => {
      for (const name of ["runners_token", "import_url", "import_error"]) project[name] = word("never", name);
      project.service_desk_address = `${word("restricted", "service desk")}@example.com`;
    });
    const ownFields = {
      epic: {
        id: 1,
        title: word("copy", "epic"),
        url: `/groups/${word("restricted", "epic group")}/-/epics/1`,
      },
      epic_iid: 1,
      _links: { closed_as_duplicate_of: `/api/v4/projects/${word("restricted", "original")}/issues/1` },
      service_desk_reply_to: `${word("restricted", "customer")}@example.com`,
    };
    edit(`issues/${issue.number}/issue.json`, (own) => Object.assign(own, ownFields));
    edit("open-issues.json", (rows) =>
      Object.assign(
        rows.find(({ iid }) => iid === issue.number),
        ownFields,
      ),
    );
    edit(`issues/${issue.number}/discussions.json`, (discussions) => {
      const notes = [
        { body: word("confidential", "note of an old server"), confidential: true },
        { body: word("confidential", "note of a new server"), internal: true },
        { body: "By e-mail.", external_author: `${word("restricted", "sender")}@example.com` },
        { body: `mentioned in issue acme/${word("restricted", "other project")}#3`, system: true },
        {
          body: `mentioned in issue ${word("restricted", "group of a namesake")}/acme/widgets#3`,
          system: true,
        },
        { body: `mentioned in snippet acme/${word("restricted", "project of a snippet")}$3`, system: true },
        { body: `mentioned in design #99[${word("restricted", "design")}.png]`, system: true },
        { body: `mentioned in wiki page [wiki_page:acme/${word("restricted", "wiki")}:Home]`, system: true },
        {
          body: `created branch [\`a\`](/acme/${word("restricted", "fork")}/-/compare/main...a)`,
          system: true,
        },
        { body: `added ${word("restricted", "participant")}@example.com`, system: true },
      ];
      discussions.push(
        ...notes.map((note, at) => ({ id: `d${at}`, notes: [{ id: 900 + at, created_at: AT, ...note }] })),
      );
      discussions.push({
        id: word("restricted", "thread of internal notes"),
        notes: [{ id: 999, internal: true }],
      });
    });
    edit(`merge-requests/${review.number}/failed-jobs.json`, ([job]) => {
      job.runner = { description: word("restricted", "runner") };
      job.runner_manager = { ip_address: word("restricted", "runner address") };
    });
  },
};

/** A public project that shows a visitor none of its features. The words that were public elsewhere are not here. */
const gitlabForMembers = {
  ...gitlab,
  onForge({ project, word, review }) {
    project.retitle(review, word("confidential", "review title"));
    project.labels.push(word("restricted", "label"));
    project.addRelease("v9", { body: word("restricted", "release") });
  },
  inFiles({ words, edit }) {
    for (const [text, sort] of words) words.set(text, sort.replace("public", "confidential"));
    edit("project.json", (project) =>
      Object.assign(project, { issues_access_level: "private", repository_access_level: "private" }),
    );
  },
};

const gitlabWithPrivatePipelines = {
  ...gitlab,
  onForge({ project, word, review }) {
    project.startChecks(review, [word("restricted", "job")]);
    project.finishChecks(review, "failure");
  },
  inFiles({ dir, word, edit, review }) {
    edit("project.json", (project) => (project.builds_access_level = "private"));
    const bundle = `merge-requests/${review.number}`;
    edit(`${bundle}/pipeline.json`, (pipeline) => (pipeline.name = word("restricted", "pipeline")));
    edit(
      `${bundle}/merge-request.json`,
      (own) => (own.head_pipeline.ref = word("restricted", "head pipeline")),
    );
    edit(
      `${bundle}/changes.json`,
      (own) => (own.pipeline = { ref: word("restricted", "pipeline of the diff") }),
    );
    writeFileSync(join(dir, "notes.txt"), word("unstored", "stray file"));
  },
};

export const RECIPES = {
  GitHub: github,
  Forgejo: forgejo,
  GitLab: gitlab,
  "GitLab with all features for members only": gitlabForMembers,
  "GitLab with pipelines for members only": gitlabWithPrivatePipelines,
};
