// Lists the keys of S3-style object stores, with ListObjectsV2.
import { ZarrError } from "../../base/errors.js";
import { decodeUtf8Lossy } from "../../base/text.js";
import type { ListOptions } from "../store.js";
import { decodeSegment } from "./addresses.js";
import { type HttpClient, inBrowser, unlessNoResponse } from "./client.js";
import { statusError } from "./response.js";

/** Where a URL names its bucket: in the host, or in the first segment of the path. */
type UrlStyle = "virtual-host" | "path";

/** What one listing asks the server for. */
interface ListQuery extends ListOptions {
  /** The bucket's path on the server, which is empty if the host names the bucket. */
  bucketPath: string;
  /** What the object keys start with. */
  objectPrefix: string;
}

const KEY_OR_FOLDER = /(?:<Key>|<CommonPrefixes>\s*<Prefix>)([^<]*)</g;
const CONTINUATION_TOKEN = /<NextContinuationToken>([^<]*)</g;
const XML_ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };

function unescapeXml(text: string): string {
  return text.replace(/&(#?\w+);/g, (entity, name: string) => {
    if (!name.startsWith("#")) return XML_ENTITIES[name] ?? entity;
    // With a zero in front, `Number` reads both the decimal "65" and the hexadecimal "x41".
    return String.fromCodePoint(Number(`0${name.slice(1)}`));
  });
}

/** The text of each element that the pattern matches. */
function elementTexts(xml: string, pattern: RegExp): string[] {
  return Array.from(xml.matchAll(pattern), (match) => unescapeXml(match[1]));
}

/** Lists the keys below one URL, and learns whether and how its server does that. */
export class BucketListing {
  readonly #client: HttpClient;
  readonly #storeUrl: URL;
  /** The styles that may still be right, in the order in which they are tried. */
  #possibleStyles: UrlStyle[];
  /** Whether the server has answered with a listing. Until then, each request is a guess. */
  #isKnownToList = false;
  /** Some servers answer 500 for any folder. It may be a passing fault, so it proves nothing. */
  #sawServerError = false;

  constructor(client: HttpClient, storeUrl: URL) {
    this.#client = client;
    this.#storeUrl = storeUrl;
    const hostNamesBucket = storeUrl.pathname === "/" || /.\.s3[.-]/.test(storeUrl.hostname);
    this.#possibleStyles = hostNamesBucket ? ["virtual-host"] : ["path", "virtual-host"];
  }

  /** Yields keys as a store gives them. Throws UNSUPPORTED if the server has no listing. */
  async *list(prefix: string, { shallow, signal }: ListOptions): AsyncIterable<string> {
    this.#sawServerError = false;
    for (const style of this.#possibleStyles) {
      const { bucketPath, storePrefix } = this.#splitStoreUrl(style);
      const objectPrefix = storePrefix + prefix.slice(1);
      const query = { bucketPath, objectPrefix, shallow, signal };
      const firstPage = await this.#fetchPage(query);
      if (firstPage === undefined) continue;
      this.#possibleStyles = [style];
      this.#isKnownToList = true;

      for await (const page of this.#pagesFrom(firstPage, query)) {
        for (const objectKey of elementTexts(page, KEY_OR_FOLDER)) {
          // Consoles make folders as empty objects whose keys end in a slash.
          const isFolder = objectKey.endsWith("/");
          if (objectKey === objectPrefix || (isFolder && !shallow)) continue;
          yield `/${objectKey.slice(storePrefix.length)}`;
        }
      }
      return;
    }
    if (!this.#sawServerError) this.#possibleStyles = [];
    throw new ZarrError("UNSUPPORTED", `${this.#storeUrl.origin} does not list its keys`);
  }

  /** Divides the store's path into the bucket, and the store's folder in that bucket. */
  #splitStoreUrl(style: UrlStyle): { bucketPath: string; storePrefix: string } {
    const segments = this.#storeUrl.pathname.split("/").filter(Boolean);
    const bucketSegmentCount = style === "path" ? 1 : 0;
    const folders = segments.slice(bucketSegmentCount);
    return {
      bucketPath: segments.slice(0, bucketSegmentCount).join("/"),
      storePrefix: folders.map((folder) => `${decodeSegment(folder)}/`).join(""),
    };
  }

  /** Yields the first page, and then each page that continues it. */
  async *#pagesFrom(firstPage: string, query: ListQuery): AsyncIterable<string> {
    const usedTokens = new Set<string>();
    let page: string | undefined = firstPage;
    while (page !== undefined) {
      yield page;
      const token: string | undefined = elementTexts(page, CONTINUATION_TOKEN).at(0);
      const isCutShort =
        token === undefined ? page.includes("<IsTruncated>true") : usedTokens.has(token);
      if (isCutShort) {
        throw new ZarrError("STORE_FAILED", `${this.#storeUrl.origin} cut a listing short`);
      }
      if (!token) return;
      usedTokens.add(token);
      page = await this.#fetchPage(query, token);
    }
  }

  #pageUrl({ bucketPath, objectPrefix, shallow }: ListQuery, token?: string): string {
    const { origin, search } = this.#storeUrl;
    const parameters = search ? [search.slice(1)] : [];
    parameters.push("list-type=2", `prefix=${encodeURIComponent(objectPrefix)}`);
    if (shallow) parameters.push("delimiter=%2F");
    if (token) parameters.push(`continuation-token=${encodeURIComponent(token)}`);
    return `${origin}/${bucketPath}?${parameters.join("&")}`;
  }

  /** The XML of one page, or undefined if the request was a guess and brought no listing. */
  async #fetchPage(query: ListQuery, token?: string): Promise<string | undefined> {
    const url = this.#pageUrl(query, token);
    const isGuess = !this.#isKnownToList;
    // In a browser, a wrong guess may be refused without CORS headers, and so get no response.
    const mayGetNoResponse = isGuess && inBrowser();
    const sending = this.#client.send(url, {
      signal: query.signal,
      cache: "no-store",
      retriesWithoutResponse: mayGetNoResponse ? 0 : undefined,
      finalStatuses: isGuess ? [500] : [],
    });
    const response = mayGetNoResponse ? await unlessNoResponse(sending) : await sending;
    if (!response) return undefined;

    const { status } = response;
    if (status === 500) this.#sawServerError = true;
    const xml = decodeUtf8Lossy(response.bytes);
    if (status === 200 && xml.includes("<ListBucketResult")) return xml;
    const isUnavailable = status === 429 || status > 501;
    if (!isGuess || isUnavailable) throw statusError("listing at", url, response);
    return undefined;
  }
}
