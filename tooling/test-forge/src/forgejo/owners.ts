// The routes that find an owner and its repositories.
import { jsonReply, type Reply } from "../http/exchange.js";
import { sameName } from "../model/forge.js";
import { idOfName } from "../model/people.js";
import { paged, refuse, type Call } from "./call.js";
import { repositoryJson, userJson } from "./json-accounts.js";

export function ownerRoute(call: Call): Reply {
  const { forge, path, login } = call;
  const [, owner = "", tail] = /^\/users\/([^/]+)(\/repos)?$/.exec(path) ?? refuse();
  const owned = forge.projects.filter(({ namespace }) => sameName(namespace, owner));
  const [some] = owned;
  if (!some) refuse(404, `user redirect does not exist [name: ${owner}]`);
  if (!tail) return some.showsOwnerTo(login) ? jsonReply(userJson(some, some.namespace)) : refuse();
  const shown = owned.filter((each) => each.readableBy(login));
  return paged(call, shown, {
    linked: true,
    render: (rows) => rows.map((each) => repositoryJson(each, login)),
  });
}

/** The token's own user, and its teams. */
export function userRoute(call: Call): Reply {
  const { forge, path } = call;
  const login = call.login ?? refuse(401, "token is required");
  if (path === "/user") return jsonReply({ id: idOfName(login), login, username: login });
  const teams = (login === forge.login ? forge.teams : []).map((team) => {
    const [owner, name] = team.split("/");
    return { id: idOfName(team), name, organization: { name: owner, username: owner } };
  });
  return paged(call, teams);
}

/** Knows `uid` with `exclusive=true`, and `q=OWNER/`, which matches any part of an owner's name. */
export function searchRepositories(call: Call): Reply {
  const { forge, query, login } = call;
  // The server lowers the keyword but not the owner's name, and PostgreSQL tells the two cases apart.
  const keyword = query.get("q")?.replace(/\/$/, "").toLowerCase() ?? "";
  const found = forge.projects.filter(
    (each) =>
      each.readableBy(login) &&
      each.namespace.includes(keyword) &&
      (!query.has("uid") || Number(query.get("uid")) === idOfName(each.namespace)),
  );
  return paged(call, found, {
    linked: true,
    render: (rows) => ({ ok: true, data: rows.map((each) => repositoryJson(each, login)) }),
  });
}
