// Byte ranges from servers that may not honour them. What fails is remembered, and another way is used.
import { abortable } from "../../base/abort.js";
import { concatBytes } from "../../base/bytes.js";
import { Lru } from "../../base/lru.js";
import type { Stored } from "../folder.js";
import { type ByteRange, bounds, sliceRange } from "../store.js";
import { type Absence, claimsHtml } from "./absence.js";
import { type Answer, type HttpClient, inBrowser, NoAnswer, versionOf } from "./client.js";

/** Whole objects that had to be downloaded for a range are kept up to this size in all. */
const MOST_KEPT_BYTES = 256 << 20;
/** One with no ETag cannot be checked, and is trusted for this long. */
const UNCHECKED_MS = 10_000;
const REFUSALS = [400, 405, 416, 501];

/** The way tried gave nothing that can be trusted. */
const UNUSABLE = Symbol();
type Attempt = Stored | undefined | typeof UNUSABLE;

function contentRange({
  headers,
}: Answer): { start: number; end: number; size: number } | undefined {
  const [, first, last, size] =
    /^bytes[ =](\d+)-(\d+)\/(\d+|\*)$/i.exec(headers.get("content-range") ?? "") ?? [];
  return first === undefined
    ? undefined
    : { start: Number(first), end: Number(last) + 1, size: Number(size) };
}

export class Ranges {
  /** Undefined until the server has shown it. */
  #rangesWork: boolean | undefined;
  #failures = 0;
  #suffixesWork = true;
  #headWorks = true;
  /** Whether real objects are served as `text/html`, so that the type is no sign of a fallback page. */
  #mislabels = false;
  readonly #kept = new Lru<Stored & { at: number }>(MOST_KEPT_BYTES);
  readonly #trying = new Map<string, Promise<unknown>>();

  constructor(
    private readonly client: HttpClient,
    private readonly absence: Absence,
  ) {}

  forget(url: string): void {
    this.#kept.delete(url);
  }

  async read(url: string, range: ByteRange, signal?: AbortSignal): Promise<Stored | undefined> {
    // Until ranges are known to work, those of one object go one by one, in case each brings all of it.
    for (
      let other = this.#trying.get(url);
      other && !this.#rangesWork;
      other = this.#trying.get(url)
    )
      await abortable(other, signal);
    const result = this.#read(url, range, signal);
    if (!this.#rangesWork)
      this.#trying.set(
        url,
        result.catch(() => {}).then(() => this.#trying.delete(url)),
      );
    return result;
  }

  async #read(url: string, range: ByteRange, signal?: AbortSignal): Promise<Stored | undefined> {
    const kept = this.#kept.get(url);
    if (kept && (await this.#isCurrent(url, kept, signal)))
      return { ...kept, bytes: sliceRange(kept.bytes, range) };
    this.forget(url);
    let attempt: Attempt = UNUSABLE;
    if (this.#rangesWork !== false) {
      attempt = await ("suffixLength" in range
        ? this.#suffix(url, range, signal)
        : this.#request(url, range, signal));
    }
    if (attempt !== UNUSABLE) return attempt;
    const answer = await this.absence.judge(url, await this.client.send(url, { signal }));
    if (answer && claimsHtml(answer) && !this.#mislabels) this.#mislabels = true;
    // Once may be a passing fault, or a range beyond the end.
    else if (answer && !this.#rangesWork && ++this.#failures > 1) this.#rangesWork = false;
    return answer && this.#keep(url, answer, range);
  }

  #keep(url: string, answer: Answer, range: ByteRange): Stored {
    const whole = { bytes: answer.bytes, version: versionOf(answer), at: performance.now() };
    this.#kept.set(url, whole, whole.bytes.length);
    return { ...whole, bytes: sliceRange(whole.bytes, range) };
  }

  async #isCurrent(
    url: string,
    kept: Stored & { at: number },
    signal?: AbortSignal,
  ): Promise<boolean> {
    const head = kept.version?.strong ? await this.#head(url, signal) : undefined;
    return head
      ? versionOf(head)?.tag === kept.version?.tag
      : performance.now() - kept.at < UNCHECKED_MS;
  }

  /** With a range, a browser asks for no compression, so the length is the object's own. */
  async #head(url: string, signal?: AbortSignal): Promise<Answer | undefined> {
    if (!this.#headWorks) return undefined;
    const exchange = {
      method: "HEAD",
      headers: { range: "bytes=0-" },
      cache: "no-store",
      blindRetries: 0,
      signal,
    } as const;
    const answer = await this.client.send(url, exchange).catch(unlessNoAnswer);
    this.#headWorks =
      answer !== undefined &&
      (answer.status < 300 || answer.status === 404 || answer.status === 416);
    return this.#headWorks ? answer : undefined;
  }

  async #suffix(
    url: string,
    range: { suffixLength: number },
    signal?: AbortSignal,
  ): Promise<Attempt> {
    if (this.#suffixesWork) {
      const direct = await this.#request(url, range, signal);
      if (direct !== UNUSABLE) return direct;
    }
    const head = await this.#head(url, signal);
    if (head?.status === 404) return undefined;
    let size =
      head && head.status < 300
        ? (contentRange(head)?.size ?? Number(head.headers.get("content-length") ?? Number.NaN))
        : Number.NaN;
    if (Number.isNaN(size)) {
      const probe = await this.#send(url, "0-0", signal);
      if (probe?.status === 200) return this.#whole(url, probe, range);
      size = (probe && contentRange(probe)?.size) ?? Number.NaN;
    }
    if (!(size > 0)) return UNUSABLE;
    const [offset, end] = bounds(range, size);
    // One byte more shows whether the size was right and still is.
    const found = await this.#request(url, { offset, length: end - offset + 1 }, signal);
    if (found === UNUSABLE || (found && found.bytes.length !== end - offset)) return UNUSABLE;
    if (found) this.#suffixesWork = false;
    return found;
  }

  /** `no-store`, because Chromium's cache lets only one request for a URL run at a time. */
  #send(url: string, span: string, signal?: AbortSignal): Promise<Answer | undefined> {
    // A suffix needs a preflight, and a refused one looks like a network failure.
    const blindRetries = span.startsWith("-") && inBrowser() ? 0 : undefined;
    const sent = this.client.send(url, {
      headers: { range: `bytes=${span}` },
      cache: "no-store",
      blindRetries,
      signal,
    });
    return this.#rangesWork && blindRetries === undefined ? sent : sent.catch(unlessNoAnswer);
  }

  async #whole(url: string, answer: Answer, range: ByteRange): Promise<Attempt> {
    const found = await this.absence.judge(url, answer);
    if (found && "suffixLength" in range && found.bytes.length > range.suffixLength)
      this.#suffixesWork = false;
    return found && this.#keep(url, found, range);
  }

