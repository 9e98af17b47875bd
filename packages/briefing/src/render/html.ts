// Pages are built only with `markup`, which escapes every value, so that strangers' text stays text.
import { printable } from "@x/format";

/** Text that is HTML already. */
export class Html {
  readonly source: string;

  constructor(source: string) {
    this.source = source;
  }
}

/** What may stand in a template. `false`, null and undefined give nothing, which suits `a && b`. */
export type Content = Html | string | number | false | null | undefined | readonly Content[];

const SPECIAL = /[&<>"]/;

/** Safe between tags, and in an attribute that has double quotes. */
export function escape(text: string): string {
  if (!SPECIAL.test(text)) return text;
  return text
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;")
    .replaceAll('"', "&quot;");
}

function sourceOf(content: Content): string {
  if (typeof content === "string") return escape(content);
  if (content instanceof Html) return content.source;
  if (typeof content === "number") return String(content);
  let source = "";
  if (content) for (const each of content) source += sourceOf(each);
  return source;
}

const unindented = new WeakMap<TemplateStringsArray, string[]>();

/** It is not named `html`, because Prettier would then add white space to the templates. */
export function markup(template: TemplateStringsArray, ...values: Content[]): Html {
  let parts = unindented.get(template);
  if (!parts) unindented.set(template, (parts = template.map((part) => part.replace(/\n\s*/g, "\n"))));
  let source = parts[0] ?? "";
  for (let at = 0; at < values.length; at++) source += sourceOf(values[at]) + (parts[at + 1] ?? "");
  return new Html(source);
}

/** Puts `separator` between those parts that are there. */
export function joined(parts: readonly Content[], separator: string): Content {
  return parts.filter(Boolean).map((part, at) => [at > 0 && separator, part]);
}

const MAY_BE_RIGHT_TO_LEFT = /[\u0590-\uffff]/;

/** A stranger's one line, kept from reordering the words around it. */
export function line(text: string): Content {
  const shown = printable(text, 1000);
  return MAY_BE_RIGHT_TO_LEFT.test(shown) ? markup`<bdi>${shown}</bdi>` : shown;
}

/** Like `line`, but with Markdown's code spans, as a forge shows a title. */
export function lineWithCode(text: string): Content {
  if (!text.includes("`")) return line(text);
  const parts = printable(text, 1000).split(/`([^`]+)`/);
  return markup`<bdi>${parts.map((part, at) => (at % 2 ? markup`<code>${part}</code>` : part))}</bdi>`;
}

/** Such as "confidential" or "hidden as spam". A space follows each. */
export function markPills(marks: readonly string[]): Content {
  return marks.map((mark) => markup`<span class="pill amber">${mark}</span> `);
}
