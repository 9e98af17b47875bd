/**
 * Makes a URL, or text that holds some, fit to show: without user names, passwords, query strings,
 * authorization values, any of `secrets`, or control characters other than line feed and tab.
 */
export function redact(text: string, secrets: readonly string[] = []): string {
  let shown = text.replace(/(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu, "");
  for (const secret of secrets.toSorted((a, b) => b.length - a.length)) {
    if (secret !== "") shown = shown.replaceAll(secret, "***");
  }
  return shown
    .replace(/:\/\/\S+/g, (url) => url.replace(/^:\/\/.*@/, "://***@").replace(/\?[^'"]+/, "?***"))
    .replace(/(authorization: *).+/gi, "$1***");
}
