// What in GitLab's JSON is private, or is a copy of another item's text.
import {
  CODE_DIRECTORY,
  WIKI_DIRECTORY,
  field,
  loose,
  omit,
  pick,
  privateField,
  type Fields,
  type PrivatePlace,
  type Surroundings,
} from "@x/format";
import {
  isForeignBranchNote,
  isNoteAboutCode,
  isNoteAboutContacts,
  namesHiddenOriginal,
  withoutHiddenItems,
  withoutOutsiders,
} from "./private-references.js";

/** Only maintainers get these. The address of an import can hold a token, and its error repeats it. */
export const SECRET_FIELDS = ["runners_token", "import_url", "import_error"];

/** The texts of a project that a visitor sees. Its other settings hold addresses, templates and the names of groups. */
const PUBLIC_PROJECT_FIELDS = new Set([
  ...[
    "description",
    "description_html",
    "name",
    "name_with_namespace",
    "path",
    "path_with_namespace",
    "namespace",
  ],
  ...[
    "created_at",
    "updated_at",
    "last_activity_at",
    "default_branch",
    "topics",
    "tag_list",
    "license",
    "visibility",
  ],
  ...["ssh_url_to_repo", "http_url_to_repo", "web_url", "readme_url", "avatar_url", "license_url", "_links"],
  // A visitor does not see these, but they hold only numbers and fixed words.
  ...["merge_method", "squash_option", "permissions"],
]);

function memberFields(project: Fields): string[] {
  const isPlainSetting = ([name, value]: [string, unknown]): boolean =>
    value === null ||
    typeof value === "boolean" ||
    typeof value === "number" ||
    name.endsWith("_access_level");
  return Object.entries(project)
    .filter((entry) => !PUBLIC_PROJECT_FIELDS.has(entry[0]) && !isPlainSetting(entry))
    .map(([name]) => name);
}

const FEATURES = ["issues", "merge_requests", "repository", "builds", "releases"];
export const ACCESS_FIELDS = ["visibility", "public_jobs", ...FEATURES.map((name) => `${name}_access_level`)];

/** A public project can keep each feature for its members. In a private one, that setting hides nothing further. */
function isForMembers({ project }: Pick<Surroundings, "project">, ...features: string[]): boolean {
  return (
    project.visibility === "public" && features.some((name) => project[`${name}_access_level`] === "private")
  );
}

export function restrictedRepositories(project: Fields): string[] {
  return Object.entries({ repository: CODE_DIRECTORY, wiki: WIKI_DIRECTORY }).flatMap(
    ([feature, directory]) => (isForMembers({ project }, feature) ? directory : []),
  );
}

function hidesPipelines(around: Surroundings): boolean {
  return isForMembers(around, "builds", "repository");
}

const NOTES = ["discussions.json"];
/** A merge request's diff repeats the whole of it. */
const OF_MERGE_REQUEST = ["merge-request.json", "changes.json"];

function maskedNotes(noun: string, mask: (body: string, around: Surroundings) => string): PrivatePlace {
  return {
    privacy: "restricted",
    noun,
    files: NOTES,
    field: "system",
    when: ({ body }, around) => mask(loose.text(body), around) !== loose.text(body),
    keep: (note, around) => ({ ...note, body: mask(loose.text(note.body), around) }),
  };
}

export const PRIVATE_PLACES: readonly PrivatePlace[] = [
  ...SECRET_FIELDS.map((name) => privateField(name, { privacy: "secret", files: ["project.json"] })),

  {
    privacy: "copy",
    noun: "cross-referenced text",
    files: ["issue.json"],
    field: "epic",
    when: (issue) => field(issue, "epic", "title") !== undefined,
    keep: (issue) => ({ ...issue, epic: pick(loose.record(issue.epic), "id", "iid", "group_id") }),
  },

  { privacy: "restricted", noun: "confidential issue", files: ["issue.json"], field: "confidential" },
  // Older servers call an internal note confidential.
  { privacy: "restricted", noun: "internal note", files: NOTES, field: "internal" },
  { privacy: "restricted", noun: "internal note", files: NOTES, field: "confidential" },
  {
    privacy: "restricted",
    files: NOTES,
    field: "notes",
    when: ({ notes }) => loose.records(notes).length === 0,
  },
  {
    privacy: "restricted",
    noun: "members-only note",
    files: NOTES,
    field: "system",
    when: (note, around) =>
      isNoteAboutContacts(note) ||
      isForeignBranchNote(note, around) ||
      (isForMembers(around, "repository") && isNoteAboutCode(note)),
  },
  maskedNotes("outside address", withoutOutsiders),
  { ...maskedNotes("private reference", withoutHiddenItems), namesItems: true },
  {
    privacy: "restricted",
    noun: "private reference",
    files: ["issue.json"],
    field: "closed_as_duplicate_of",
    namesItems: true,
    when: namesHiddenOriginal,
    keep: (links) => ({ ...links, closed_as_duplicate_of: null }),
  },
  // An issue has these only for those who can read its epic, and they do not tell whether a visitor can.
  ...["epic", "epic_iid"].map((name) => privateField(name, { privacy: "restricted", files: ["issue.json"] })),
  ...["service_desk_reply_to", "external_author"].map((name) =>
    privateField(name, { privacy: "restricted", noun: "e-mail address", files: ["issue.json", ...NOTES] }),
  ),
  ...["runner", "runner_manager"].map((name) =>
    privateField(name, { privacy: "restricted", files: ["failed-jobs.json"] }),
  ),
  {
    privacy: "restricted",
    files: ["project.json"],
    field: "path_with_namespace",
    when: (project) => memberFields(project).length > 0,
    keep: (project) => omit(project, ...memberFields(project)),
  },

  // An embedded milestone or pipeline has an `iid` too, but no count of notes. Only a merge request has branches.
  {
    privacy: "restricted",
    noun: "members-only item",
    files: ["issue.json", "merge-request.json"],
    field: "iid",
    when: (item, around) =>
      "user_notes_count" in item &&
      ("source_branch" in item
        ? isForMembers(around, "merge_requests", "repository")
        : isForMembers(around, "issues")),
  },
  ...["head_pipeline", "pipeline"].map((name) =>
    privateField(name, {
      privacy: "restricted",
      files: OF_MERGE_REQUEST,
      when: (_, around) => hidesPipelines(around),
    }),
  ),
  {
    privacy: "restricted",
    noun: "members-only pipeline",
    files: ["pipeline.json"],
    field: "status",
    when: (_, around) => hidesPipelines(around),
  },
  {
    privacy: "restricted",
    noun: "members-only job",
    files: ["failed-jobs.json"],
    field: "stage",
    when: (_, around) => hidesPipelines(around) || around.project.public_jobs === false,
  },
  {
    privacy: "restricted",
    noun: "members-only release",
    files: ["releases.json"],
    field: "tag_name",
    when: (_, around) => isForMembers(around, "releases", "repository"),
  },
  // Labels and milestones are open to whoever can read either kind of item.
  {
    privacy: "restricted",
    noun: "members-only label or milestone",
    files: ["labels.json", "milestones.json"],
    field: "id",
    when: (_, around) =>
      isForMembers(around, "issues") && isForMembers(around, "merge_requests", "repository"),
  },
];
