// A store extension that joins requests for nearby ranges of a key.
import type { ReadOptions } from "../../api/index.js";
import { UnsupportedError } from "../errors.js";
import type { AbsolutePath, AsyncReadable, RangeQuery, RequestOptions } from "../types/stores.js";
import { withOverrides } from "./proxy.js";

/** What became of the requests for one key that were made at the same time. */
export interface FlushReport {
  path: AbsolutePath;
  /** How many requests the inner store got. */
  groupCount: number;
  /** How many requests those stood for. */
  requestCount: number;
  /** How many bytes the inner store was asked for. */
  bytesFetched: number;
}

interface CoalescingOptions {
  /** Ranges with at most this many bytes between them are joined. The default is 32 KiB. */
  coalesceSize?: number;
  /** Is told what became of each key's requests. */
  onFlush?: (report: FlushReport) => void;
  /**
   * Ranges are not joined into a request for more than this many bytes.
   * @internal
   */
  mostBytes?: number;
}

interface WaitingRequest {
  start: number;
  end: number;
  options: ReadOptions | undefined;
  resolve(bytes: Uint8Array | undefined): void;
  reject(reason: unknown): void;
}

/** Requests that one range covers. */
interface RequestGroup {
  start: number;
  end: number;
  requests: WaitingRequest[];
}

const DEFAULT_GAP_BYTES = 32_768;

function groupsOf(
  requests: WaitingRequest[],
  { mostGap, mostBytes }: { mostGap: number; mostBytes: number },
): RequestGroup[] {
  const groups: RequestGroup[] = [];
  for (const request of requests.toSorted((a, b) => a.start - b.start)) {
    const last = groups.at(-1);
    if (last && request.start - last.end <= mostGap && request.end - last.start <= mostBytes) {
      last.end = Math.max(last.end, request.end);
      last.requests.push(request);
    } else {
      groups.push({ start: request.start, end: request.end, requests: [request] });
    }
  }
  return groups;
}

/** An abort ends only its own request. The shared one is aborted once nobody waits for it. */
async function answerGroup(
  { start, end, requests }: RequestGroup,
  read: (range: RangeQuery, options: RequestOptions) => Promise<Uint8Array | undefined>,
): Promise<void> {
  const shared = new AbortController();
  let waitingCount = requests.length;
  const unsubscribers = requests.map(({ options, reject }) => {
    const signal = options?.signal;
    const onAbort = (): void => {
      reject(signal?.reason);
      waitingCount--;
      if (waitingCount === 0) shared.abort(signal?.reason);
    };
    if (signal?.aborted) onAbort();
    signal?.addEventListener("abort", onAbort);
    return () => signal?.removeEventListener("abort", onAbort);
  });
  try {
    const options = { ...requests[0].options, signal: shared.signal };
    if (requests.some((request) => request.options?.fresh)) options.fresh = true;
    // The library checks that a shard's index and its chunks are of one version.
    options.onVersion &&= (version) => {
      for (const request of requests) request.options?.onVersion?.(version);
    };
    const bytes = await read({ offset: start, length: end - start }, options);
    if (!bytes || requests.length === 1) {
      for (const request of requests) request.resolve(bytes);
      return;
    }
    for (const request of requests) {
      // Each gets a copy. The `slice` of one of Node's buffers would be a view.
      request.resolve(new Uint8Array(bytes.subarray(request.start - start, request.end - start)));
    }
  } catch (error) {
    for (const request of requests) request.reject(error);
  } finally {
    for (const unsubscribe of unsubscribers) unsubscribe();
  }
}

/**
 * Wraps a store so that ranges which are asked for at the same time, and lie close together, take
 * one request.
 *
 * @example
 * const store = zarr.withRangeCoalescing(new zarr.FetchStore(url), { coalesceSize: 65_536 });
 */
export function withRangeCoalescing<Store extends AsyncReadable>(
  store: Store,
  options: CoalescingOptions = {},
): Store {
  const { coalesceSize = DEFAULT_GAP_BYTES, onFlush, mostBytes = Infinity } = options;
  if (!store.getRange) {
    throw new UnsupportedError("withRangeCoalescing on a store without getRange");
  }
  const readRange = store.getRange.bind(store);
  const waitingByPath = new Map<AbsolutePath, WaitingRequest[]>();

  function flush(path: AbsolutePath, requests: WaitingRequest[]): void {
    waitingByPath.delete(path);
    const groups = groupsOf(requests, { mostGap: coalesceSize, mostBytes });
    for (const group of groups) {
      void answerGroup(group, (range, options) => readRange(path, range, options));
    }
    const bytesFetched = groups.reduce((sum, { start, end }) => sum + end - start, 0);
    try {
      onFlush?.({ path, groupCount: groups.length, requestCount: requests.length, bytesFetched });
    } catch (error) {
      // No read is the caller of this observer, so there is none to reject.
      console.warn("withRangeCoalescing: onFlush failed", error);
    }
  }

  function waitingFor(path: AbsolutePath): WaitingRequest[] {
    const known = waitingByPath.get(path);
    if (known) return known;
    const requests: WaitingRequest[] = [];
    waitingByPath.set(path, requests);
    queueMicrotask(() => flush(path, requests));
    return requests;
  }

  function getRange(path: AbsolutePath, range: RangeQuery, options?: RequestOptions) {
    // Where a suffix starts is not known.
    if ("suffixLength" in range) return readRange(path, range, options);
    return new Promise<Uint8Array | undefined>((resolve, reject) => {
      const end = range.offset + range.length;
      waitingFor(path).push({ start: range.offset, end, options, resolve, reject });
    });
  }

  return withOverrides(store, { getRange });
}
