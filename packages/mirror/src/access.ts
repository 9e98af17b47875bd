// Gives a refusal of the forge the code by which the loop knows what it costs.
import { codeOf, field, messageOf, MirrorError } from "@x/format";
import type { Forge } from "./forge.js";

/** A 403 or a 404. */
export function isRefused(error: unknown): boolean {
  return (
    field(error, "status") === 403 || field(error, "status") === 404 || codeOf(error) === "ERR_ITEM_MISSING"
  );
}

/** For a request about one item, where a 404 or a 410 may mean that it is gone. */
export function aboutItem<T>(request: Promise<T>): Promise<T> {
  return request.catch((cause: unknown) => {
    if (field(cause, "status") !== 404 && field(cause, "status") !== 410) throw cause;
    throw new MirrorError("ERR_ITEM_MISSING", messageOf(cause), { cause });
  });
}

/** For a request about a whole project or owner, where a refusal means that there is no access. */
export function aboutProject<T>(
  name: string,
  request: Promise<T>,
  hintFor: (status: unknown) => string,
): Promise<T> {
  return request.catch((cause: unknown) => {
    const status = field(cause, "status");
    if (!isRefused(cause) && status !== 401 && status !== 451) throw cause;
    throw new MirrorError("ERR_NO_ACCESS", `Cannot read ${name}: ${messageOf(cause)}`, {
      cause,
      hint: hintFor(status),
    });
  });
}

type Access = Pick<Forge, "apiUrl" | "apiUrlAssumed" | "authenticated" | "logIn">;

/** The members of a `Forge` that come from its account. */
export function accessOf(
  account: Access & { limiter: Pick<Forge, "concurrency"> },
): Access & Pick<Forge, "concurrency"> {
  const { apiUrl, apiUrlAssumed, authenticated, logIn, limiter } = account;
  return { apiUrl, apiUrlAssumed, authenticated, logIn, concurrency: limiter.concurrency };
}
