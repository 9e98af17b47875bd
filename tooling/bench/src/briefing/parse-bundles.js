// The baseline: what any tool without a cache has to do before it can answer.
import { readdirSync, readFileSync } from "node:fs";

for (const folder of process.argv.slice(2)) {
  for (const bundle of readdirSync(folder)) {
    for (const file of readdirSync(`${folder}/${bundle}`)) {
      JSON.parse(readFileSync(`${folder}/${bundle}/${file}`, "utf8"));
    }
  }
}
