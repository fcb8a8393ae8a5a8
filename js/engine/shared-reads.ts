// Concurrent reads of the same bytes share one request.
import type { Folder, Stored } from "../stores/folder.js";
import type { ByteRange } from "../stores/store.js";
import { abortable } from "./abort.js";
import { changedSince, now } from "./changes.js";

interface Flight {
  result: Promise<Stored | undefined>;
  controller: AbortController;
  readers: number;
  startedAt: number;
}

/** By store rather than by URL: two stores for one URL may hold different credentials. */
const flights = new WeakMap<object, Map<string, Flight>>();

/** The request is aborted only when all its readers have been. */
export async function sharedRead(folder: Folder, name: string, range: ByteRange | undefined, signal: AbortSignal): Promise<Stored | undefined> {
  if (folder.store instanceof Map) return folder.get(name, { range, signal });
  signal.throwIfAborted();
  const open = flights.get(folder.store) ?? new Map<string, Flight>();
  flights.set(folder.store, open);
  const id = folder.id(name);
  const key = `${range ? Object.values(range) : ""} ${id}`;
  let flight = open.get(key);
  if (!flight || changedSince(id, flight.startedAt)) {
    const controller = new AbortController();
    flight = { startedAt: now(), controller, readers: 0, result: folder.get(name, { range, signal: controller.signal }) };
    open.set(key, flight);
  }
  flight.readers++;
  try {
    return await abortable(flight.result, signal);
  } finally {
    if (--flight.readers === 0 && signal.aborted) flight.controller.abort(signal.reason);
    if ((flight.readers === 0 || !signal.aborted) && open.get(key) === flight) open.delete(key);
  }
}
