// At a wrong API address every project seems to be missing, which looks like the fault of the name or the token.
import { isWildcard, manifestIn, type MirrorConfig } from "@x/config";
import { checkApiUrl, statusOf } from "@x/forge-http";
import { codeOf, PrintableError, type ForgeProvider, type Settings } from "@x/mirror";
import { apiNear, isSurelyNoApi, loadSetups, Probe, type ProbeOptions } from "./probe.js";

const SYMPTOMS = ["ERR_NO_ACCESS", "ERR_BAD_BODY", "ERR_BAD_RESPONSE", "ERR_HTTP_STATUS"];

/** It keeps the code of the failure that it explains. */
class WrongAddressError extends PrintableError<string> {
  override readonly name = "WrongAddressError";
}

type Attempt = Settings & Pick<MirrorConfig, "project" | "dir">;

function hasStatus(error: unknown): boolean {
  return error instanceof Error && (statusOf(error) !== undefined || hasStatus(error.cause));
}

function isWorthAsking(error: unknown, apiUrl: string, { project, dir }: Attempt): boolean {
  const code = codeOf(error) ?? "";
  // Without a status, it is a login that failed on this machine.
  const wasAnswered = code !== "ERR_NO_ACCESS" || hasStatus(error);
  const manifest = isWildcard(project) ? undefined : manifestIn(dir);
  const hasWorked = manifest?.api_url === apiUrl && manifest.project !== undefined;
  return SYMPTOMS.includes(code) && wasAnswered && !hasWorked;
}

/** Gives an error that names the API's address if that is why a sync failed, and otherwise the same error. */
export async function explainWrongAddress(
  error: unknown,
  provider: ForgeProvider,
  attempt: Attempt,
  options: ProbeOptions = {},
): Promise<unknown> {
  try {
    const apiUrl = checkApiUrl(attempt.apiUrl ?? provider.defaultApiUrl(attempt));
    const [forge] = isWorthAsking(error, apiUrl, attempt) ? await loadSetups([provider]) : [];
    // A program that lends its login also knows where its server is.
    if (!forge || (forge.setup.needsLogin && !(attempt.tokenEnv ?? attempt.tokenCommand))) return error;
    const probe = new Probe(attempt, options);
    const meant = (await apiNear(apiUrl, [forge], probe))?.apiUrl;
    if (meant === apiUrl || (meant === undefined && !isSurelyNoApi(apiUrl, probe))) return error;
    const message = `The API's address is wrong: ${apiUrl} does not answer as ${forge.setup.title} does.`;
    const hint =
      meant === undefined
        ? `Give the API's whole root, which ends in ${forge.setup.apiPath}. "forge-sync add URL" finds it from a project's page.`
        : `Give --api-url ${meant}, or that as api_url in the configuration.`;
    return new WrongAddressError(codeOf(error) ?? "", message, { hint, cause: error });
  } catch {
    return error;
  }
}
