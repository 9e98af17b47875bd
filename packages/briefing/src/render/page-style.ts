export const PAGE_STYLE = `
:root {
  color-scheme: light dark;
  --page: #f6f7f9; --card: #fff; --text: #1c2128; --muted: #59636e; --line: #d9dee4; --link: #0a58ca;
  --your_turn: #7a3fd1; --blocked: #c5221f; --ready: #17753a; --unanswered: #8a5a00; --changed: #0a6b8a; --stale: #59636e;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #0f1318; --card: #181d25; --text: #e6ebf1; --muted: #9ba6b2; --line: #2e3641; --link: #79b2ff;
    --your_turn: #c29bff; --blocked: #ff8a80; --ready: #63d389; --unanswered: #e8b64c; --changed: #5cc6e8; --stale: #9ba6b2;
  }
}
* { box-sizing: border-box }
body {
  max-width: 58rem; margin: 0 auto; padding: 2rem 1rem; overflow-wrap: anywhere;
  background: var(--page); color: var(--text); font: 15px/1.45 system-ui, sans-serif;
}
h1 { margin: .75rem 0 1.25rem; font-size: 1.4rem; line-height: 1.3 }
h2, figcaption { margin: 0 0 .4rem; font-size: .95rem; font-weight: 600; color: var(--tint, var(--text)) }
ul { margin: 0; padding: 0; list-style: none }
a { color: inherit; text-decoration: none }
a:hover, a:focus { color: var(--link); text-decoration: underline }
p { margin: .2rem 0 0 }
p:empty { display: none }
footer, p { color: var(--muted); font-size: .85rem }
.amber { color: var(--unanswered) }
section { --tint: var(--stale) }
#up_next, #your_turn { --tint: var(--your_turn) }
#blocked { --tint: var(--blocked) }
#ready { --tint: var(--ready) }
#needs_review { --tint: var(--link) }
#unanswered { --tint: var(--unanswered) }
#changed { --tint: var(--changed) }
section, figure { margin: 0 0 1rem; padding: .8rem 1rem; background: var(--card); border: 1px solid var(--line); border-radius: 8px }
section { border-left: 4px solid var(--tint) }
section li { display: flex; flex-wrap: wrap; align-items: baseline; gap: 0 .6rem; padding: .45rem 0; border-top: 1px solid var(--line); overflow: hidden }
section li > div { flex: 1 1 16rem; min-width: 0 }
.state { color: var(--link); font-weight: 600 }
.reason, .wanted { color: var(--tint) }
.pill.amber { padding: 0 .4rem; border: 1px solid; border-radius: 1rem; font-size: .78rem; white-space: nowrap }
blockquote { margin: .25rem 0 0; padding-left: .6rem; border-left: 2px solid var(--line); font-size: .9rem }
.news { border-color: var(--link) }
.news b, .change { color: var(--link) }
.soft { font-weight: 600; color: var(--muted) }
#up_next h2 { font-size: 1.15rem }
#up_next li { padding: .7rem 0 }
code { font-size: .78rem }
.charts { display: grid; grid-template-columns: repeat(auto-fit, minmax(17rem, 1fr)); gap: 0 1rem }
svg { display: block; width: 100%; font-size: 11px }
svg text { fill: var(--muted) }
.opened { fill: var(--link); color: var(--link) }
.closed { fill: var(--unanswered); color: var(--unanswered) }
`;
