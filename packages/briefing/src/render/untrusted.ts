// Tag characters, direction marks, zero-width characters and variation selectors.
const INVISIBLE = /[\p{Default_Ignorable_Code_Point}\p{Bidi_Control}\ufff9-\ufffb]/gu;
const CONTROLS = /[^\P{Cc}\t\n\r]/gu;

/** Removes characters that a person cannot see but a language model would read. */
export function withoutInvisible(text: string): string {
  return text.replace(INVISIBLE, "").replace(CONTROLS, "");
}

/** Removes what a forge's page would hide from a person: invisible characters and HTML comments. */
export function withoutHidden(text: string): string {
  const visible = withoutInvisible(text);
  let [kept, from] = ["", 0];
  for (let start; (start = visible.indexOf("<!--", from)) >= 0;) {
    const end = visible.indexOf("-->", start + 2);
    if (end < 0) break;
    kept += visible.slice(from, start);
    from = end + 3;
  }
  // An opening that is never closed, or that the removal put together, must not hide what follows it.
  return (kept + visible.slice(from)).replaceAll("<!--", "&lt;!--");
}
