import { ArgumentError, findManifest, unlessDamaged } from "@x/format";
import type { ForgeProvider } from "@x/mirror/read";

/** Only the forge knows what a part of a pasted address stands for, and its error says so. */
function meantBy(pasted: string, check: ForgeProvider["check"]["host"]): readonly string[] | undefined {
  try {
    check?.(pasted);
  } catch (error) {
    if (error instanceof ArgumentError) return error.corrected;
  }
  return undefined;
}

/** The host and the project that were most likely meant by one argument. */
function hostAndProject(given: string, dir: string, forge: ForgeProvider): string[] | undefined {
  if (/^https?:\/\//.test(given)) {
    const project = URL.canParse(given) ? meantBy(given, forge.check.project) : undefined;
    const [host, ...flags] = meantBy(given, forge.check.host) ?? [];
    return project && host ? [host, ...project, ...flags] : undefined;
  }
  const [first = "", ...rest] = given.split("/");
  if (rest.length === 0) return undefined;
  const manifest = unlessDamaged(() => findManifest(dir));
  const stored = manifest?.provider === forge.name ? manifest.identity.split("/")[0] : undefined;
  const beginsWithHost = rest.length > 1 && (stored ? first === stored : first.includes("."));
  return beginsWithHost ? [first, rest.join("/")] : [stored ?? "HOST", given];
}

/** The error for a forge command that wants a host, a project and a directory, and got only these. */
export function missingHostError(
  forge: ForgeProvider,
  [given, dir]: readonly string[],
): ArgumentError | undefined {
  if (!forge.check.host || given === undefined) return undefined;
  const meant = hostAndProject(given, dir ?? "", forge);
  const message = "The host comes before the project, as an argument of its own.";
  return meant && new ArgumentError("ERR_BAD_ARGUMENT", message, given, meant);
}
