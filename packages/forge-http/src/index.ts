export { Client, type ClientOptions, type GetOptions, type Memory, type Response } from "./client.js";
export { HttpError, statusOf, type HttpErrorCode } from "./errors.js";
export { linkTarget, nextLink, type Quota } from "./headers.js";
export { httpsTransport, type HttpsOptions } from "./https.js";
export { Limiter, type LimiterOptions } from "./limiter.js";
export { checkApiUrl, checkToken, tokenFromEnvironment } from "./options.js";
export type { Pacing } from "./pacer.js";
export {
  MAX_RESPONSE_BYTES,
  timedOut,
  TIMEOUT_MS,
  tooLarge,
  type RawResponse,
  type Transport,
} from "./transport.js";
