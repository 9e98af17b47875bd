// Preloaded into a measured process, to report what it used on descriptor 3.
process.on("exit", () => {
  process.getBuiltinModule("node:fs").writeSync(3, JSON.stringify(process.resourceUsage()));
});
