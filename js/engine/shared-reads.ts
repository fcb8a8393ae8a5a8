// Concurrent reads of the same bytes share one request.

import { abortable } from "../base/abort.js";
import type { Folder, Stored } from "../stores/folder.js";
import type { ByteRange } from "../stores/store.js";
import { changedSince, now } from "./changes.js";

type Answers = (Stored | undefined)[];

interface ArrayIn {
  folder: Folder;
  form: { essence: string };
}

interface Flight {
  /** A reader who has seen a newer shape must not be given bytes from before it. */
  essence: string;
  result: Promise<Answers>;
  controller: AbortController;
  readers: number;
  startedAt: number;
}

/** By store rather than by URL: two stores for one URL may hold different credentials. */
const flights = new WeakMap<object, Map<string, Flight>>();
/** These stores count as one. */
export const withoutCredentials = new WeakSet<object>();

export async function sharedRead(
  array: ArrayIn,
  name: string,
  range: ByteRange | undefined,
  signal: AbortSignal,
): Promise<Stored | undefined> {
  return (await sharedReads(array, name, [range], signal))[0];
}

/** Several ranges of a key, undefined standing for all of it. They are aborted only when all their readers have been. */
export async function sharedReads(
  { folder, form: { essence } }: ArrayIn,
  name: string,
  ranges: (ByteRange | undefined)[],
  signal: AbortSignal,
): Promise<Answers> {
  const request = (own: AbortSignal): Promise<Answers> =>
    folder.getRanges(name, ranges, { signal: own });
  if (folder.store instanceof Map) return request(signal);
  signal.throwIfAborted();
  const scope = withoutCredentials.has(folder.store) ? withoutCredentials : folder.store;
  const open = flights.get(scope) ?? new Map<string, Flight>();
  flights.set(scope, open);
  const id = folder.id(name);
  const key = JSON.stringify(ranges) + id;
  let flight = open.get(key);
  if (flight?.essence !== essence || changedSince(id, flight.startedAt)) {
    const controller = new AbortController();
    flight = {
      essence,
      startedAt: now(),
      controller,
      readers: 0,
      result: request(controller.signal),
    };
    open.set(key, flight);
  }
  flight.readers++;
  let settled = false;
  try {
    const answers = await abortable(flight.result, signal);
    settled = true;
    return answers;
  } finally {
    if (--flight.readers === 0 && !settled) flight.controller.abort(signal.reason);
    if ((flight.readers === 0 || !signal.aborted) && open.get(key) === flight) open.delete(key);
  }
}
