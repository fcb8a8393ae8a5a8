// The reading half of a store over HTTP. Workers bundle this file, so it must not import the code
// that writes or lists.
import { abortable } from "../../base/abort.js";
import { PerhapsAbsent, show, ZarrError } from "../../base/errors.js";
import { isMetadataKey } from "../../base/metadata-files.js";
import type { ByteRange, ReadOptions, Store } from "../store.js";
import { AbsenceDetector } from "./absence.js";
import { encodeKey, withoutQuery } from "./addresses.js";
import { HttpClient, inBrowser, PerhapsCorsError } from "./client.js";
import type { FetchStoreOptions } from "./options.js";
import type { RangeReader } from "./ranges.js";
import { type HttpResponse, versionOf } from "./response.js";

/** Gives the code that reads ranges, which only shards and uncompressed chunks need. */
export type RangesLoader = () => Promise<{ RangeReader: typeof RangeReader }>;

/** Reads keys and ranges below a URL. Its query is sent with every key. */
export class HttpReader implements Store {
  /** The store's address, with a trailing slash. */
  readonly url: URL;
  /** Sends the requests. A store that also writes or lists shares it. */
  readonly client: HttpClient;
  /** Set this for keys that were cut from a URL, whose `%2F` must stay as it is. */
  keysAreEncoded = false;
  readonly #absence: AbsenceDetector;
  readonly #loadRanges: RangesLoader;
  #ranges: RangeReader | undefined;

  /** `url` comes from `parseStoreUrl`. */
  constructor(
    url: URL,
    options: FetchStoreOptions,
    loadRanges: RangesLoader,
    client = new HttpClient(url, options),
  ) {
    this.url = url;
    this.client = client;
    this.#absence = new AbsenceDetector(this.client, options.missingStatuses ?? []);
    this.#loadRanges = loadRanges;
  }

  /** The URL to request for a key, with the store's query. */
  requestUrl(key: string): string {
    if (key.split("/").includes("..")) {
      throw new ZarrError("INVALID_VALUE", `the key ${show(key)} would leave the store`);
    }
    const relativeKey = key.replace(/^\//, "");
    const path = this.keysAreEncoded ? relativeKey : encodeKey(relativeKey);
    return withoutQuery(this.url.href) + path + this.url.search;
  }

  /** The URL of a key without the query, which is safe to show. */
  locate(key: string): string {
    return withoutQuery(this.requestUrl(key));
  }

  /** The key's bytes, or undefined if it does not exist. */
  async get(key: string, options: ReadOptions = {}): Promise<Uint8Array | undefined> {
    const url = this.requestUrl(key);
    const response = await this.#sendGet(key, url, options);
    const object = await this.#absence.objectOrAbsent(url, response);
    if (!object) return undefined;
    const version = versionOf(object);
    if (version) options.onVersion?.(version);
    return object.bytes;
  }

  /** A range of the key's bytes, or undefined if it does not exist. */
  async getRange(
    key: string,
    range: ByteRange,
    options: ReadOptions = {},
  ): Promise<Uint8Array | undefined> {
    const { signal, fresh } = options;
    if (!this.#ranges) {
      const { RangeReader } = await abortable(this.#loadRanges(), signal);
      this.#ranges ??= new RangeReader(this.client, this.#absence);
    }
    const found = await this.#ranges.read(this.requestUrl(key), range, { signal, fresh });
    if (found?.version) options.onVersion?.(found.version);
    return found?.bytes;
  }

  /** Drops any copy of the key that was kept to serve ranges. Call this after writing the key. */
  forget(key: string): void {
    this.#ranges?.forget(this.requestUrl(key));
  }

  async #sendGet(key: string, url: string, options: ReadOptions): Promise<HttpResponse> {
    // In a browser, a 404 without CORS headers looks like a network failure, and probing for
    // metadata meets several of them.
    const mayBeHidden404 = isMetadataKey(key) && inBrowser();
    try {
      return await this.client.send(url, {
        signal: options.signal,
        fresh: options.fresh,
        retriesWithoutResponse: mayBeHidden404 ? 2 : undefined,
      });
    } catch (error) {
      if (mayBeHidden404 && error instanceof PerhapsCorsError) {
        throw new PerhapsAbsent("STORE_FAILED", error.message, { cause: error.cause });
      }
      throw error;
    }
  }
}
