// One HTTP exchange, seen through: retried, watched for stalls, and read to the end.
import { abortable, backOff, linkedController, sleep } from "../../base/abort.js";
import { concatBytes } from "../../base/bytes.js";
import { messageOf, ZarrError } from "../../base/errors.js";
import { builtin } from "../../base/platform.js";
import { checkMetadataSize, wholeNumber } from "../../base/settings.js";
import type { Version } from "../store.js";

export interface HttpOptions {
  /** Sent with every request. */
  headers?: Record<string, string> | [string, string][] | Headers;
  /** Makes each request, in place of the global `fetch`: to sign it, refresh a token or log it. */
  fetch?: (request: Request) => Response | Promise<Response>;
  /** Whether cookies are sent to other origins. */
  credentials?: "omit" | "same-origin" | "include";
  /** How often a request is repeated after 408, 429, 5xx, a reset or a stall. The default is 4. */
  retries?: number;
  /** Milliseconds without a byte after which a request has stalled. It doubles with each retry. The default is 10,000. */
  timeout?: number;
}

export interface Exchange {
  method?: string;
  headers?: Record<string, string>;
  body?: Uint8Array;
  cache?: "no-store";
  signal?: AbortSignal;
  /** Fewer retries when there is no response at all, which in a browser may only mean CORS. */
  blindRetries?: number;
  /** Statuses to hand back at once although they would be retried. */
  final?: number[];
}

export interface Answer {
  status: number;
  headers: Headers;
  redirected: boolean;
  url: string;
  /** Whether an earlier attempt was made, which may have had its effect. */
  retried?: boolean;
  bytes: Uint8Array;
}

/** The request got no usable response. */
export class NoAnswer extends ZarrError {}

/** A longer `Retry-After` is not waited for. */
const MOST_WAIT_MS = 60_000;

export const inBrowser = (): boolean => !builtin("os");

/** Without the query, which may hold a signature. */
export const shown = (url: string): string => url.split("?")[0];

export function versionOf({ headers }: Answer): Version | undefined {
  const [etag, date] = [headers.get("etag"), headers.get("last-modified")];
  if (etag) return { tag: etag, strong: !etag.startsWith("W/") };
  return date ? { tag: date, strong: false } : undefined;
}

function isTransient(status: number): boolean {
  return (
    status === 408 ||
    status === 429 ||
    (status >= 500 && status !== 501 && status !== 505 && status !== 507)
  );
}

function retryAfter({ headers }: Answer): number {
  const value = headers.get("retry-after") ?? "0";
  return (/^[\d.]+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now()) || 0;
}

export class HttpClient {
  readonly #retries: number;
  readonly #timeout: number;
  #lastProgress = 0;

  constructor(private readonly options: HttpOptions) {
    this.#retries = wholeNumber(options.retries ?? 4, 0, "retries");
    this.#timeout = wholeNumber(options.timeout ?? 10_000, 1, "timeout");
  }

  /** Any status is an answer, a transient one once the retries are used up. */
  async send(url: string, exchange: Exchange): Promise<Answer> {
    const { signal, blindRetries = this.#retries, method = "GET" } = exchange;
    for (let attempt = 0; ; attempt++) {
      const seen = { status: 0, stalled: false };
      try {
        // A browser's cache would try to resume the response that failed.
        const sent: Exchange = attempt > 0 ? { ...exchange, cache: "no-store" } : exchange;
        const answer = {
          ...(await this.#once(url, sent, this.#timeout * 2 ** attempt, seen)),
          retried: attempt > 0,
        };
        const wait = retryAfter(answer);
        const retry = isTransient(answer.status) && !exchange.final?.includes(answer.status);
        if (!retry || attempt >= this.#retries || wait > MOST_WAIT_MS) return answer;
        if (wait > 0) await sleep(wait, signal);
      } catch (cause) {
        signal?.throwIfAborted();
        if (cause instanceof ZarrError) throw cause;
        const blind = seen.status === 0 && !seen.stalled;
        if (attempt >= Math.min(this.#retries, blind ? blindRetries : this.#retries)) {
          const detail = messageOf((cause as Error)?.cause ?? cause).replaceAll(url, shown(url));
          const cors =
            blind && inBrowser()
              ? "; if the server is up, it must allow this origin with CORS headers"
              : "";
          const status = seen.status ? ` after status ${seen.status}` : "";
          throw new NoAnswer(
            "STORE_FAILED",
            `${method} ${shown(url)} failed${status}: ${detail}${cors}`,
            { cause },
          );
        }
      }
      await backOff(attempt, { firstMs: 100, mostMs: 5000, signal });
    }
  }

  async #once(
    url: string,
    exchange: Exchange,
    timeout: number,
    seen: { status: number; stalled: boolean },
  ): Promise<Answer> {
    const { method, body, cache } = exchange;
    const { controller, unlink } = linkedController(exchange.signal);
    // An upload reports no progress, so it is given time for 50 KB/s.
    let progress = performance.now() + (body?.length ?? 0) / 50;
    const advance = (): number => (this.#lastProgress = progress = performance.now());
    let strikes = 0;
    const watchdog = setInterval(() => {
      // A browser queues requests behind others, so one is not stalled while its neighbours advance.
      const last =
        seen.status === 0 && inBrowser() ? Math.max(progress, this.#lastProgress) : progress;
      // Twice in a row, since a busy thread may only have been late to read.
      strikes = performance.now() - last > timeout * 0.75 ? strikes + 1 : 0;
      seen.stalled = strikes > 1;
      if (seen.stalled) controller.abort(new Error(`no data for ${timeout} ms`));
    }, timeout / 4);
    try {
      const headers = new Headers(this.options.headers);
      for (const [name, value] of Object.entries(exchange.headers ?? {})) headers.set(name, value);
      const { signal } = controller;
      const request = new Request(url, {
        method,
        headers,
        body: body as BodyInit,
        cache,
        signal,
        credentials: this.options.credentials,
      });
      const send = this.options.fetch ?? fetch;
      const response = await abortable(Promise.resolve(send(request)), signal);
      seen.status = response.status;
      advance();
      const pieces: Uint8Array[] = [];
      const [reader, path] = [response.body?.getReader(), shown(url)];
      let size = 0;
      for (
        let piece = reader && (await abortable(reader.read(), signal));
        reader && piece && !piece.done;
      ) {
        pieces.push(piece.value);
        size += piece.value.length;
        checkMetadataSize(path, size);
        advance();
        piece = await abortable(reader.read(), signal);
      }
      return {
        status: response.status,
        headers: response.headers,
        redirected: response.redirected,
        url: response.url,
        bytes: concatBytes(pieces),
      };
    } finally {
      clearInterval(watchdog);
      unlink();
    }
  }
}
