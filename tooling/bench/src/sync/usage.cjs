// Preloaded into a measured process, to report what it used on descriptor 3.
process.on("exit", () => {
  const fs = process.getBuiltinModule("node:fs");
  // The peak in `resourceUsage` starts from that of the parent, which holds a whole test forge.
  const maxRSS = Number(/VmHWM:\s*(\d+)/.exec(fs.readFileSync("/proc/self/status", "utf8"))[1]);
  fs.writeSync(3, JSON.stringify({ ...process.resourceUsage(), maxRSS }));
});
