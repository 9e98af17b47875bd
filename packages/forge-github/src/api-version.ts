// GitHub retires each version of its REST API two years after the next. A backup must outlive that.
import { Client, HttpError, type ClientOptions, type GetOptions, type Response } from "@x/forge-http";
import type { AccountOptions } from "@x/mirror";

/** A later version drops fields that mirrors have. */
const VERSION = "2022-11-28";

/** Either header may hold an HTTP date, and `Deprecation` also `@` and epoch seconds. */
function dayIn(header = ""): string | undefined {
  const date = new Date(header.startsWith("@") ? Number(header.slice(1)) * 1000 : header);
  return Number.isNaN(date.getTime()) ? undefined : date.toISOString().slice(0, 10);
}

/** A deleted issue is a 410 too, and so are issues that are turned off. Those two say so. */
function mayBeAboutVersion(error: unknown): boolean {
  if (!(error instanceof HttpError)) return false;
  // The message begins with the path, and a repository may have any of these words in its name.
  const said = error.message.replace(/^\S+/, "");
  // A server that does not have a version at all answers 400.
  if (/version/i.test(said)) return error.status === 410 || error.status === 400;
  return error.status === 410 && !/deleted|disabled/i.test(said);
}

/** What one server has said of our version. It tells the user each piece of news once. */
export class ApiVersion {
  #isRetired = false;
  #isAnnounced = false;
  readonly #warn: AccountOptions["onWarning"];

  constructor(onWarning: AccountOptions["onWarning"]) {
    this.#warn = onWarning;
  }

  /** Makes a request with our version or, if that is gone, with none, which gets the oldest that is left. */
  async request(get: (headers: Record<string, string>) => Promise<Response>): Promise<Response> {
    if (this.#isRetired) return get({});
    try {
      const response = await get({ "x-github-api-version": VERSION });
      this.#noteAnnouncement(response.headers);
      return response;
    } catch (error) {
      if (!mayBeAboutVersion(error)) throw error;
      const response = await get({});
      this.#retire();
      return response;
    }
  }

  #noteAnnouncement({ sunset, deprecation }: Response["headers"]): void {
    if (this.#isAnnounced || (sunset ?? deprecation) === undefined) return;
    this.#isAnnounced = true;
    const [end, start] = [dayIn(sunset), dayIn(deprecation)];
    const news = end ? `ends on ${end}` : `is deprecated${start ? ` from ${start}` : ""}`;
    this.#warn?.({
      message: `GitHub says that version ${VERSION} of its API, or a route of it that forge-sync uses, ${news}.`,
      hint: "Upgrade forge-sync. Otherwise syncs will go on with GitHub's next version, whose files may lack some fields.",
    });
  }

  #retire(): void {
    if (this.#isRetired) return;
    this.#isRetired = true;
    this.#warn?.({
      message: `GitHub no longer serves version ${VERSION} of its API. The sync goes on with the oldest version that it does serve, whose files may lack some fields.`,
      hint: "Upgrade forge-sync.",
    });
  }
}

/** GraphQL has no versions, so only `get` names one. */
export class VersionedClient extends Client {
  readonly #version: ApiVersion;

  constructor(baseUrl: string, version: ApiVersion, options: ClientOptions) {
    super(baseUrl, options);
    this.#version = version;
  }

  override get(target: string, options?: GetOptions): Promise<Response> {
    return this.#version.request((headers) => super.get(target, { ...options, headers }));
  }
}
