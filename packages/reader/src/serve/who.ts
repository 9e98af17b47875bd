// Asks who the user is, for the mirrors of which no setting says so.
import { namesIn, serverOf, type Mirror } from "@x/briefing";
import { line, markup, type Content } from "@x/briefing/html";
import type { RequestContext } from "./context.js";

const MOST_SUGGESTIONS = 2000;

/** One form for each server. Once it is answered it is folded, and serves to change the answer. */
export function whoForms(context: RequestContext, mirrors: readonly Mirror[], pageId: string): Content {
  const { site, storage } = context;
  const asked = mirrors.filter(({ isMeRemembered }) => isMeRemembered);
  return [...new Set(asked.map(serverOf))].map((server, at) => {
    const own = asked.filter((mirror) => serverOf(mirror) === server);
    const me = own[0]?.me.join(", ") ?? "";
    const logins = me ? [] : [...new Set(own.flatMap((mirror) => [...namesIn(mirror, storage).logins]))];
    const options = logins
      .slice(0, MOST_SUGGESTIONS)
      .sort()
      .map((login) => markup`<option value="${login}"></option>`);
    const form = markup`<form class="who-form" method="post" action="${site.root}me"><input type="hidden" name="briefing" value="${pageId}"><input type="hidden" name="server" value="${server}">
      <label>Your login on ${line(server)}, and any teams<input name="me" value="${me}" list="logins-${at}" maxlength="1000" autocapitalize="off" autocomplete="off" spellcheck="false"${!me && markup` required`}></label><datalist id="logins-${at}">${options}</datalist><button>Remember</button></form>`;
    return me
      ? markup`<details class="meta"><summary>You are ${line(me)}</summary>${form}</details>`
      : markup`<div class="notice blue"><h2>Who are you?</h2><p>The briefing can then tell what is your turn, and leave out your own comments.</p>${form}</div>`;
  });
}
