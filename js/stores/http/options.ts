/** How requests are made, by a `FetchStore` and by the other stores that read from URLs. */
export interface FetchStoreOptions {
  /** Sent with every request. */
  headers?: Record<string, string> | [string, string][] | Headers;
  /** Makes each request, in place of the global `fetch`: to sign it, refresh a token or log it. */
  fetch?: (request: Request) => Response | Promise<Response>;
  /** Whether cookies are sent to other origins. */
  credentials?: "omit" | "same-origin" | "include";
  /** How often a request is repeated after 408, 429, 5xx, a reset or a stall. The default is 4. */
  retries?: number;
  /**
   * Milliseconds without a byte after which a request has stalled. It doubles with each retry. The
   * default is 10,000.
   */
  timeout?: number;
  /**
   * Statuses besides 404 that mean "no such key", and so fill values. S3 without list rights needs
   * `[403]`.
   */
  missingStatuses?: number[];
}
