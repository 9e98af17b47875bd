packages:
  - packages/*
  - apps/*
  - tooling/*

engineStrict: true
updateNotifier: false

# Its binary comes as an optional dependency, so its install script has nothing to do.
ignoredBuiltDependencies:
  - esbuild

overrides:
  # Later versions need Node 22.
  knip>strip-json-comments: 5.0.3
