// Decides whether a response is the object, its absence, or a failure. Only absence becomes fill
// values.
import { PerhapsAbsent, ZarrError } from "../../base/errors.js";
import { isMetadataKey } from "../../base/metadata-files.js";
import { decodeUtf8Lossy } from "../../base/text.js";
import { withoutQuery } from "./addresses.js";
import type { HttpClient } from "./client.js";
import { describeAnswer, isBucketMissing, statusError } from "./explanation.js";
import { type HttpResponse, isHtmlPage, startsWithTag } from "./response.js";

function isMetadataUrl(url: string): boolean {
  return isMetadataKey(withoutQuery(url));
}

function lastSegment(url: string): string | undefined {
  return withoutQuery(url).split("/").at(-1);
}

/** A redirect to another name is often to a login page, whose status says nothing of the key. */
function checkNotRedirectedAway(url: string, response: HttpResponse): void {
  if (!response.redirected || lastSegment(response.url) === lastSegment(url)) return;
  const message =
    `GET ${withoutQuery(url)} answered ${response.status} after a redirect to ` +
    `${withoutQuery(response.url)}; a login may have expired`;
  if (isMetadataUrl(url)) throw new PerhapsAbsent("NOT_FOUND", message);
  throw new ZarrError("STORE_FAILED", message);
}

function forbiddenError(url: string, response: HttpResponse): ZarrError {
  const reasons =
    "either access is denied, or the key is absent and the server hides that, " +
    "as S3 does without list rights";
  if (isMetadataUrl(url)) {
    return new PerhapsAbsent("NOT_FOUND", `${describeAnswer("GET", url, response)}: ${reasons}`);
  }
  const remedy = "If it does, use new FetchStore(url, { missingStatuses: [403] })";
  return statusError("GET", url, response, `: ${reasons}. ${remedy}`);
}

function htmlPageError(url: string, response: HttpResponse): ZarrError {
  const afterRedirect = response.redirected ? " after a redirect" : "";
  const problem = `GET ${withoutQuery(url)} answered with an HTML page${afterRedirect}`;
  if (isMetadataUrl(url)) {
    return new PerhapsAbsent(
      "NOT_FOUND",
      `${problem}, not with metadata; check the URL, and whether a login is needed`,
    );
  }
  return new ZarrError("STORE_FAILED", `${problem}, not with a chunk; a login may have expired`);
}

/**
 * Learns how one server says that a key is absent. Most answer 404, but the servers of single-page
 * apps answer 200 with a fallback page, which has to be told from a login page.
 */
export class AbsenceDetector {
  readonly #client: HttpClient;
  readonly #missingStatuses: number[];
  /** The URL of a metadata file that the server has really served. */
  #knownMetadataUrl: string | undefined;
  /** The last page that was checked, and whether it stands for absent keys. */
  #lastCheck: { page: string; isFallback: Promise<boolean> } | undefined;

  constructor(client: HttpClient, missingStatuses: number[]) {
    this.#client = client;
    this.#missingStatuses = missingStatuses;
  }

  /** Returns the response if it is the object, or undefined if there is none. Throws otherwise. */
  async objectOrAbsent(url: string, response: HttpResponse): Promise<HttpResponse | undefined> {
    const { status } = response;
    if (status === 404 || this.#missingStatuses.includes(status)) {
      checkNotRedirectedAway(url, response);
      if (isMetadataUrl(url) && isBucketMissing(response)) {
        throw new PerhapsAbsent("NOT_FOUND", describeAnswer("GET", url, response));
      }
      return undefined;
    }
    if (status === 403) throw forbiddenError(url, response);
    if (status !== 200 && status !== 203) throw statusError("GET", url, response);

    if (isMetadataUrl(url)) {
      if (startsWithTag(response)) throw htmlPageError(url, response);
      this.#knownMetadataUrl = url;
      return response;
    }
    if (!isHtmlPage(response)) return response;
    if (!response.redirected && (await this.#isFallbackPage(response))) return undefined;
    throw htmlPageError(url, response);
  }

  /** Requests that get the same page share one check. Only a yes is remembered after it ends. */
  #isFallbackPage(response: HttpResponse): Promise<boolean> {
    const page = decodeUtf8Lossy(response.bytes);
    if (this.#lastCheck?.page === page) return this.#lastCheck.isFallback;
    const check = { page, isFallback: this.#servesFallbackPages().catch(() => false) };
    this.#lastCheck = check;
    void check.isFallback.then((isFallback) => {
      if (!isFallback && this.#lastCheck === check) this.#lastCheck = undefined;
    });
    return check.isFallback;
  }

  /**
   * Whether the server, right now, serves real metadata and gives a page for a key that cannot
   * exist. After a login has expired, it would give a page for both.
   */
  async #servesFallbackPages(): Promise<boolean> {
    const metadataUrl = this.#knownMetadataUrl;
    if (!metadataUrl) return false;
    // Nothing can lie below a file. The query stays at the end.
    const impossibleUrl = metadataUrl.replace(/^[^?]*/, "$&/.zarray");
    const [present, absent] = await Promise.all([
      this.#client.send(metadataUrl, { fresh: true }),
      this.#client.send(impossibleUrl, { fresh: true }),
    ]);
    const servesMetadata = present.status === 200 && !startsWithTag(present);
    const servesPage = absent.status === 200 && !absent.redirected && startsWithTag(absent);
    return servesMetadata && servesPage;
  }
}
