import { readdirSync } from "node:fs";
import { cpus } from "node:os";
import type { Suite } from "./result.js";

const known = readdirSync(new URL("suites", import.meta.url)).map((file) => file.replace(/\.ts$/, ""));
const asked = process.argv.slice(2);
const unknown = asked.find((name) => !known.includes(name));
if (unknown !== undefined) {
  console.error(`There is no benchmark "${unknown}". Choose from: ${known.join(", ")}.`);
  process.exit(2);
}

console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model ?? "unknown processor"}`);
for (const name of asked.length > 0 ? asked : known.filter((each) => each !== "soak")) {
  const suite = (await import(`./suites/${name}.js`)) as Suite;
  console.log(`\n## ${name}\n\n| Case | Ours | Baseline | Result | Target |\n|-|-|-|-|-|`);
  for await (const row of suite.run()) {
    const target = row.target === undefined ? "" : `${row.target}${row.met ? "" : " (missed)"}`;
    console.log(`| ${row.case} | ${row.ours} | ${row.baseline} | ${row.figure} | ${target} |`);
  }
}
