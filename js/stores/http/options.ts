/**
 * How a server is asked to make a write only if nobody else has changed the object since it was
 * read. Such conditional writes keep parallel writers from undoing each other's work.
 *
 * - `etag` uses `If-Match` and `If-None-Match`, as HTTP, Amazon S3 and Azure define them.
 * - `unquoted-etag` is the same without the ETag's quotes, for Ceph and DigitalOcean Spaces.
 * - `generation` uses `x-goog-if-generation-match`, for Google Cloud Storage.
 * - `none` sends no condition, so parallel writers may undo each other's work.
 */
export type ConditionalWriteMode = "etag" | "unquoted-etag" | "generation" | "none";

/** Which conditional writes a server supports, as `checkConditionalWrites` has found. */
export interface ConditionalWriteSupport {
  /** The kind of condition that the server honours. */
  mode: ConditionalWriteMode;
  /** Whether the server also honours a condition on a DELETE request. */
  deletes: boolean;
  /** If the mode is `none`, this says why. */
  reason?: string;
}

/** How requests are made, by a `FetchStore` and by the other stores that read from URLs. */
export interface FetchStoreOptions {
  /** Headers to send with every request. */
  headers?: Record<string, string> | [string, string][] | Headers;
  /**
   * A function that makes each request in place of the global `fetch`. Use it to sign requests,
   * refresh a token or keep a log.
   */
  fetch?: (request: Request) => Response | Promise<Response>;
  /** Whether cookies are sent, as in the `credentials` option of `fetch`. */
  credentials?: "omit" | "same-origin" | "include";
  /**
   * How many times a request is repeated after a status of 408, 429 or 5xx, a lost connection or a
   * timeout. The default is 4.
   */
  retries?: number;
  /**
   * How many milliseconds a request may go without receiving any data before it is given up. The
   * time doubles with each retry. The default is 10,000.
   */
  timeout?: number;
  /**
   * The statuses besides 404 that mean that a key does not exist, so that its chunk reads as the
   * fill value. An S3 bucket that you may read but not list needs `[403]`.
   */
  missingStatuses?: number[];
  /**
   * How writes are protected from other writers. The default, `auto`, tests an unknown server
   * before the first conditional write, and writes without conditions if the server honours none.
   * `required` fails with `UNSAFE_WRITE` in that case. Naming a mode skips the test.
   */
  conditionalWrites?: "auto" | "required" | ConditionalWriteMode;
  /** The Azure storage account, for an `az://` or `abfs://` address that does not name one. */
  azureAccount?: string;
}
