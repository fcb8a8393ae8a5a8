import { refuse, show } from "../../base/errors.js";
import { once } from "../../base/once.js";
import {
  type Capabilities,
  DECLARE_CAPABILITIES,
  type StoreDescription,
} from "../../stores/capabilities.js";
import { decodeSegment } from "../../stores/http/addresses.js";
import type { ConditionalWriteSupport, FetchStoreOptions } from "../../stores/http/options.js";
import { HttpReader } from "../../stores/http/reader.js";
import { parseStoreUrl } from "../../stores/http/store-url.js";
import type {
  ByteRange,
  ListOptions,
  ReadOptions,
  Store,
  StoreOptions,
} from "../../stores/store.js";

const CONDITIONAL_WRITES = ["auto", "required", "etag", "unquoted-etag", "generation", "none"];

const loadRanges = () => import("../../stores/http/ranges.js");

/** The headers as a list of pairs, or undefined if one of them is not valid. */
function headerPairs(headers: FetchStoreOptions["headers"]): [string, string][] | undefined {
  try {
    return [...new Headers(headers)];
  } catch {
    return undefined;
  }
}

/**
 * A store on a web server or in a cloud bucket. Besides HTTP URLs, it takes `s3://`, `gs://` and
 * `az://` addresses. The URL's query is sent with every request.
 *
 * A plain URL can be passed to `open` directly. Make a `FetchStore` when you need its options, such
 * as headers.
 *
 * @example
 * const store = new zarr.FetchStore(url, { headers: { Authorization: `Bearer ${token}` } });
 * const group = await zarr.openGroup(store);
 */
export class FetchStore implements Store {
  /** The store's address, with a trailing slash. */
  readonly url: URL;
  readonly #options: FetchStoreOptions;
  #reader: HttpReader;
  // The code that writes and lists is loaded on first use.
  readonly #loadWriter = once(async () => {
    const { HttpWriter } = await import("../../stores/http/writing/writer.js");
    return new HttpWriter(this.#reader, this.#options);
  });
  readonly #loadListing = once(async () => {
    const { HttpListing } = await import("../../stores/http/listing/listing.js");
    return new HttpListing(this.#reader);
  });

  constructor(url: string | URL, options: FetchStoreOptions = {}) {
    const { conditionalWrites = "auto" } = options;
    if (!CONDITIONAL_WRITES.includes(conditionalWrites)) {
      const choices = show(CONDITIONAL_WRITES);
      refuse(`conditionalWrites must be one of ${choices}, not ${show(conditionalWrites)}`);
    }
    this.#options = options;
    this.url = parseStoreUrl(url, options);
    this.#reader = new HttpReader(this.url, options, loadRanges);
  }

  /** @internal */
  [DECLARE_CAPABILITIES](): Capabilities {
    return {
      isRemote: true,
      description: this.#describe(),
      query: this.url.search,
      requiresConditions: this.#options.conditionalWrites === "required",
    };
  }

  /**
   * Undefined if a worker's copy of the store would read differently. It holds the headers as they
   * are now, and their owner may change them.
   */
  #describe(): StoreDescription | undefined {
    const isSubclass = Object.getPrototypeOf(this) !== FetchStore.prototype;
    const hasReplacedReads = Object.hasOwn(this, "get") || Object.hasOwn(this, "getRange");
    if (this.#options.fetch || isSubclass || hasReplacedReads) return undefined;
    if (this.#reader.client.endpoint.hasOutdatedCache) return undefined;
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

  /** Returns the URL of a key, without the query. */
  locate(key: string): string {
    return this.#reader.locate(key);
  }

  /**
   * Returns the store one folder up, and this store's name within it. The result is undefined at
   * the server's root.
   */
  parent(): [Store, string] | undefined {
    const name = this.url.pathname.split("/").at(-2);
    if (!name) return undefined;
    const parentUrl = new URL(`..${this.url.search}`, this.url);
    const parent = new FetchStore(parentUrl, this.#options);
    // With the client it shares all that has been learnt of the server.
    parent.#reader = new HttpReader(parent.url, this.#options, loadRanges, this.#reader.client);
    return [parent, decodeSegment(name)];
  }

  /** Reads the bytes of a key. The result is undefined if the key does not exist. */
  get(key: string, options: ReadOptions = {}): Promise<Uint8Array | undefined> {
    return this.#reader.get(key, options);
  }

  /** Reads a range of a key's bytes. The result is undefined if the key does not exist. */
  getRange(
    key: string,
    range: ByteRange,
    options: ReadOptions = {},
  ): Promise<Uint8Array | undefined> {
    return this.#reader.getRange(key, range, options);
  }

  /** Writes the bytes of a key with a PUT request. */
  async set(key: string, bytes: Uint8Array, options?: StoreOptions): Promise<void> {
    const writer = await this.#loadWriter();
    await writer.write(key, bytes, options);
  }

  /** Deletes a key with a DELETE request. */
  async delete(key: string, options?: StoreOptions): Promise<void> {
    const writer = await this.#loadWriter();
    await writer.write(key, null, options);
  }

  /**
   * Writes a key, or deletes it if `bytes` is null, but only if its stored version has the tag
   * `expected`. If `expected` is null, the key must not exist. Returns whether the condition held.
   */
  async setIf(
    key: string,
    bytes: Uint8Array | null,
    expected: string | null,
    options?: StoreOptions,
  ): Promise<boolean> {
    const writer = await this.#loadWriter();
    return writer.writeIf(key, bytes, expected, options);
  }

  /**
   * Finds out whether the server honours conditional writes, which keep parallel writers safe. It
   * writes a few bytes to a key of its own, and deletes that.
   *
   * @example
   * const { mode, reason } = await store.checkConditionalWrites();
   * if (mode === "none") console.warn(`Use one writer at a time: ${reason}`);
   */
  async checkConditionalWrites(options?: StoreOptions): Promise<ConditionalWriteSupport> {
    const writer = await this.#loadWriter();
    return writer.checkConditionalWrites(options);
  }

  /**
   * Lists the keys that start with `prefix`. That works on S3-compatible servers and on Azure. On
   * other servers it throws a `ZarrError` with the code `UNSUPPORTED`.
   */
  async *list(prefix = "/", options: ListOptions = {}): AsyncIterable<string> {
    const listing = await this.#loadListing();
    yield* listing.list(prefix, options);
  }
}
