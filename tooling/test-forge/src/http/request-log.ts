import type { ForgeRequest } from "./exchange.js";
import { matches, type Matcher } from "./faults.js";

export interface LoggedRequest extends ForgeRequest {
  /** Arrival, by the forge's clock. */
  at: number;
  /** 0 until answered, and for good after a reset or hang. */
  status: number;
  charged: boolean;
}

export class RequestLog {
  /** In order of arrival. Stays empty with `keepRequests: false`. */
  requests: LoggedRequest[] = [];
  total = 0;
  charged = 0;
  inFlight = 0;
  peakConcurrency = 0;
  /** TLS connections accepted. */
  connections = 0;

  matching(matcher: Matcher): LoggedRequest[] {
    return this.requests.filter((request) => matches(matcher, request));
  }

  clear(): void {
    this.requests = [];
    this.total = this.charged = this.connections = 0;
    this.peakConcurrency = this.inFlight;
  }
}
