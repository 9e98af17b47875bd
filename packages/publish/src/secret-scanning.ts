// Explains a push that the remote refused because it found a secret, most likely one pasted into a comment.
import { PublishError } from "./errors.js";

const REFUSAL = /push protection|secrets? detected|detected secrets?|cannot contain secrets/i;
/** `path: FILE:LINE` or `-- FILE:LINE`, the two ways in which forges name the place. */
const PLACE = /^remote: +(?:- )?(?:path:|--) +(\S+:\d+)/gm;
const ALLOW_LINK = /https:\/\/\S+\/unblock-secret\/\S+/g;
const SKIP_OPTION = /-o (secret_push_protection\.\w+)/;

/** `output` is what git printed. Gives undefined if the push was refused for another reason. */
export function secretRefusal(remote: string, output: string): PublishError | undefined {
  if (!REFUSAL.test(output)) return undefined;
  const places = new Set(Array.from(output.matchAll(PLACE), ([, place]) => place));
  const links = new Set(output.match(ALLOW_LINK));
  const [, option] = SKIP_OPTION.exec(output) ?? [];
  let allow = "allow it in the remote's secret scanning settings, and publish again";
  if (links.size > 0) allow = `allow it at ${[...links].join(" and ")} and publish again`;
  else if (option)
    allow = `publish once with GIT_CONFIG_PARAMETERS="'push.pushOption=${option}'" in the environment`;
  const where = places.size > 0 ? ` in ${[...places].join(", ")}.` : `: ${output}`;
  return new PublishError(
    "ERR_PUSH_REFUSED",
    `${remote} refused the push, because it found a secret${where}`,
    {
      hint: `Have the secret revoked. Editing the text will not help, since the history keeps it. Then ${allow}. The commits are kept.`,
    },
  );
}
