// Sends one HTTP request: retries it, watches it for stalls, and reads its response to the end.
import { abortable, backOff, linkedController, sleep } from "../../base/abort.js";
import { concatBytes } from "../../base/bytes.js";
import { messageOf, refuse, ZarrError } from "../../base/errors.js";
import { builtin, uniqueName } from "../../base/platform.js";
import { checkMetadataSize, wholeNumber } from "../../base/settings.js";
import { withoutQuery, withParameter } from "./addresses.js";
import { Endpoint, type RoutedRequest } from "./endpoint.js";
import type { FetchStoreOptions } from "./options.js";
import type { HttpResponse } from "./response.js";

/** What to send to a URL, and when to give up. */
export interface HttpRequest extends RoutedRequest {
  headers?: Record<string, string>;
  body?: Uint8Array | Blob;
  /** In bytes. A large body is given longer before it counts as stalled. */
  bodySize?: number;
  cache?: "no-store";
  signal?: AbortSignal;
  /** Fewer retries for when there is no response at all, which in a browser may only mean CORS. */
  retriesWithoutResponse?: number;
  /** Statuses to return at once, although they would usually be retried. */
  finalStatuses?: number[];
  /** Says from its status and headers that a response is of no use. Its body is then not read. */
  isUnwanted?(response: Response): boolean;
}

/** How far one attempt at a request has come. */
interface Attempt {
  /** 0 for the first attempt. */
  index: number;
  /** The response's status, or 0 until its headers arrive. */
  status: number;
  stalled: boolean;
  /** When bytes last arrived, by `performance.now()`. */
  lastProgressTime: number;
}

/** The request got no usable response. */
export class NoResponseError extends ZarrError {}

/** A browser made no connection, which is also all that it shows of a response that CORS hides. */
export class PerhapsCorsError extends NoResponseError {}

const DEFAULT_RETRIES = 4;
const DEFAULT_TIMEOUT_MS = 10_000;
/** A longer `Retry-After` is not waited for. */
const MAX_RETRY_AFTER_MS = 60_000;
/** How often a request is sent on to where its response has shown that it should go. */
const MOST_REROUTES = 2;
/** An upload reports no progress, so it is given the time that it would take at 50 KB/s. */
const SLOWEST_UPLOAD_BYTES_PER_MS = 50;
/** Not Implemented, HTTP Version Not Supported and Insufficient Storage: a retry cannot help. */
const PERMANENT_SERVER_ERRORS = [501, 505, 507];

/** Whether requests are subject to a browser's CORS checks, cache and queue. */
export function inBrowser(): boolean {
  return !builtin("os");
}

/** Gives undefined if the request gets no response, and lets other failures through. */
export async function unlessNoResponse(
  sending: Promise<HttpResponse>,
): Promise<HttpResponse | undefined> {
  try {
    return await sending;
  } catch (error) {
    if (error instanceof NoResponseError) return undefined;
    throw error;
  }
}

/** Whether the status is of a failure that may pass. */
export function isTransient(status: number): boolean {
  if (status === 408 || status === 429) return true;
  return status >= 500 && !PERMANENT_SERVER_ERRORS.includes(status);
}

/** The wait that `Retry-After` asks for, as seconds or as a date. It is 0 if there is none. */
function retryAfterMs({ headers }: HttpResponse): number {
  const value = headers.get("retry-after") ?? "0";
  const isSeconds = /^[\d.]+$/.test(value);
  const waitMs = isSeconds ? Number(value) * 1000 : Date.parse(value) - Date.now();
  return Number.isNaN(waitMs) ? 0 : waitMs;
}

/** Whether a failed attempt ended before any response, which is how a CORS refusal looks too. */
function failedToConnect(attempt: Attempt): boolean {
  return attempt.status === 0 && !attempt.stalled;
}

function noResponseError(method: string, url: string, attempt: Attempt, cause: unknown): Error {
  const shownUrl = withoutQuery(url);
  const afterStatus = attempt.status ? ` after status ${attempt.status}` : "";
  const detail = messageOf((cause as Error)?.cause ?? cause).replaceAll(url, shownUrl);
  const message = `${method} ${shownUrl} failed${afterStatus}: ${detail}`;
  if (failedToConnect(attempt) && inBrowser()) {
    const advice = "if the server is up, it must allow this origin with CORS headers";
    return new PerhapsCorsError("STORE_FAILED", `${message}; ${advice}`, { cause });
  }
  return new NoResponseError("STORE_FAILED", message, { cause });
}

function parseHeaders(headers: FetchStoreOptions["headers"]): Headers {
  try {
    return new Headers(headers);
  } catch {
    // The cause is left out, since it quotes the header, which may be a secret.
    return refuse("a header is not valid; it may hold a line break, or text that is not Latin-1");
  }
}

/** Sends the requests of one store. */
export class HttpClient {
  readonly endpoint: Endpoint;
  readonly #options: FetchStoreOptions;
  readonly #retries: number;
  readonly #timeoutMs: number;
  /** When bytes last arrived for any of this client's requests. */
  #lastProgressTime = 0;

  constructor(storeUrl: URL, options: FetchStoreOptions) {
    this.endpoint = new Endpoint(storeUrl);
    this.#options = options;
    this.#retries = wholeNumber(options.retries ?? DEFAULT_RETRIES, 0, "retries");
    this.#timeoutMs = wholeNumber(options.timeout ?? DEFAULT_TIMEOUT_MS, 1, "timeout");
  }

