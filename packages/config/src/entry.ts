// The rules that concern several keys of one `[[mirror]]`.
import { loose, messageOf } from "@x/format";
import type { ForgeProvider } from "@x/mirror/read";
import { isWildcard, NAME_PLACEHOLDER } from "./directories.js";
import type { MistakeAt } from "./errors.js";
import { forgeNamedIn, WILDCARD_KEYS } from "./schema.js";
import { namesOf, projectLines, settingsOf } from "./settings.js";
import type { MirrorConfig, ReadingConfig } from "./types.js";

function checkLogin(mirror: MirrorConfig, forge: ForgeProvider, mistake: MistakeAt): void {
  const chosen = settingsOf(forge).filter(({ property }) => mirror[property]);
  const [login, second] = chosen.filter(({ isLogin }) => isLogin);
  if (login && second)
    throw mistake(second.key, `It does not go with "${login.key}".`, "Keep one of the two.");
  if (mirror.clientKey !== undefined && mirror.clientCert === undefined)
    throw mistake("client_key", 'It needs "client_cert".', 'Add: client_cert = "~/client.pem"');
  const dependent = chosen.find(({ needsToken }) => needsToken);
  if (dependent && (mirror.tokenEnv ?? mirror.tokenCommand) === undefined)
    throw mistake(
      dependent.key,
      'It needs "token_env" or "token_command".',
      `Add one, or remove "${dependent.key}".`,
    );
}

function checkApiUrl(mirror: MirrorConfig, forge: ForgeProvider, mistake: MistakeAt): void {
  try {
    if (mirror.apiUrl !== undefined) forge.check.apiUrl?.(mirror.apiUrl, mirror);
  } catch (error) {
    throw mistake("api_url", messageOf(error), loose.text(loose.record(error).hint) || undefined);
  }
}

function checkWildcard(mirror: MirrorConfig, mistake: MistakeAt): void {
  const { project, publish } = mirror;
  const filter = Object.keys(WILDCARD_KEYS).find((key) => key in mirror);
  if (filter && !isWildcard(project))
    throw mistake(filter, "It is only for a wildcard.", 'Remove it, or name the project as "OWNER/*".');
  const named = `${publish?.remote ?? ""} ${publish?.branch ?? ""}`.includes(NAME_PLACEHOLDER);
  if (isWildcard(project) && publish?.remote !== undefined && !named) {
    throw mistake(
      "publish",
      "Each of a wildcard's mirrors needs a remote or a branch of its own.",
      `Put ${NAME_PLACEHOLDER} in the remote, or add: branch = "mirror-${NAME_PLACEHOLDER}"`,
    );
  }
  if (named && !isWildcard(project))
    throw mistake("publish", `${NAME_PLACEHOLDER} is only for a wildcard.`, "Write the name itself.");
}

/** Turns a decoded entry, where the forge's name is a key, into a mirror with `provider` and `project`. */
export function toMirror(
  entry: Partial<MirrorConfig> & ReadingConfig,
  forges: readonly ForgeProvider[],
  mistake: MistakeAt,
): MirrorConfig {
  const forge = forgeNamedIn(entry, forges);
  const [name, alias] = forge ? namesOf(forge).filter((each) => each in entry) : [];
  if (!forge || !name) throw mistake("", "It names no project.", `Add ${projectLines(forges)}.`);
  if (alias) throw mistake(alias, `It means the same as "${name}".`, "Keep one of the two.");
  if (entry.dir === undefined) throw mistake("dir", "It is missing.", 'Add: dir = "~/mirrors/NAME"');
  const { [name]: project, ...settings } = entry;
  const mirror = { ...settings, provider: forge.name, project } as MirrorConfig;
  checkLogin(mirror, forge, mistake);
  checkApiUrl(mirror, forge, mistake);
  checkWildcard(mirror, mistake);
  return mirror;
}
