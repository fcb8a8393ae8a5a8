// Lists the keys of object stores. Keys that a listing leaves out are taken to be absent, so an
// answer counts only if it shows that the server has understood the question.
import { ZarrError } from "../../../base/errors.js";
import { decodeUtf8Lossy } from "../../../base/text.js";
import type { ListOptions } from "../../store.js";
import { decodeSegment, withoutQuery, withParameter } from "../addresses.js";
import { type HttpClient, inBrowser, unlessNoResponse } from "../client.js";
import { AZURE_HOST } from "../endpoint.js";
import { describeAnswer, statusError } from "../explanation.js";
import { type HttpResponse, hasHtmlType } from "../response.js";
import { isProbeKey } from "../writing/probe-key.js";
import { AZURE, type Dialect, type Page, parsePage, S3 } from "./dialects.js";

/** One way in which a server may list. */
interface Style {
  dialect: Dialect;
  /** How many segments of the path name the bucket. It is 0 if the host does. */
  bucketDepth: number;
}

/** What one listing asks the server for. */
interface ListQuery extends ListOptions {
  style: Style;
  /** What the object keys start with. */
  objectPrefix: string;
}

/** A prefix for a test of the server. No store has keys that start with it. */
const UNUSED_PREFIX = ".zarr-wasm.unused/";

/** The styles that the URL allows, in the order in which they are tried. */
function stylesFor({ pathname, hostname }: URL): Style[] {
  const segmentCount = pathname.split("/").filter(Boolean).length;
  const s3Depths = /.\.s3[.-]/.test(hostname) ? [0] : [1, 0];
  // Azure's emulator has the account in the path, before the container.
  const azureDepths = AZURE_HOST.test(hostname) ? [1] : [1, 2];
  const styles = [
    ...s3Depths.map((bucketDepth) => ({ dialect: S3, bucketDepth })),
    ...azureDepths.map((bucketDepth) => ({ dialect: AZURE, bucketDepth })),
  ];
  return styles.filter(({ bucketDepth }) => bucketDepth <= segmentCount);
}

/** Whether the page answers this query. A CDN that ignores queries gives one page for all. */
function answers(page: Page, { objectPrefix, shallow }: ListQuery): boolean {
  if (page.prefix !== objectPrefix) return false;
  if (page.folders.length > 0 && !shallow) return false;
  return [...page.keys, ...page.folders].every((key) => key.startsWith(objectPrefix));
}

/** Lists the keys below one URL, and learns whether and how its server does that. */
export class BucketListing {
  readonly #client: HttpClient;
  readonly #storeUrl: URL;
  readonly #segments: string[];
  /** The styles that may still be right. */
  #possibleStyles: Style[];
  /** Whether the server has answered with a listing. Until then, each request is a guess. */
  #isKnownToList = false;
  /** Some servers answer 500 for any folder. It may be a passing fault, so it proves nothing. */
  #sawServerError = false;
  /** How the server denied access to a listing, if it did. */
  #denial: string | undefined;

  constructor(client: HttpClient, storeUrl: URL) {
    this.#client = client;
    this.#storeUrl = storeUrl;
    this.#segments = storeUrl.pathname.split("/").filter(Boolean);
    this.#possibleStyles = stylesFor(storeUrl);
  }

