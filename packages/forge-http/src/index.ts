export { Client, type ClientOptions, type GetOptions, type Memory, type RequestOptions } from "./client.js";
export { mayNeedLogin, type Download, type DownloadOptions } from "./download.js";
export { HttpError, statusOf, type HttpErrorCode } from "./errors.js";
export type { GraphQLRequest } from "./graphql.js";
export { linkTarget, nextLink } from "./headers.js";
export { httpsTransport, type HttpsOptions } from "./https.js";
export { Limiter, type LimiterOptions } from "./limiter.js";
export { checkApiUrl, checkToken, tokenFromEnvironment } from "./options.js";
export type { Pacing } from "./pacer.js";
export type { Quota } from "./quota.js";
export { linkedPage, nextPage, type Response } from "./response.js";
export { chosenToken, tokenFromCommand } from "./token-command.js";
export { TokenSource, type Grant } from "./token-source.js";
export {
  MAX_RESPONSE_BYTES,
  timedOut,
  TIMEOUT_MS,
  tooLarge,
  type RawResponse,
  type Sink,
  type Transport,
  type TransportOptions,
} from "./transport.js";
