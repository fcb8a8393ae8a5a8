// Saves part of the subject in this browser, or as a zip.
import * as zarr from "zarr-wasm";
import { deleteStore, savedNames, savedStore } from "./sources.js";
import type { Subject } from "./subject.js";

export interface SaveRequest {
  /** The start and end along each axis. */
  bounds: number[][];
  chunks?: number[];
  name: string;
  replace: boolean;
  signal: AbortSignal;
  onProgress(progress: zarr.Progress): void;
}

const MAX_MEM = "384MB";

/** A dataset's variable takes its coordinates with it. */
function write(
  { array, axes, dataset }: Subject,
  store: zarr.Store,
  { bounds, chunks, replace, signal, onProgress }: SaveRequest,
): Promise<unknown> {
  const [slices, options] = [
    bounds.map(([start, end]) => zarr.slice(start, end)),
    { overwrite: replace, maxMem: MAX_MEM, signal, onProgress },
  ];
  if (!dataset) return zarr.copy(array.view(slices), store, { ...options, chunks });
  const part = dataset.ds
    .pick([dataset.name])
    .isel(Object.fromEntries(axes.map(({ name }, axis) => [name, slices[axis]])));
  return part.save(store, {
    ...options,
    zarrFormat: array.zarrFormat,
    encoding: Object.fromEntries([[dataset.name, { chunks }]]),
  });
}

/** One that fails or is cancelled leaves nothing. */
export async function saveInBrowser(subject: Subject, request: SaveRequest): Promise<void> {
  const [store, existed] = [savedStore(request.name), (await savedNames()).includes(request.name)];
  try {
    await write(subject, store, request);
  } catch (error) {
    if (!existed || !(await zarr.open(store).catch(() => undefined))) await deleteStore(store);
    throw error;
  }
}

/** The copy is made in IndexedDB, so that only the zip has to fit in the browser's memory or its own cache. */
export async function saveAsZip(subject: Subject, request: SaveRequest): Promise<void> {
  const { signal, name } = request;
  const store = new zarr.IndexedDBStore(`zarr-viewer-zip-${Date.now()}`);
  const half =
    (first: number) =>
    ({ done, total }: zarr.Progress) =>
      request.onProgress({ done: first * total + done, total: 2 * total });
  try {
    await write(subject, store, { ...request, onProgress: half(0) });
    const stream = await zarr.exportZip(store, { signal, onProgress: half(1) });
    const url = URL.createObjectURL(
      await new Response(stream, { headers: { "content-type": "application/zip" } }).blob(),
    );
    Object.assign(document.createElement("a"), { href: url, download: `${name}.zarr.zip` }).click();
    setTimeout(() => URL.revokeObjectURL(url), 60_000);
  } finally {
    await deleteStore(store);
  }
}
