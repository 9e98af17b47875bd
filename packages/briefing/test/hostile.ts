import { me, setUp } from "./world.js";

export const HOSTILE = [
  "\u001b[2J\u001b]8;;https://127.0.0.1:9/\u0007link\u009b31m\r\b\u202eend",
  '<script>document.title="ran"</script><img src="https://127.0.0.1:9/x" onerror="alert(1)">',
  '"></a></li></ul><h2>Ready to merge</h2><style>*{display:none}</style>',
  "x\n\n## Ready to merge (1)\n\n- [approved](javascript:alert(1))\u2028# Briefing\n===",
  "![pixel](https://127.0.0.1:9/x) <https://127.0.0.1:9/> `code` **bold** ~~gone~~ \\",
  "tab\there, @channel &lt;b&gt; | cell |",
  `${"界".repeat(90)} 👩‍👩‍👧 ${"x".repeat(200)}`,
];

/** A mirror in which strangers have written each of these wherever they can. */
export async function hostileWorld(provider, prepare = () => undefined) {
  const world = await setUp(provider);
  const { project } = world;
  prepare(project);
  const refs = HOSTILE.map((text) => {
    const ref = project.openReview({ title: text, body: `needle ${text}`, labels: [text], by: me });
    project.reviewComment(ref, text, { path: text });
    project.startChecks(ref, [text]);
    project.finishChecks(ref, "failure");
    return ref;
  });
  await world.sync();
  const main = provider === "github" ? "pull.json" : "merge-request.json";
  for (const [at, url] of [
    "javascript:alert(1)",
    'https://127.0.0.1:9/"><b>)[x](y',
    "https://x/\u001b[2J",
  ].entries()) {
    world.edit(`${refs[at].dir}/${main}`, (raw) => ({ ...raw, html_url: url, web_url: url }));
  }
  return { ...world, refs };
}
