import { sameBytes } from "../../base/bytes.js";
import { ZarrError } from "../../base/errors.js";
import { isMetadataKey } from "../../base/metadata-files.js";
import { type Capabilities, DECLARE_CAPABILITIES, type StoreDescription } from "../capabilities.js";
import type { ByteRange, ListOptions, ReadOptions, Store, StoreOptions } from "../store.js";
import { decodeSegment, withoutQuery } from "./addresses.js";
import { BucketListing } from "./bucket-listing.js";
import type { FetchStoreOptions } from "./options.js";
import { HttpReader } from "./reader.js";
import { type HttpResponse, isHtmlPage, statusError } from "./response.js";

/** The header that makes a write conditional. */
type Precondition = { "if-match": string } | { "if-none-match": "*" };

function contentTypeOf(key: string): string {
  return isMetadataKey(key) ? "application/json" : "application/octet-stream";
}

/** Whether a conditional write was refused because the key is not as it was expected to be. */
function isConflict(status: number, precondition: Precondition): boolean {
  return status === 412 || status === 409 || (status === 404 && "if-match" in precondition);
}

/** Throws unless the response shows that the write had its effect. */
function checkWritten(method: "PUT" | "DELETE", url: string, response: HttpResponse): void {
  const { status } = response;
  if (status === 405 || status === 501) {
    throw new ZarrError(
      "READ_ONLY",
      `${method} ${withoutQuery(url)} answered ${status}: the server does not allow it`,
    );
  }
  // A dev server's fallback page, or a login page, must not pass for success.
  if (status === 200 && isHtmlPage(response)) {
    throw statusError(method, url, response, " with an HTML page, so nothing was changed");
  }
  const wasAlreadyDeleted = method === "DELETE" && status === 404;
  if (status >= 300 && !wasAlreadyDeleted) throw statusError(method, url, response);
}

/** The headers as a list of pairs, or undefined if one of them is not valid. */
function headerPairs(headers: FetchStoreOptions["headers"]): [string, string][] | undefined {
  const pairs: [string, string][] = [];
  try {
    new Headers(headers).forEach((value, name) => {
      pairs.push([name, value]);
    });
  } catch {
    return undefined;
  }
  return pairs;
}

/**
 * A store over HTTP. The URL's query is sent with every key, and `s3://` and `gs://` name public
 * buckets.
 *
 * @example
 * const store = new zarr.FetchStore(url, { headers: { Authorization: `Bearer ${token}` } });
 * const group = await zarr.openGroup(store);
 */
export class FetchStore implements Store {
  /** The store's address, with a trailing slash. */
  readonly url: URL;
  readonly #options: FetchStoreOptions;
  readonly #reader: HttpReader;
  #listing: BucketListing | undefined;

  constructor(url: string | URL, options: FetchStoreOptions = {}) {
    this.#options = options;
    this.#reader = new HttpReader(url, options);
    this.url = this.#reader.url;
  }

  /** Set this for keys that were cut from a URL, whose `%2F` must stay as it is. @internal */
  get keysAreEncoded(): boolean {
    return this.#reader.keysAreEncoded;
  }

  /** @internal */
  set keysAreEncoded(areEncoded: boolean) {
    this.#reader.keysAreEncoded = areEncoded;
  }

  /** @internal */
  [DECLARE_CAPABILITIES](): Capabilities {
    return { isRemote: true, description: this.#describe() };
  }

  /**
   * Undefined if a worker's copy of the store would read differently. It holds the headers as they
   * are now, and their owner may change them.
   */
  #describe(): StoreDescription | undefined {
    const isSubclass = Object.getPrototypeOf(this) !== FetchStore.prototype;
    const hasReplacedReads = Object.hasOwn(this, "get") || Object.hasOwn(this, "getRange");
    if (this.#options.fetch || this.keysAreEncoded || isSubclass || hasReplacedReads) {
      return undefined;
    }
    // Headers that are not valid are left for a request on this thread to report.
    const headers = headerPairs(this.#options.headers);
    if (!headers) return undefined;
    const { credentials, retries, timeout } = this.#options;
    const missingStatuses = Array.from(this.#options.missingStatuses ?? []);
    return {
      kind: "url",
      url: this.url.href,
      options: { headers, credentials, retries, timeout, missingStatuses },
    };
  }

  /** The URL of a key, without the query. */
  locate(key: string): string {
    return this.#reader.locate(key);
  }

  /** The store one folder up and this one's name in it, or undefined at the server's root. */
  parent(): [Store, string] | undefined {
    const name = this.url.pathname.split("/").at(-2);
    if (!name) return undefined;
    const parentUrl = new URL(`..${this.url.search}`, this.url);
    return [new FetchStore(parentUrl, this.#options), decodeSegment(name)];
  }

  get(key: string, options: ReadOptions = {}): Promise<Uint8Array | undefined> {
    return this.#reader.get(key, options);
  }

  getRange(
    key: string,
    range: ByteRange,
    options: ReadOptions = {},
  ): Promise<Uint8Array | undefined> {
    return this.#reader.getRange(key, range, options);
  }

  async set(key: string, bytes: Uint8Array, options?: StoreOptions): Promise<void> {
    await this.#write(key, bytes, options);
  }

  async delete(key: string, options?: StoreOptions): Promise<void> {
    await this.#write(key, null, options);
  }

  setIf(
    key: string,
    bytes: Uint8Array | null,
    expected: string | null,
    options?: StoreOptions,
  ): Promise<boolean> {
    const precondition: Precondition =
      expected === null ? { "if-none-match": "*" } : { "if-match": expected };
    return this.#write(key, bytes, options, precondition);
  }

  /** Works on S3-style servers, and throws UNSUPPORTED on others. */
  async *list(prefix = "/", options: ListOptions = {}): AsyncIterable<string> {
    this.#listing ??= new BucketListing(this.#reader.client, this.url);
    yield* this.#listing.list(prefix, options);
  }

  /** Sets a key, or with null deletes it. Returns false if the precondition does not hold. */
  async #write(
    key: string,
    bytes: Uint8Array | null,
    options: StoreOptions | undefined,
    precondition?: Precondition,
  ): Promise<boolean> {
    const url = this.#reader.requestUrl(key);
    const method = bytes ? "PUT" : "DELETE";
    const headers: Record<string, string> = { ...precondition };
    if (bytes) headers["content-type"] = contentTypeOf(key);
    const request = { method, headers, body: bytes ?? undefined, signal: options?.signal };
    const sending = this.#reader.client.send(url, request);
    const response = await sending.finally(() => this.#reader.forget(key));

    if (response.status === 412 && response.retried && bytes) {
      // The conflict may be with this very write, if only its response was lost.
      const stored = await this.get(key, { ...options, fresh: true });
      return sameBytes(stored, bytes);
    }
    if (precondition && isConflict(response.status, precondition)) return false;
    checkWritten(method, url, response);
    return true;
  }
}
