// The floor of an export: parse every bundle, and render each body once. Nothing is written.
import { readdirSync, readFileSync } from "node:fs";
import markdownIt from "markdown-it";

const markdown = markdownIt({ linkify: true, breaks: true });

for (const folder of process.argv.slice(2)) {
  for (const bundle of readdirSync(folder)) {
    // A timeline repeats the comments of the files beside it.
    const bodies = new Set();
    for (const file of readdirSync(`${folder}/${bundle}`)) {
      const value = JSON.parse(readFileSync(`${folder}/${bundle}/${file}`, "utf8"));
      for (const record of [value].flat()) if (record?.body) bodies.add(record.body);
    }
    for (const body of bodies) markdown.render(body);
  }
}
