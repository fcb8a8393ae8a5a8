// What is known of the server behind a store, and how that changes the URL of a request.
import type { HttpResponse } from "./response.js";

/** Amazon S3's origins. The groups are all that comes before the region, and the region. */
export const AMAZON_ORIGIN =
  /^(https?:\/\/(?:[^/]+\.)?s3)(?:[.-]([a-z]{2}-[a-z\d-]+))?\.amazonaws\.com(?=\/)/;
export const GOOGLE_HOST = /(^|\.)storage\.googleapis\.com$/;
export const AZURE_HOST = /\.blob\.core\./;

/** The part of a URL that one owner controls: the origin, and at Google also the bucket. */
const SITE = /^.*?\/\/(storage\.googleapis\.com\/)?[^/]*/;

/** The sites that this thread has written to, and whether each is known to have a cache. */
const writtenSites = new Map<string | undefined, boolean>();

/** What of a request decides its route. */
export interface RoutedRequest {
  /** The default is GET. */
  method?: string;
  /** The response must not come from a cache. */
  fresh?: boolean;
}

export interface Route {
  url: string;
  /** Whether the URL has to be made one that no cache has seen. */
  avoidsCache: boolean;
}

/** Learns from a server's address and from its responses. */
export class Endpoint {
  /** Whether it is Azure Blob Storage, which has its own listing and no suffix ranges. */
  isAzure: boolean;
  /** Whether a cache answers for it, which may ignore a request's `Cache-Control`. */
  hasCache: boolean;
  /** The region of an S3 bucket, once a response has shown it. */
  #region: string | undefined;
  readonly #site: string | undefined;
  /** Whether the store's query looks like a signature, which one more parameter may break. */
  readonly #isSigned: boolean;

  constructor({ href, hostname, search, searchParams }: URL) {
    const hasSasToken = searchParams.has("sv") && searchParams.has("sig");
    this.isAzure = hasSasToken || AZURE_HOST.test(hostname);
    this.#site = SITE.exec(href)?.[0];
    this.#isSigned = /sig/i.test(search);
    this.hasCache = !this.#isSigned && (writtenSites.get(this.#site) || GOOGLE_HOST.test(hostname));
  }

  /** Whether every read must go round the cache, to see what this thread has written. */
  get hasOutdatedCache(): boolean {
    return this.hasCache && writtenSites.has(this.#site);
  }

  noteWrite(): void {
    writtenSites.set(this.#site, this.hasCache || Boolean(writtenSites.get(this.#site)));
  }

  /** Where to send a request for `url`, by what is known now. */
  route(url: string, { method = "GET", fresh }: RoutedRequest): Route {
    const region = this.#region;
    const regional = region ? url.replace(AMAZON_ORIGIN, `$1.${region}.amazonaws.com`) : url;
    const isRead = method === "GET" || method === "HEAD";
    const avoidsCache = isRead && (fresh ? this.hasCache : this.hasOutdatedCache);
    return { url: regional, avoidsCache };
  }

  learnFrom({ status, headers, redirected, url }: HttpResponse): void {
    this.isAzure ||= headers.has("x-ms-request-id");
    this.hasCache ||= !this.#isSigned && (headers.has("x-goog-generation") || headers.has("age"));
    // S3 answers 301 without a Location, or 400 for regions opened since 2019. For a new bucket
    // it may redirect.
    const namedRegion = status === 301 || status === 400 ? headers.get("x-amz-bucket-region") : "";
    const region = redirected ? AMAZON_ORIGIN.exec(url)?.[2] : namedRegion;
    if (region && /^[a-z\d-]+$/.test(region)) this.#region = region;
  }
}
