import { escape } from "@x/briefing/html";
import hljs from "highlight.js/lib/common";

/** Some grammars take time by the square of their input, so only this much of one text is highlighted. */
export const HIGHLIGHT_CHARS = 10_000;

/** Escapes code, and shows the invisible marks that would make it read in another order than it runs. */
export function escapeCode(code: string): string {
  return revealMarks(escape(code));
}

function revealMarks(html: string): string {
  return html.replace(
    /[\u202a-\u202e\u2066-\u2069]/g,
    (mark) => `<mark>U+${mark.charCodeAt(0).toString(16).toUpperCase()}</mark>`,
  );
}

/** Highlights only a language that is named: to guess one is slow, and often wrong. */
export function codeBlock(code: string, language: string, highlight: boolean): string {
  const html =
    highlight && hljs.getLanguage(language)
      ? revealMarks(hljs.highlight(code, { language, ignoreIllegals: true }).value)
      : escapeCode(code);
  if (!/^suggestion\b/.test(language)) return `<pre tabindex="0"><code>${html}</code></pre>`;
  const caption = code === "" ? "Suggested change: remove this" : "Suggested change";
  return `<figure class="suggestion"><figcaption>${caption}</figcaption><pre tabindex="0"><code>${html}</code></pre></figure>`;
}
