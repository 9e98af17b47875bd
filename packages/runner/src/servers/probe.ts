// Asks a server which forge it is. No request here carries a token, and none follows a redirect.
import { httpsTransport, type Transport } from "@x/forge-http";
import { codeOf, type AnonymousAnswer, type ForgeProvider, type ForgeSetup, type Settings } from "@x/mirror";

const LARGEST_ANSWER_BYTES = 1 << 20;

export interface KnownForge {
  provider: ForgeProvider;
  setup: ForgeSetup;
}

export interface Api {
  forge: KnownForge;
  apiUrl: string;
}

export interface ProbeOptions {
  transport?: Transport;
  signal?: AbortSignal;
}

export async function loadSetups(providers: readonly ForgeProvider[]): Promise<KnownForge[]> {
  const setups = await Promise.all(providers.map(async (provider) => provider.loadSetup?.()));
  return providers.flatMap((provider, at) => (setups[at] ? { provider, setup: setups[at] } : []));
}

/** The forge that a host is known to be, with the host of its web pages. */
export function knownServer(
  host: string,
  forges: readonly KnownForge[],
): (Api & { host: string }) | undefined {
  return forges.flatMap((forge) => {
    const server = forge.setup.knownServer(host);
    return server ? { ...server, forge } : [];
  })[0];
}

function jsonIn(body: Buffer): unknown {
  try {
    return JSON.parse(body.toString());
  } catch {
    return undefined;
  }
}

export class Probe {
  /** Every answer so far, by the API that was asked for. */
  readonly answers: (Api & AnonymousAnswer)[] = [];
  readonly #transport: Transport;
  readonly #signal: AbortSignal | undefined;

  constructor({ clientCert, clientKey }: Settings, { transport, signal }: ProbeOptions) {
    this.#transport = transport ?? httpsTransport({ clientCert, clientKey, maxBytes: LARGEST_ANSWER_BYTES });
    this.#signal = signal;
  }

  /** The first of these that answers as its forge does. If none does and a request failed, that error is thrown. */
  async first(candidates: readonly Api[]): Promise<Api | undefined> {
    const results = await Promise.allSettled(candidates.map((api) => this.#isRecognised(api)));
    const found = candidates.find((_, at) => results[at]?.status === "fulfilled" && results[at].value);
    const failed = results.find((result) => result.status === "rejected");
    if (!found && failed) throw failed.reason;
    return found;
  }

  async #isRecognised(api: Api): Promise<boolean> {
    const { probe } = api.forge.setup;
    const request = { "user-agent": "forge-sync", accept: "application/json" };
    try {
      const url = new URL(`${api.apiUrl}/${probe.path}`);
      const { status, headers, body } = await this.#transport(url, request, this.#signal);
      const answer = { status, headers, json: jsonIn(body) };
      this.answers.push({ ...api, ...answer });
      return probe.recognises(answer);
    } catch (error) {
      if (codeOf(error) === "ERR_LIMIT") return false;
      throw error;
    }
  }
}

/** The API at an address that somebody gave, or else the one that they most likely meant. */
export async function apiNear(
  apiUrl: string,
  forges: readonly KnownForge[],
  probe: Probe,
): Promise<Api | undefined> {
  const { host, origin } = new URL(apiUrl);
  const asGiven =
    knownServer(host, forges) ?? (await probe.first(forges.map((forge) => ({ forge, apiUrl }))));
  if (asGiven) return asGiven;
  const roots = new Set([origin + apiUrl.slice(origin.length).replace(/\/api(\/.*)?$/, ""), origin]);
  const others = [...roots].flatMap((root) =>
    forges.map((forge) => ({ forge, apiUrl: root + forge.setup.apiPath })),
  );
  return probe.first(others.filter((other) => other.apiUrl !== apiUrl));
}

/** A gateway that turns visitors away, or a server in trouble, says nothing of whether the address is right. */
export function isSurelyNoApi(apiUrl: string, probe: Probe): boolean {
  const answers = probe.answers.filter((answer) => answer.apiUrl === apiUrl);
  return answers.every(({ status }) => [200, 404, 410].includes(status));
}
