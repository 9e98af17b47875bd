// Settles which login a new entry uses.
import { settingsOf, type MirrorConfig } from "@x/config";
import type { Settings } from "@x/mirror";
import { RunnerError } from "../errors.js";
import type { Location } from "./locate.js";
import { flagOf, type Chosen } from "./settings.js";

/** No token is valid on two servers, so one that another entry uses elsewhere was most likely named by mistake. */
export function refuseTokenOfOtherServer(
  settings: Chosen,
  { apiUrl }: Location,
  others: readonly { entry: MirrorConfig; location: Location }[],
): void {
  const tokenOf = ({ tokenEnv, tokenCommand }: Settings): string | undefined =>
    tokenEnv === undefined ? JSON.stringify(tokenCommand) : process.env[tokenEnv];
  const token = tokenOf(settings);
  const { hostname } = new URL(apiUrl);
  const other = others.find(
    ({ entry, location }) => tokenOf(entry) === token && new URL(location.apiUrl).hostname !== hostname,
  );
  if (token === undefined || !other) return;
  throw new RunnerError(
    "ERR_BAD_ARGUMENT",
    `The entry for ${other.entry.project} uses that token for ${other.location.host}, so it was not sent to ${hostname}.`,
    { hint: "Give each server a token of its own, in a variable or a command of its own." },
  );
}

export interface LoginOptions {
  /** Asks the user a question. Without it, another program's login is used only where the forge does so by default. */
  confirm?: (question: string) => Promise<boolean>;
  onNote?: (note: string) => void;
  signal?: AbortSignal;
}

/** For settings without a login: those that choose the login of the forge's own program, if it is to be used. */
export async function offerLogin(
  settings: Chosen,
  { forge: { setup, provider }, host }: Location,
  { confirm, onNote, signal }: LoginOptions,
): Promise<Partial<Settings>> {
  const login = await setup.borrowLogin?.(settings, signal);
  if (login) {
    const [setting] = settingsOf(provider).filter(({ property }) => property in login.settings);
    const question = `Use the login that ${login.program} has for ${host}?`;
    if (confirm ? await confirm(question) : !setting) return login.settings;
    if (!confirm && setting)
      onNote?.(`${login.program} has a login for ${host}. To use it, run this with ${flagOf(setting.key)}.`);
  }
  if (!setup.needsLogin) return {};
  const hint = "Give --token-env NAME or --token-command COMMAND";
  if (login) throw new RunnerError("ERR_BAD_ARGUMENT", `${setup.title} needs a login.`, { hint: `${hint}.` });
  throw new RunnerError("ERR_BAD_ARGUMENT", `${setup.title} needs a login, and there is none for ${host}.`, {
    hint: setup.loginCommand ? `${hint}, or run: ${setup.loginCommand(host)}` : `${hint}.`,
  });
}
