// Reads byte ranges from servers that may not honour them. Each way of asking that fails is
// remembered, and the next is used: a suffix range, a range from the size, and the whole object.
import { abortable } from "../../base/abort.js";
import { concatBytes } from "../../base/bytes.js";
import { Lru } from "../../base/lru.js";
import { type ByteRange, bounds, sliceRange, type VersionedBytes } from "../store.js";
import type { AbsenceDetector } from "./absence.js";
import { type HttpClient, type HttpRequest, inBrowser, unlessNoResponse } from "./client.js";
import { type HttpResponse, hasHtmlType, versionOf } from "./response.js";

/** Whole objects that had to be downloaded for a range are kept up to this size in all. */
const MAX_KEPT_BYTES = 256 << 20;
/** A kept object with no strong ETag cannot be checked, and is trusted for this long. */
const TRUST_UNCHECKED_MS = 10_000;
/** An object of this size takes about as long to download as two more requests would. */
const SMALL_OBJECT_BYTES = 128 << 10;
/** The statuses with which servers refuse a `Range` header. */
const RANGE_REFUSALS = [400, 405, 416, 501];

/** The way of asking that was tried gave nothing that can be trusted. */
const UNUSABLE = Symbol("unusable");
/** The outcome of one way of asking. Undefined means that the object does not exist. */
type Outcome = VersionedBytes | undefined | typeof UNUSABLE;

type RangeOptions = Pick<HttpRequest, "signal" | "fresh">;

interface KeptObject extends VersionedBytes {
  /** When it was downloaded, by `performance.now()`. */
  downloadTime: number;
}

interface ContentRange {
  start: number;
  /** One past the last byte. */
  end: number;
  /** NaN if the server does not say. */
  objectSize: number;
}

function parseContentRange({ headers }: HttpResponse): ContentRange | undefined {
  const match = /^bytes[ =](\d+)-(\d+)\/(\d+|\*)$/i.exec(headers.get("content-range") ?? "");
  if (!match) return undefined;
  const [, first, last, objectSize] = match;
  return { start: Number(first), end: Number(last) + 1, objectSize: Number(objectSize) };
}

/** The size of the object as a response to HEAD gives it, or NaN. */
function sizeFromHead(head: HttpResponse | undefined): number {
  if (!head || head.status >= 300) return Number.NaN;
  const contentLength = Number(head.headers.get("content-length") ?? Number.NaN);
  return parseContentRange(head)?.objectSize ?? contentLength;
}

/** Whether the object is sent compressed. A browser may hide that. */
function isEncoded({ headers }: { headers: Headers }): boolean {
  return (headers.get("content-encoding") ?? "identity") !== "identity";
}

/**
 * Whether a server that takes ranges has begun to send a large object whole, in answer to a suffix.
 * Azure does, and behind another host name nothing shows beforehand that it is Azure.
 */
function ignoresSuffix({ status, headers }: Response, range: ByteRange): boolean {
  if (status !== 200 || !("suffixLength" in range)) return false;
  const takesRanges = headers.get("accept-ranges") === "bytes" || headers.has("x-ms-request-id");
  const unwantedBytes = Number(headers.get("content-length")) - range.suffixLength;
  return takesRanges && unwantedBytes > SMALL_OBJECT_BYTES;
}

function rangeHeader(range: ByteRange): string {
  if ("suffixLength" in range) return `bytes=-${range.suffixLength}`;
  // HTTP has no way to ask for no bytes.
  const lastByte = range.offset + Math.max(range.length, 1) - 1;
  return `bytes=${range.offset}-${lastByte}`;
}

/**
 * Whether a 206 response has the length that it states. Any other length means that a
 * Content-Encoding was applied to the whole object.
 */
function hasStatedLength(
  { bytes, headers }: HttpResponse,
  sent: ContentRange | undefined,
  wanted: ByteRange,
): boolean {
  if (sent) return bytes.length === sent.end - sent.start;
  const statedLength = Number(headers.get("content-length") ?? bytes.length);
  const wantedLength = "suffixLength" in wanted ? wanted.suffixLength : wanted.length;
  return bytes.length === statedLength && bytes.length <= wantedLength;
}

/** The start and end of the wanted range, by what the response says of the object's size. */
function resolveRange(wanted: ByteRange, sent: ContentRange): [start: number, end: number] {
  if (!Number.isNaN(sent.objectSize)) return bounds(wanted, sent.objectSize);
  return bounds(wanted, "suffixLength" in wanted ? sent.end : Infinity);
}

function sliceObject({ bytes, version }: VersionedBytes, range: ByteRange): VersionedBytes {
  return { bytes: sliceRange(bytes, range), version };
}