  /**
   * Returns the response whatever its status, a transient one once the retries are used up. Throws
   * a `NoResponseError` if the last attempt brings no whole response.
   */
  async send(url: string, request: HttpRequest): Promise<HttpResponse> {
    const { endpoint } = this;
    for (let reroutes = 0; ; reroutes++) {
      const route = endpoint.route(url, request);
      // Servers ignore this parameter, and no cache has seen its value.
      const sentUrl = route.avoidsCache
        ? withParameter(route.url, `zarr-wasm-fresh=${uniqueName()}`)
        : route.url;
      const response = await this.#sendWithRetries(sentUrl, request);
      endpoint.learnFrom(response);
      const better = endpoint.route(url, request);
      const wasMisdirected = better.url !== route.url && response.status >= 300;
      const mayBeStale = better.avoidsCache && !route.avoidsCache;
      if (!(wasMisdirected || mayBeStale) || reroutes === MOST_REROUTES) return response;
    }
  }

  async #sendWithRetries(url: string, request: HttpRequest): Promise<HttpResponse> {
    const { signal, bodySize = 0, method = "GET" } = request;
    const uploadMs = bodySize / SLOWEST_UPLOAD_BYTES_PER_MS;
    for (let index = 0; ; index++) {
      const lastProgressTime = performance.now() + uploadMs;
      const attempt: Attempt = { index, status: 0, stalled: false, lastProgressTime };
      try {
        const response = await this.#sendOnce(url, request, attempt);
        const { status } = response;
        const waitMs = retryAfterMs(response);
        const mayRetry = isTransient(status) && !request.finalStatuses?.includes(status);
        if (!mayRetry || index >= this.#retries || waitMs > MAX_RETRY_AFTER_MS) return response;
        if (waitMs > 0) await sleep(waitMs, signal);
      } catch (cause) {
        signal?.throwIfAborted();
        if (cause instanceof ZarrError) throw cause;
        if (index >= this.#retriesAfterFailure(request, attempt)) {
          throw noResponseError(method, url, attempt, cause);
        }
      }
      await backOff(index, { firstMs: 100, mostMs: 5000, signal });
    }
  }

  #retriesAfterFailure(request: HttpRequest, attempt: Attempt): number {
    if (!failedToConnect(attempt)) return this.#retries;
    return Math.min(this.#retries, request.retriesWithoutResponse ?? this.#retries);
  }

  async #sendOnce(url: string, request: HttpRequest, attempt: Attempt): Promise<HttpResponse> {
    const { controller, unlink } = linkedController(request.signal);
    const { signal } = controller;
    const stopWatching = this.#abortIfStalled(attempt, controller);
    const retried = attempt.index > 0;
    try {
      const headers = parseHeaders(this.#options.headers);
      for (const [name, value] of Object.entries(request.headers ?? {})) headers.set(name, value);
      const fetchRequest = new Request(url, {
        method: request.method,
        headers,
        body: request.body as BodyInit,
        // A browser's cache would try to resume the response that failed.
        cache: retried || request.fresh ? "no-store" : request.cache,
        signal,
        credentials: this.#options.credentials,
      });
      const send = this.#options.fetch ?? fetch;
      const response = await abortable(Promise.resolve(send(fetchRequest)), signal);
      attempt.status = response.status;
      this.#noteProgress(attempt);
      const isUnwanted = request.isUnwanted?.(response) ?? false;
      // A body that has already failed cannot be cancelled, and does not need to be.
      if (isUnwanted) response.body?.cancel().catch(() => {});
      const bytes = isUnwanted
        ? new Uint8Array()
        : await this.#readBody(url, response, attempt, signal);
      return {
        status: response.status,
        headers: response.headers,
        redirected: response.redirected,
        url: response.url,
        requestHeaders: fetchRequest.headers,
        retried,
        isUnwanted,
        bytes,
      };
    } finally {
      stopWatching();
      unlink();
    }
  }

  async #readBody(
    url: string,
    response: Response,
    attempt: Attempt,
    signal: AbortSignal,
  ): Promise<Uint8Array> {
    const reader = response.body?.getReader();
    if (!reader) return new Uint8Array();
    const shownUrl = withoutQuery(url);
    const pieces: Uint8Array[] = [];
    let size = 0;
    while (true) {
      const piece = await abortable(reader.read(), signal);
      if (piece.done) return concatBytes(pieces);
      pieces.push(piece.value);
      size += piece.value.length;
      checkMetadataSize(shownUrl, size);
      this.#noteProgress(attempt);
    }
  }

  #noteProgress(attempt: Attempt): void {
    attempt.lastProgressTime = performance.now();
    this.#lastProgressTime = attempt.lastProgressTime;
  }

  /** Aborts the attempt if no bytes arrive for its timeout. Returns a function that stops this. */
  #abortIfStalled(attempt: Attempt, controller: AbortController): () => void {
    const timeoutMs = this.#timeoutMs * 2 ** attempt.index;
    const checkIntervalMs = timeoutMs / 4;
    let lateChecks = 0;
    const timer = setInterval(() => {
      const isLate = this.#idleMs(attempt) > timeoutMs - checkIntervalMs;
      lateChecks = isLate ? lateChecks + 1 : 0;
      // It takes two checks in a row, since a busy thread may only have been late to read.
      attempt.stalled = lateChecks > 1;
      if (attempt.stalled) controller.abort(new Error(`no data for ${timeoutMs} ms`));
    }, checkIntervalMs);
    return () => clearInterval(timer);
  }

  #idleMs(attempt: Attempt): number {
    let idleSince = attempt.lastProgressTime;
    // A browser queues requests behind others, so one is not stalled while its neighbours advance.
    const mayBeQueued = attempt.status === 0 && inBrowser();
    if (mayBeQueued) idleSince = Math.max(idleSince, this.#lastProgressTime);
    return performance.now() - idleSince;
  }
}
