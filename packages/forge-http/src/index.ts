export { checkApiUrl, isLoopback, plainHttpRule, type AddressRules, type PlainHttp } from "./address.js";
export { Client, type ClientOptions, type GetOptions, type Memory, type RequestOptions } from "./client.js";
export { wordsOf } from "./command.js";
export { mayNeedLogin, type Download, type DownloadOptions } from "./download.js";
export { HttpError, statusOf, type HttpErrorCode } from "./errors.js";
export { GitServer, type DescribedTransport, type GitRemote } from "./git.js";
export type { GraphQLRequest } from "./graphql.js";
export { linkTarget, nextLink } from "./headers.js";
export { httpsTransport, type HttpsOptions } from "./https.js";
export { Limiter, type LimiterOptions } from "./limiter.js";
export { NotTlsError } from "./network-errors.js";
export { checkToken, tokenFromEnvironment } from "./options.js";
export type { Pacing } from "./pacer.js";
export type { Quota } from "./quota.js";
export { linkedPage, nextPage, type Response } from "./response.js";
export type { ClientCertificateFiles } from "./tls.js";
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
export { Login, type LoginOptions } from "./login.js";
