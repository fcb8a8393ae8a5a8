import { sameBytes } from "../base/bytes.js";
import { PerhapsAbsent, show, ZarrError } from "../base/errors.js";
import { isMetadataKey } from "../base/metadata-files.js";
import { loadDeferred } from "../load-deferred.js";
import type { Stored } from "./folder.js";
import { Absence, isPage, statusError } from "./http/absence.js";
import { decodeSegment, encodeKey, toHttps } from "./http/addresses.js";
import type { BucketListing } from "./http/buckets.js";
import {
  HttpClient,
  type HttpOptions,
  inBrowser,
  NoAnswer,
  shown,
  versionOf,
} from "./http/client.js";
import { Ranges } from "./http/ranges.js";
import type { ByteRange, ListOptions, ReadOptions, Store, StoreOptions } from "./store.js";

export interface FetchStoreOptions extends HttpOptions {
  /** Statuses besides 404 that mean "no such key", and so fill values. S3 without list rights needs `[403]`. */
  missingStatuses?: number[];
}

function parseAddress(address: string | URL): URL {
  const [text, base] = [toHttps(String(address)), globalThis.location?.href];
  const url = URL.canParse(text, base) ? new URL(text, base) : undefined;
  if (!url) throw new ZarrError("INVALID_VALUE", `${show(shown(text))} is not a URL`);
  if (url.username)
    throw new ZarrError(
      "INVALID_VALUE",
      "a URL cannot hold a user name or password; send an Authorization header",
    );
  return url;
}

function deliver(stored: Stored | undefined, options: ReadOptions): Uint8Array | undefined {
  if (stored?.version) options.onVersion?.(stored.version);
  return stored?.bytes;
}

/**
 * A store over HTTP. The URL's query is sent with every key, and `s3://` and `gs://` name public buckets.
 *
 * @example
 * const store = new zarr.FetchStore(url, { headers: { Authorization: `Bearer ${token}` } });
 * const group = await zarr.openGroup(store);
 */
export class FetchStore implements Store {
  /** The store's address, with a trailing slash. */
  readonly url: URL;
  /** For a key that was cut from a URL, whose `%2F` must stay as it is. @internal */
  keysAreEncoded = false;
  readonly #options: FetchStoreOptions;
  readonly #client: HttpClient;
  readonly #absence: Absence;
  readonly #ranges: Ranges;
  #listing: BucketListing | undefined;

  constructor(url: string | URL, options: FetchStoreOptions = {}) {
    this.url = parseAddress(url);
    this.url.pathname = this.url.pathname.replace(/\/*$/, "/");
    this.url.hash = "";
    if (
      !options.fetch &&
      !/^(https?|[\w-]+-extension|app|capacitor|tauri):$/.test(this.url.protocol)
    ) {
      throw new ZarrError(
        "UNSUPPORTED",
        `${this.url.protocol} URLs are not supported; use http, https, s3 or gs, or give a fetch hook`,
      );
    }
    this.#options = options;
    this.#client = new HttpClient(options);
    this.#absence = new Absence(this.#client, options.missingStatuses ?? []);
    this.#ranges = new Ranges(this.#client, this.#absence);
  }

  #address(key: string): string {
    if (key.split("/").includes(".."))
      throw new ZarrError("INVALID_VALUE", `the key ${show(key)} would leave the store`);
    return (
      shown(this.url.href) +
      (this.keysAreEncoded ? String : encodeKey)(key.replace(/^\//, "")) +
      this.url.search
    );
  }

  locate(key: string): string {
    return shown(this.#address(key));
  }

  parent(): [Store, string] | undefined {
    const name = this.url.pathname.split("/").at(-2);
    if (!name) return undefined;
    return [
      new FetchStore(new URL(`..${this.url.search}`, this.url), this.#options),
      decodeSegment(name),
    ];
  }

  async get(key: string, options: ReadOptions = {}): Promise<Uint8Array | undefined> {
    const url = this.#address(key);
    // A 404 without CORS headers looks like a network failure, and probing meets several.
    const mayBeAbsent = isMetadataKey(key) && inBrowser();
    const cache = options.fresh ? "no-store" : undefined;
    const sent = this.#client.send(url, {
      signal: options.signal,
      cache,
      blindRetries: mayBeAbsent ? 2 : undefined,
    });
    const answer = await sent.catch((error) => {
      const blind = error instanceof NoAnswer && error.message.includes("CORS");
      throw mayBeAbsent && blind ? new PerhapsAbsent("STORE_FAILED", error.message, error) : error;
    });
    const found = await this.#absence.judge(url, answer);
    return deliver(found && { bytes: found.bytes, version: versionOf(found) }, options);
  }

  async getRange(
    key: string,
    range: ByteRange,
    options: ReadOptions = {},
  ): Promise<Uint8Array | undefined> {
    return deliver(await this.#ranges.read(this.#address(key), range, options.signal), options);
  }

  async set(key: string, bytes: Uint8Array, options?: StoreOptions): Promise<void> {
    await this.#write(key, bytes, undefined, options);
  }

  async delete(key: string, options?: StoreOptions): Promise<void> {
    await this.#write(key, null, undefined, options);
  }

  setIf(
    key: string,
    bytes: Uint8Array | null,
    expected: string | null,
    options?: StoreOptions,
  ): Promise<boolean> {
    return this.#write(
      key,
      bytes,
      expected === null ? { "if-none-match": "*" } : { "if-match": expected },
      options,
    );
  }

  async #write(
    key: string,
    bytes: Uint8Array | null,
    condition?: Record<string, string>,
    options?: StoreOptions,
  ): Promise<boolean> {
    const [url, method] = [this.#address(key), bytes ? "PUT" : "DELETE"];
    const type = bytes && {
      "content-type": isMetadataKey(key) ? "application/json" : "application/octet-stream",
    };
    const exchange = {
      method,
      headers: { ...type, ...condition },
      body: bytes ?? undefined,
      signal: options?.signal,
    };
    const answer = await this.#client.send(url, exchange).finally(() => this.#ranges.forget(url));
    const { status } = answer;
    if (status === 412 && answer.retried && bytes) {
      // The conflict may be with this very write, if only its answer was lost.
      const stored = await this.get(key, { ...options, fresh: true });
      return sameBytes(stored, bytes);
    }
    if (
      condition &&
      (status === 412 || status === 409 || (status === 404 && "if-match" in condition))
    )
      return false;
    if (status === 405 || status === 501)
      throw new ZarrError(
        "READ_ONLY",
        `${method} ${shown(url)} answered ${status}: the server does not allow it`,
      );
    // A dev server's fallback page, or a login page, must not pass for success.
    if (status === 200 && isPage(answer, false)) {
      throw statusError(method, url, answer, " with an HTML page, so nothing was changed");
    }
    if (status < 300 || (status === 404 && !bytes)) return true;
    throw statusError(method, url, answer);
  }

  /** Works on S3-style servers, and throws UNSUPPORTED on others. */
  async *list(prefix = "/", options: ListOptions = {}): AsyncIterable<string> {
    const { BucketListing } = await loadDeferred();
    this.#listing ??= new BucketListing(this.#client, this.url);
    yield* this.#listing.list(prefix, options);
  }
}
