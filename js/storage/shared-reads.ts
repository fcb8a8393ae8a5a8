// Concurrent reads of the same bytes share one request.

import { abortable } from "../base/abort.js";
import { IS_WORKERD } from "../base/workerd.js";
import type { ByteRange, Store, VersionedBytes } from "../stores/store.js";
import type { Location } from "./location.js";
import { isWrittenSince, now } from "./writes-log.js";

type Answers = (VersionedBytes | undefined)[];

interface SharedRequest {
  /** A reader who has seen a newer shape must not be given bytes from before it. */
  layoutJson: string;
  startedAt: number;
  answers: Promise<Answers>;
  controller: AbortController;
  readerCount: number;
}

/** By store rather than by URL, since two stores for one URL may hold different credentials. */
const requestsByStore = new WeakMap<object, Map<string, SharedRequest>>();
const storesWithoutCredentials = new WeakSet<object>();

/** Lets a store share requests with all others that have no credentials either. */
export function markWithoutCredentials(store: Store): void {
  storesWithoutCredentials.add(store);
}

function requestsOf(store: Store): Map<string, SharedRequest> {
  const owner = storesWithoutCredentials.has(store) ? storesWithoutCredentials : store;
  const requests = requestsByStore.get(owner) ?? new Map<string, SharedRequest>();
  requestsByStore.set(owner, requests);
  return requests;
}

function describeRange(range: ByteRange | undefined): string {
  if (!range) return "all";
  return "suffixLength" in range ? `-${range.suffixLength}` : `${range.offset}+${range.length}`;
}

/** As `Location.getRanges`. A request is aborted only when all its readers have been. */
export async function getRangesShared(
  location: Location,
  name: string,
  ranges: (ByteRange | undefined)[],
  { layoutJson, signal }: { layoutJson: string; signal: AbortSignal },
): Promise<Answers> {
  signal.throwIfAborted();
  if (IS_WORKERD) return location.getRanges(name, ranges, { signal });
  const requests = requestsOf(location.store);
  const objectId = location.id(name);
  const requestId = `${ranges.map(describeRange).join()} ${objectId}`;
  let request = requests.get(requestId);
  if (request?.layoutJson !== layoutJson || isWrittenSince(objectId, request.startedAt)) {
    const controller = new AbortController();
    const startedAt = now();
    const answers = location.getRanges(name, ranges, { signal: controller.signal });
    request = { layoutJson, startedAt, answers, controller, readerCount: 0 };
    requests.set(requestId, request);
  }

  request.readerCount++;
  let isAnswered = false;
  try {
    const answers = await abortable(request.answers, signal);
    isAnswered = true;
    return answers;
  } finally {
    request.readerCount--;
    const isLastReader = request.readerCount === 0;
    if (isLastReader && !isAnswered) request.controller.abort(signal.reason);
    const isOver = isLastReader || !signal.aborted;
    if (isOver && requests.get(requestId) === request) requests.delete(requestId);
  }
}
