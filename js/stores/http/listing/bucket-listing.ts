// Lists the keys of object stores. Keys that a listing leaves out are taken to be absent, so an
// answer counts only if it shows that the server has understood the question.
import { ZarrError } from "../../../base/errors.js";
import { decodeUtf8Lossy } from "../../../base/text.js";
import type { ListOptions } from "../../store.js";
import { decodeSegment, encodeKey, withoutQuery, withParameter } from "../addresses.js";
import { type HttpClient, inBrowser, unlessNoResponse } from "../client.js";
import { AMAZON_ORIGIN, AZURE_HOST, GOOGLE_HOST } from "../endpoint.js";
import { describeAnswer, statusError } from "../explanation.js";
import { type HttpResponse, hasHtmlType, startsWithTag } from "../response.js";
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

/** Every array and group has one of these files. */
const NODE_FILES = ["zarr.json", ".zarray", ".zgroup"];

/** The segments of a store's path. An empty one counts, since an object's key may hold `//`. */
function segmentsOf({ pathname }: URL): string[] {
  return pathname.split("/").slice(1, -1);
}

/** The name that a segment of the store's path has in object keys. */
function folderName(segment: string, { href }: URL): string {
  // Amazon reads a plus sign in a path as a space.
  return decodeSegment(AMAZON_ORIGIN.test(href) ? segment.replaceAll("+", " ") : segment);
}

/** Whether the path is sure to be that of the objects. A CDN or a proxy may map it to any other. */
function isPathOfObjects({ href, hostname, pathname }: URL): boolean {
  if (pathname.includes("+")) return false;
  return AMAZON_ORIGIN.test(href) || AZURE_HOST.test(hostname) || GOOGLE_HOST.test(hostname);
}

function isEmpty({ keys, folders, token, isTruncated }: Page): boolean {
  return keys.length === 0 && folders.length === 0 && !token && !isTruncated;
}

/** The styles that the URL allows, in the order in which they are tried. */
function stylesFor(url: URL): Style[] {
  const { hostname } = url;
  const segments = segmentsOf(url);
  const s3Depths = /.\.s3[.-]/.test(hostname) ? [0] : [1, 0];
  // Azure's emulator has the account in the path, before the container.
  const azureDepths = AZURE_HOST.test(hostname) ? [1] : [1, 2];
  const styles = [
    ...s3Depths.map((bucketDepth) => ({ dialect: S3, bucketDepth })),
    ...azureDepths.map((bucketDepth) => ({ dialect: AZURE, bucketDepth })),
  ];
  const namesBucket = ({ bucketDepth }: Style): boolean =>
    bucketDepth <= segments.length && !segments.slice(0, bucketDepth).includes("");
  return styles.filter(namesBucket);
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
  /** Whether its listings are of the place that the store reads. */
  #isKnownToListStore: boolean;
  /** Some servers answer 500 for any folder. It may be a passing fault, so it proves nothing. */
  #sawServerError = false;
  /** How the server denied access to a listing, if it did. */
  #denial: string | undefined;

  constructor(client: HttpClient, storeUrl: URL) {
    this.#client = client;
    this.#storeUrl = storeUrl;
    this.#segments = segmentsOf(storeUrl);
    this.#isKnownToListStore = isPathOfObjects(storeUrl);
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
      const names = folders.map((folder) => folderName(folder, this.#storeUrl));
      const storePrefix = names.map((name) => `${name}/`).join("");
      const query = { style, objectPrefix: storePrefix + prefix.slice(1), shallow, signal };
      const firstPage = await this.#fetchFirstPage(query);
      if (!firstPage) continue;
      if (await this.#isOfAnotherPlace(firstPage, prefix, query)) {
        this.#possibleStyles = this.#possibleStyles.filter((other) => other !== style);
        continue;
      }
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

  /**
   * Whether the page is empty although the server serves an array or a group at `prefix`. A CDN
   * gives such a page if it takes the store from another bucket, or from another path.
   */
  async #isOfAnotherPlace(page: Page, prefix: string, query: ListQuery): Promise<boolean> {
    this.#isKnownToListStore ||= !isEmpty(page);
    if (this.#isKnownToListStore || !(await this.#servesNode(prefix, query.signal))) return false;
    // Another writer may have made the node only just now.
    const laterPage = await this.#fetchPage(query);
    return !laterPage || isEmpty(laterPage);
  }

  async #servesNode(prefix: string, signal: AbortSignal | undefined): Promise<boolean> {
    const { href, search } = this.#storeUrl;
    const folderUrl = withoutQuery(href) + encodeKey(prefix.slice(1));
    // In a browser, a 404 without CORS headers gets no response.
    const request = { signal, fresh: true, retriesWithoutResponse: inBrowser() ? 0 : undefined };
    const responses = await Promise.all(
      NODE_FILES.map((name) =>
        unlessNoResponse(this.#client.send(folderUrl + name + search, request)),
      ),
    );
    return responses.some((response) => response?.status === 200 && !startsWithTag(response));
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
