import { parse } from "parse5";

/** Every element below a node, or of an HTML document, as a browser would parse it. */
export function elements(from, name) {
  const node = typeof from === "string" ? parse(from) : from;
  const all = (node.childNodes ?? []).flatMap((child) => (child.tagName ? [child, ...elements(child)] : []));
  return name ? all.filter(({ tagName }) => tagName === name) : all;
}

export const attribute = (element, name) => element.attrs.find((each) => each.name === name)?.value;

export const withClass = (from, name) =>
  elements(from).filter((element) => attribute(element, "class")?.split(" ").includes(name));

const rawText = (node) => node.value ?? (node.childNodes ?? []).map(rawText).join("");

export const textOf = (from) =>
  rawText(typeof from === "string" ? parse(from) : from)
    .replace(/\s+/g, " ")
    .trim();

export const linkTo = (from, text) =>
  attribute(
    elements(from, "a").find((a) => textOf(a) === text),
    "href",
  );
