// Words the changelogs. They are for users, so they hold no commit hashes.
module.exports = {
  getReleaseLine: async ({ summary }) => `- ${summary.trim().replace(/\n(?=.)/g, "\n  ")}`,
  getDependencyReleaseLine: async (_changesets, updated) =>
    updated.length === 0
      ? ""
      : `- Uses ${updated.map(({ name, newVersion }) => `${name} ${newVersion}`).join(", ")}.`,
};
