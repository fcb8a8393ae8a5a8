/**
 * How a server is told to write only if nobody else has.
 *
 * - `etag`: by `If-Match` and `If-None-Match`, as HTTP, Amazon S3 and Azure define them.
 * - `unquoted-etag`: the same without the ETag's quotes, for Ceph and DigitalOcean Spaces.
 * - `generation`: by `x-goog-if-generation-match`, for Google Cloud Storage.
 * - `none`: it cannot be told, so parallel writers may undo each other's work.
 */
export type ConditionalWriteMode = "etag" | "unquoted-etag" | "generation" | "none";

/** What a test of a server has shown. */
export interface ConditionalWriteSupport {
  mode: ConditionalWriteMode;
  /** Whether it also honours a condition on DELETE. */
  deletes: boolean;
  /** Why the mode is `none`. */
  reason?: string;
}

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
  /**
   * The default, `auto`, tests an unknown server before the first conditional write, and goes on
   * without conditions if it honours none. `required` fails with UNSAFE_WRITE instead. Naming a
   * mode skips the test.
   */
  conditionalWrites?: "auto" | "required" | ConditionalWriteMode;
  /** The storage account of an `az://` or `abfs://` address that names none. */
  azureAccount?: string;
}
