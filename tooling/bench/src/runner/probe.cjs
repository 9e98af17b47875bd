// Preloaded into a watched process, to report what it holds on descriptor 3 whenever it gets SIGUSR2.
process.on("SIGUSR2", () => {
  const fs = process.getBuiltinModule("node:fs");
  globalThis.gc();
  const { heapUsed, external, rss } = process.memoryUsage();
  const sample = {
    heapMb: (heapUsed + external) / 1e6,
    rssMb: rss / 1e6,
    descriptors: fs.readdirSync("/dev/fd").length,
  };
  fs.writeSync(3, `${JSON.stringify(sample)}\n`);
});
