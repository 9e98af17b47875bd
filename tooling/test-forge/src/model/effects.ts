// What a text that is written through the API sets off. Like the forges, this looks at the rendered text.
import markdownIt from "markdown-it";

export interface Effect {
  type: "mention" | "back-link" | "command" | "review-request" | "ci";
  /** The name, reference or command. */
  what: string;
}

const renderer = markdownIt({ html: true, linkify: true });
const MENTION = /(?<![a-z\d])@([a-z\d][\w-]*)/gi;
const REFERENCE = /([\w.-]+\/[\w.-]+)(?:[#!]\d+|@[\da-f]{7,})/g;
const ITEM_PATH = /^\/(.+?)(?:\/-)?\/(?:issues|pulls?|merge_requests|commit)\/[\da-f]+/;
const COMMAND = /^\/(close|reopen|assign|label|title|lock|merge|confidential|move)(?: .*)?$/gim;

/** `webUrl` is that of the project which the text is written in. */
export function effectsOf(text: string, webUrl: string): Effect[] {
  const html = renderer.render(text).replace(/<code\b[^]*?<\/code>|<!--[^]*?-->/g, " ");
  const prose = renderer.utils.unescapeAll(
    html.replace(/<a\b[^]*?<\/a>|<[^>]*>/g, " ").replaceAll("\\", "\\\\"),
  );
  const { origin, pathname } = new URL(webUrl);
  const linked = [...html.matchAll(/<a\b[^>]*href="([^"]*)"/g)].flatMap(([, href = ""]) => {
    const path = href.startsWith(`${origin}/`) ? href.slice(origin.length) : href;
    return ITEM_PATH.exec(path)?.[1] ?? [];
  });
  const projects = [...linked, ...[...prose.matchAll(REFERENCE)].map(([, name = ""]) => name)];
  return [
    ...[...prose.matchAll(MENTION)].map(([, what = ""]): Effect => ({ type: "mention", what })),
    ...projects.flatMap((what): Effect[] =>
      pathname.endsWith(`/${what}`) ? [] : [{ type: "back-link", what }],
    ),
  ];
}

/** GitLab's quick actions, which it runs and takes out of the text. Only a closed fence of backticks hides one. */
export function commandsIn(text: string): { rest: string; commands: string[] } {
  const commands: string[] = [];
  const pieces = text.replaceAll("\r", "").split(/(^```[^]+?\n```$)/m);
  const rest = pieces.map((piece, at) =>
    at % 2
      ? piece
      : piece.replace(COMMAND, (_line, name: string) => {
          commands.push(name.toLowerCase());
          return "";
        }),
  );
  return { rest: rest.join("").trimEnd(), commands };
}