/** Reads ranges from one server, and learns which kinds of request it supports. */
export class RangeReader {
  readonly #client: HttpClient;
  readonly #absence: AbsenceDetector;
  /** Undefined until the server has shown whether they do. */
  #rangesWork: boolean | undefined;
  #rangeFailures = 0;
  #suffixesWork = true;
  #headWorks = true;
  /** Whether real objects are served as `text/html`, so that this is no sign of a fallback page. */
  #labelsObjectsAsHtml = false;
  readonly #keptObjects = new Lru<KeptObject>(MAX_KEPT_BYTES);
  /** The reads that are under way, by URL, while it is not known that ranges work. */
  readonly #trialReads = new Map<string, Promise<unknown>>();

  constructor(client: HttpClient, absence: AbsenceDetector) {
    this.#client = client;
    this.#absence = absence;
  }

  /** Drops the kept copy of an object, if there is one. */
  forget(url: string): void {
    this.#keptObjects.delete(url);
  }

  /** Returns undefined if the object does not exist. */
  async read(
    url: string,
    range: ByteRange,
    options: RangeOptions,
  ): Promise<VersionedBytes | undefined> {
    // Until ranges are known to work, those of one object go one by one, in case each of them
    // brings the whole object.
    while (!this.#rangesWork) {
      const earlierRead = this.#trialReads.get(url);
      if (!earlierRead) break;
      await abortable(earlierRead, options.signal);
    }
    const reading = this.#readAnyWay(url, range, options);
    if (!this.#rangesWork) {
      const ended = reading.catch(() => {}).then(() => this.#trialReads.delete(url));
      this.#trialReads.set(url, ended);
    }
    return reading;
  }

  async #readAnyWay(
    url: string,
    range: ByteRange,
    options: RangeOptions,
  ): Promise<VersionedBytes | undefined> {
    const kept = this.#keptObjects.get(url);
    if (kept && (await this.#isCurrent(url, kept, options))) return sliceObject(kept, range);
    this.forget(url);
    if (this.#rangesWork !== false) {
      const outcome =
        "suffixLength" in range
          ? await this.#readSuffix(url, range, options)
          : await this.#readRange(url, range, options);
      if (outcome !== UNUSABLE) return outcome;
    }
    return this.#readByDownloading(url, range, options);
  }

  /** The last resort, which downloads the whole object. */
  async #readByDownloading(
    url: string,
    range: ByteRange,
    options: RangeOptions,
  ): Promise<VersionedBytes | undefined> {
    const response = await this.#client.send(url, options);
    const object = await this.#absence.objectOrAbsent(url, response);
    if (!object) return undefined;
    if (hasHtmlType(object) && !this.#labelsObjectsAsHtml) {
      // The content type may be all that was wrong with the range.
      this.#labelsObjectsAsHtml = true;
    } else if (!this.#rangesWork && !isEncoded(object)) {
      this.#rangeFailures++;
      // One failure may be a passing fault, or a range beyond the end.
      if (this.#rangeFailures > 1) this.#rangesWork = false;
    }
    return this.#keepAndSlice(url, object, range);
  }

  #keepAndSlice(url: string, object: HttpResponse, range: ByteRange): VersionedBytes {
    const { bytes } = object;
    const kept = { bytes, version: versionOf(object), downloadTime: performance.now() };
    this.#keptObjects.set(url, kept, bytes.length);
    return sliceObject(kept, range);
  }

  async #isCurrent(url: string, kept: KeptObject, options: RangeOptions): Promise<boolean> {
    if (kept.version?.strong) {
      const head = await this.#sendHead(url, options);
      if (head) return versionOf(head)?.tag === kept.version.tag;
    }
    return performance.now() - kept.downloadTime < TRUST_UNCHECKED_MS;
  }

