export { idempotent, idOf, type IdempotentOptions } from "./http/idempotent.js";
export { requestId } from "./http/key.js";
export { storedResponse, type StoredResponse } from "./http/response.js";