  async #request(url: string, range: ByteRange, signal?: AbortSignal): Promise<Attempt> {
    const isSuffix = "suffixLength" in range;
    const wanted = isSuffix ? range.suffixLength : range.length;
    const answer = await this.#send(
      url,
      isSuffix ? `-${wanted}` : `${range.offset}-${range.offset + Math.max(wanted, 1) - 1}`,
      signal,
    );
    if (!answer || REFUSALS.includes(answer.status)) return UNUSABLE;
    if (answer.status !== 206) return this.#whole(url, answer, range);
    if (claimsHtml(answer) && (!this.#mislabels || answer.redirected)) return UNUSABLE;

    const { bytes, headers } = answer;
    const given = contentRange(answer);
    // A length other than the one stated means that a Content-Encoding was applied to the whole object.
    const stated = given
      ? given.end - given.start
      : Number(headers.get("content-length") ?? bytes.length);
    if (bytes.length !== stated || (!given && bytes.length > wanted)) return UNUSABLE;
    const version = versionOf(answer);
    const size = given?.size ?? Number.NaN;
    if (!given) {
      this.#rangesWork = true;
      return { bytes, version };
    }
    const [start, end] = bounds(
      range,
      Number.isNaN(size) ? (isSuffix ? given.end : Infinity) : size,
    );
    if (start < given.start || start >= given.end) return UNUSABLE;
    this.#rangesWork = true;
    const got = bytes.subarray(start - given.start, end - given.start);
    if (end <= given.end) return { bytes: got, version };
    // Some servers cap the size of a range.
    const rest = await this.#request(url, { offset: given.end, length: end - given.end }, signal);
    return rest && rest !== UNUSABLE && rest.version?.tag === version?.tag
      ? { bytes: concatBytes([got, rest.bytes]), version }
      : UNUSABLE;
  }
}

function unlessNoAnswer(error: unknown): undefined {
  if (error instanceof NoAnswer) return undefined;
  throw error;
}
