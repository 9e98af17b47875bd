import { readFileSync } from "node:fs";

const STYLES = ["base", "page", "lists", "item", "overview", "markdown", "diff"];

export interface Asset {
  type: string;
  text: string;
}

/** A bundler must copy these files, and mend this path. */
function readAsset(name: string): string {
  return readFileSync(new URL(`../assets/${name}`, import.meta.url), "utf8");
}

/** The build makes it from `browser`. A bundler must copy it too. */
export function searchScript(): string {
  return readFileSync(new URL("../dist/search.js", import.meta.url), "utf8");
}

/** What every page loads, by its path from the site's root. */
export function sharedAssets(): Map<string, Asset> {
  return new Map([
    ["assets/style.css", { type: "text/css", text: STYLES.map((name) => readAsset(`${name}.css`)).join("") }],
    ["assets/page.js", { type: "text/javascript", text: readAsset("page.js") + readAsset("place.js") }],
    ["assets/icon.svg", { type: "image/svg+xml", text: readAsset("icon.svg") }],
  ]);
}
