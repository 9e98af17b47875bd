import { FORGOTTEN_ENDING, parseBody } from "./record.js";
import type { Storage } from "./requests.js";

export function memoryStorage(): Storage {
  const bodies = new Map<string, string>();
  return {
    get(id) {
      const body = bodies.get(id);
      return body === undefined ? undefined : parseBody(body);
    },
    put(body, id) {
      if (body.endsWith(FORGOTTEN_ENDING)) bodies.delete(id);
      else bodies.set(id, body);
      return Promise.resolve();
    },
    assertWritable: () => undefined,
    assertAccepting: () => undefined,
  };
}