  /** Yields keys as a store gives them. Throws UNSUPPORTED if the server has no listing. */
  async *list(prefix: string, { shallow, signal }: ListOptions): AsyncIterable<string> {
    this.#sawServerError = false;
    for (const style of this.#possibleStyles) {
      // The answer to one guess may show that the server is Azure.
      const isLikely = (style.dialect === AZURE) === this.#client.endpoint.isAzure;
      if (!isLikely && !this.#isKnownToList) continue;
      const folders = this.#segments.slice(style.bucketDepth);
      const storePrefix = folders.map((folder) => `${decodeSegment(folder)}/`).join("");
      const query = { style, objectPrefix: storePrefix + prefix.slice(1), shallow, signal };
      const firstPage = await this.#fetchFirstPage(query);
      if (!firstPage) continue;
      this.#possibleStyles = [style];
      this.#isKnownToList = true;

      for await (const page of this.#pagesFrom(firstPage, query)) {
        for (const objectKey of [...page.keys, ...page.folders]) {
          // Consoles make folders as empty objects whose keys end in a slash.
          const isFolder = objectKey.endsWith("/");
          if (objectKey === query.objectPrefix || (isFolder && !shallow)) continue;
          const key = `/${objectKey.slice(storePrefix.length)}`;
          if (!isProbeKey(key)) yield key;
        }
      }
      return;
    }
    if (!this.#sawServerError && !this.#isKnownToList) this.#possibleStyles = [];
    const reason = this.#denial ? `: ${this.#denial}` : "";
    throw new ZarrError("UNSUPPORTED", `${this.#storeUrl.origin} does not list its keys${reason}`);
  }

  async #fetchFirstPage(query: ListQuery): Promise<Page | undefined> {
    const page = await this.#fetchPage(query);
    if (!page || query.objectPrefix !== "" || this.#isKnownToList) return page;
    // A server that ignores the query would also give the empty prefix.
    const readsQuery = await this.#fetchPage({ ...query, objectPrefix: UNUSED_PREFIX });
    return readsQuery && page;
  }

  /** Yields the first page, and then each page that continues it. */
  async *#pagesFrom(firstPage: Page, query: ListQuery): AsyncIterable<Page> {
    const usedTokens = new Set<string>();
    let page: Page | undefined = firstPage;
    while (page) {
      yield page;
      const token: string = page.token;
      if (!token && !page.isTruncated) return;
      if (!token || usedTokens.has(token)) break;
      usedTokens.add(token);
      page = await this.#fetchPage(query, token);
    }
    throw new ZarrError("STORE_FAILED", `${this.#storeUrl.origin} cut a listing short`);
  }

  #pageUrl({ style, objectPrefix, shallow }: ListQuery, token?: string): string {
    const { origin, search } = this.#storeUrl;
    const { dialect, bucketDepth } = style;
    const parameters = [dialect.parameters, `prefix=${encodeURIComponent(objectPrefix)}`];
    if (shallow) parameters.push("delimiter=%2F");
    if (token) parameters.push(`${dialect.tokenParameter}=${encodeURIComponent(token)}`);
    const bucketPath = this.#segments.slice(0, bucketDepth).join("/");
    return withParameter(`${origin}/${bucketPath}${search}`, parameters.join("&"));
  }

  /** One page, or undefined if a guess brought no listing, or if the page is of another query. */
  async #fetchPage(query: ListQuery, token?: string): Promise<Page | undefined> {
    const url = this.#pageUrl(query, token);
    const isGuess = !this.#isKnownToList;
    // In a browser, a wrong guess may be refused without CORS headers, and so get no response.
    const mayGetNoResponse = isGuess && inBrowser();
    const sending = this.#client.send(url, {
      signal: query.signal,
      fresh: true,
      retriesWithoutResponse: mayGetNoResponse ? 0 : undefined,
      finalStatuses: isGuess ? [500] : [],
    });
    const response = mayGetNoResponse ? await unlessNoResponse(sending) : await sending;
    if (!response) return undefined;
    if (response.status !== 200) return this.#noteFailure(url, response, { isGuess });

    const { dialect } = query.style;
    const text = decodeUtf8Lossy(response.bytes);
    if (isGuess && !text.includes(dialect.rootName)) return undefined;
    const page = parsePage(dialect, text);
    if (!("problem" in page)) return answers(page, query) ? page : undefined;
    if (isGuess && hasHtmlType(response)) return undefined;
    throw new ZarrError("STORE_FAILED", `the listing at ${withoutQuery(url)} ${page.problem}`);
  }

  /** Throws, unless the failure may only mean that a guess was wrong. */
  #noteFailure(url: string, response: HttpResponse, { isGuess }: { isGuess: boolean }): undefined {
    const { status } = response;
    const isUnavailable = status === 429 || status > 501;
    if (!isGuess || isUnavailable) throw statusError("listing at", url, response);
    if (status === 500) this.#sawServerError = true;
    if (status === 401 || status === 403) this.#denial = describeAnswer("GET", url, response);
    return undefined;
  }
}
