import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

function notice(dir) {
  const { name, version, license } = JSON.parse(readFileSync(join(dir, "package.json"), "utf8"));
  const files = readdirSync(dir).filter((file) => /^(licen[cs]e|notice|copying)/i.test(file));
  if (files.length === 0) throw new Error(`${name} is bundled, but has no licence file.`);
  const texts = files.map((file) => readFileSync(join(dir, file), "utf8").trim());
  return [`===== ${name} ${version} (${license}) =====`, ...texts].join("\n\n");
}

/** The licences of bundled packages ask that their text goes with every copy. */
export function licenceNotices(moduleIds) {
  const dirs = new Set(moduleIds.flatMap((id) => /^.*\/node_modules\/(?:@[^/]+\/)?[^/]+/.exec(id) ?? []));
  return `${[...dirs].map(notice).sort().join("\n\n")}\n`;
}
