module.exports = {
  hooks: {
    beforePacking(manifest) {
      // These name private packages, and mean nothing outside the workspace.
      delete manifest.devDependencies;
      delete manifest.scripts;
      // The CLI is a bundle. It lists what goes into it as dependencies so that changesets releases it
      // again after any of them changes, which it does not do for devDependencies.
      if (manifest.name === "@x/cli") delete manifest.dependencies;
      return manifest;
    },
  },
};
