export { systemClock, type Clock } from "./clock.js";
export { retry, type RetryNotice, type RetryOptions } from "./retry.js";
export { delayFor, type Backoff, type BackoffOptions, type Jitter } from "./schedule.js";