  /** Reads the end of an object by a suffix range, or else by finding its size first. */
  async #readSuffix(
    url: string,
    range: { suffixLength: number },
    options: RangeOptions,
  ): Promise<Outcome> {
    if (this.#suffixesWork && !this.#client.endpoint.isAzure) {
      const outcome = await this.#readRange(url, range, options);
      if (outcome !== UNUSABLE) return outcome;
    }

    // Only a GET shows that an object is absent. Some servers answer 404 to every HEAD.
    let objectSize = sizeFromHead(await this.#sendHead(url, options));
    if (Number.isNaN(objectSize)) {
      const probe = await this.#sendRange(url, { offset: 0, length: 1 }, options);
      if (!probe) return UNUSABLE;
      if (probe.status === 200 || probe.status === 404) {
        return this.#acceptWholeObject(url, probe, range);
      }
      objectSize = parseContentRange(probe)?.objectSize ?? 0;
    }
    if (!objectSize) return UNUSABLE;

    const [offset, end] = bounds(range, objectSize);
    const length = end - offset;
    // Asking for one byte more shows whether the size was right and still is.
    const outcome = await this.#readRange(url, { offset, length: length + 1 }, options);
    if (!outcome || outcome === UNUSABLE) return outcome;
    if (outcome.bytes.length !== length) return UNUSABLE;
    this.#suffixesWork = false;
    return outcome;
  }

  /** Asks for a range, and checks that the response holds it. */
  async #readRange(url: string, range: ByteRange, options: RangeOptions): Promise<Outcome> {
    const response = await this.#sendRange(url, range, options);
    if (!response || response.isUnwanted) return UNUSABLE;
    if (RANGE_REFUSALS.includes(response.status)) return UNUSABLE;
    if (response.status !== 206) return this.#acceptWholeObject(url, response, range);
    const mayBePage = hasHtmlType(response) && (!this.#labelsObjectsAsHtml || response.redirected);
    if (mayBePage) return UNUSABLE;

    const sent = parseContentRange(response);
    if (!hasStatedLength(response, sent, range)) return UNUSABLE;
    const version = versionOf(response);
    if (!sent) {
      this.#rangesWork = true;
      return { bytes: response.bytes, version };
    }
    const [start, end] = resolveRange(range, sent);
    if (start < sent.start || start >= sent.end) return UNUSABLE;
    this.#rangesWork = true;
    const bytes = response.bytes.subarray(start - sent.start, end - sent.start);
    if (end <= sent.end) return { bytes, version };

    // Some servers cap the size of a range.
    const rest = await this.#readRange(url, { offset: sent.end, length: end - sent.end }, options);
    if (!rest || rest === UNUSABLE || rest.version?.tag !== version?.tag) return UNUSABLE;
    return { bytes: concatBytes([bytes, rest.bytes]), version };
  }

  /** Handles a response that ignored the range: the whole object, its absence, or a failure. */
  async #acceptWholeObject(
    url: string,
    response: HttpResponse,
    range: ByteRange,
  ): Promise<VersionedBytes | undefined> {
    const object = await this.#absence.objectOrAbsent(url, response);
    if (!object) return undefined;
    if ("suffixLength" in range && object.bytes.length > range.suffixLength) {
      this.#suffixesWork = false;
    }
    return this.#keepAndSlice(url, object, range);
  }

  /** Returns undefined if there is no response, and asking in another way may bring one. */
  async #sendRange(
    url: string,
    range: ByteRange,
    options: RangeOptions,
  ): Promise<HttpResponse | undefined> {
    // A suffix needs a CORS preflight, and a refused one looks like a network failure.
    const needsPreflight = "suffixLength" in range && inBrowser();
    const send = (isLastTry: boolean): Promise<HttpResponse> =>
      this.#client.send(url, {
        ...options,
        headers: { range: rangeHeader(range) },
        // Chromium's cache lets only one request for a URL run at a time.
        cache: "no-store",
        retriesWithoutResponse: isLastTry ? 0 : undefined,
        // A part of a compressed stream cannot be decoded.
        isUnwanted: (response) =>
          response.status === 206 ? isEncoded(response) : ignoresSuffix(response, range),
      });
    if (!this.#rangesWork || needsPreflight) return unlessNoResponse(send(needsPreflight));
    if (!inBrowser()) return send(false);

    // A browser reports a range that it cannot decode as a network failure. The object may be
    // huge, so it is downloaded only if the range still fails once the server is seen to answer.
    const response = await unlessNoResponse(send(false));
    if (response) return response;
    const headersOnly = { ...options, retriesWithoutResponse: 0, isUnwanted: () => true };
    await this.#client.send(url, { ...headersOnly, cache: "no-store" });
    return unlessNoResponse(send(true));
  }

  /** Returns undefined if the server does not support HEAD. */
  async #sendHead(url: string, options: RangeOptions): Promise<HttpResponse | undefined> {
    if (!this.#headWorks) return undefined;
    const sending = this.#client.send(url, {
      method: "HEAD",
      // With a range, a browser asks for no compression, so the length is the object's own.
      headers: { range: "bytes=0-" },
      cache: "no-store",
      retriesWithoutResponse: 0,
      ...options,
    });
    const head = await unlessNoResponse(sending);
    this.#headWorks =
      head !== undefined && (head.status < 300 || head.status === 404 || head.status === 416);
    return this.#headWorks ? head : undefined;
  }
}
