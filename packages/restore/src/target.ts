// Finds the forge behind a project's address.
import { codeOf, messageOf, type Place, type Target, type TargetForge } from "@x/format";
import { CHECK_TOKEN, RestoreError } from "./errors.js";
import type { Slot } from "./numbers.js";

const FORM = "Write the address of the project's web page, as in https://codeberg.org/acme/widgets.";

function parseAddress(text: string): URL {
  const typed = text.trim().replace(/^git@([^:/]+):/, "$1/");
  const url = URL.parse(/^[a-z][a-z\d+.-]*:\/\//i.test(typed) ? typed : `https://${typed}`);
  if (url?.username || url?.password)
    throw new RestoreError(
      "ERR_BAD_ARGUMENT",
      "The target's address holds a login.",
      "Leave that out, and give the token with --token-env NAME.",
    );
  // People paste the address of the page that they are on, or the one for cloning.
  const path = url?.pathname.replace(/\/-\/.*/, "").replace(/(\.git)?\/*$/, "") ?? "";
  if (!url || !/^https?:$/.test(url.protocol) || !/^(\/[\w.~+-]+){2,}$/.test(path))
    throw new RestoreError("ERR_BAD_ARGUMENT", "The target's address names no project.", FORM);
  return new URL(url.origin + path);
}

/** Asks the server in the manner of each forge, unless its name tells which it is. Only that server gets the token. */
export async function findTarget<Options>(
  address: string,
  forges: readonly TargetForge<Options>[],
  options: Options,
): Promise<Target> {
  const url = parseAddress(address);
  const known = forges.filter(({ hosts }) => hosts.includes(url.host));
  const refusals: unknown[] = [];
  for (const forge of known.length > 0 ? known : forges) {
    const target = await forge.open(url, options).catch((error: unknown) => {
      // A server may refuse another forge's paths in any way, and still know its own.
      if (codeOf(error) !== "ERR_HTTP_STATUS") throw error;
      refusals.push(error);
    });
    if (target) return target;
  }
  const [refusal] = refusals;
  if (refusal === undefined)
    throw new RestoreError(
      "ERR_BAD_TARGET",
      `${url.href} is no project, or none that this login can see.`,
      "The address must end in the name of a project that exists. A private one needs a token, given with --token-env NAME. If the API is elsewhere, add --api-url.",
    );
  throw new RestoreError("ERR_NO_ACCESS", `${url.href} cannot be read: ${messageOf(refusal)}`, CHECK_TOKEN);
}

export function slotOf({ rules }: Target, { isReview, number }: Place): Slot {
  return { sigil: isReview ? rules.reviewSigil : "#", number };
}

/** Two labels with the same key are one to the target. */
export function labelKey(target: Target, name: string): string {
  const allowed = target.labelName(name).trim();
  return target.rules.labelsIgnoreCase ? allowed.toLowerCase() : allowed;
}
