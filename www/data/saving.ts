// Saves part of the viewed array in this browser, or as a zip.
import * as zarr from "zarr-wasm";
import type { Interval } from "../numbers.js";
import { deleteDatabase, isSaved, savedStore } from "./saved-stores.js";
import type { ViewedArray } from "./viewed-array.js";

/** What to save, and how. */
export interface SaveRequest {
  /** The positions to save along each axis. */
  region: Interval[];
  /** The chunks of the copy, if they are to change. */
  chunks?: number[];
  name: string;
  /** Whether to replace what is saved under that name. */
  replace: boolean;
  signal: AbortSignal;
  onProgress(progress: zarr.Progress): void;
}

const MAX_MEM = "384MB";
/** How long the browser has to start a download before its data is released. */
const DOWNLOAD_START_MS = 60_000;

/** A dataset's variable takes its coordinates with it. */
async function writeRegion(
  { array, axes, variable }: ViewedArray,
  store: zarr.Store,
  { region, chunks, replace, signal, onProgress }: SaveRequest,
): Promise<void> {
  const slices = region.map(({ start, end }) => zarr.slice(start, end));
  const options = { overwrite: replace, maxMem: MAX_MEM, signal, onProgress };
  if (!variable) {
    await zarr.copy(array.view(slices), store, { ...options, chunks });
    return;
  }
  const slicesByDimension = Object.fromEntries(axes.map(({ name }, axis) => [name, slices[axis]]));
  const subset = variable.dataset.pick([variable.name]).isel(slicesByDimension);
  const encoding = { [variable.name]: { chunks } };
  await subset.save(store, { ...options, zarrFormat: array.zarrFormat, encoding });
}

/** A store that cannot be read just now is not thereby empty. */
function mayHoldNode(store: zarr.Store): Promise<boolean> {
  return zarr.open(store).then(
    () => true,
    (error) => error?.code !== "NOT_FOUND",
  );
}

type OnProgress = SaveRequest["onProgress"];

/** Reporters for two steps, of which each fills half of the progress bar. */
function inHalves(onProgress: OnProgress): [OnProgress, OnProgress] {
  return [
    ({ done, total }) => onProgress({ done, total: 2 * total }),
    ({ done, total }) => onProgress({ done: total + done, total: 2 * total }),
  ];
}

/** Whether the viewed array is read from this very store. */
function isViewed({ array }: ViewedArray, store: zarr.IndexedDBStore): boolean {
  return array.store.locate?.("/") === store.locate("/");
}

/**
 * Makes the copy in a database of its own first, so that the earlier save outlasts a source that
 * fails, or a change of mind. The last step is from one database to another, and is not cancelled.
 */
async function replaceSave(
  viewed: ViewedArray,
  store: zarr.IndexedDBStore,
  request: SaveRequest,
): Promise<void> {
  const temporaryStore = new zarr.IndexedDBStore(`zarr-viewer-replacement-${Date.now()}`);
  const [onFirstHalf, onSecondHalf] = inHalves(request.onProgress);
  try {
    await writeRegion(viewed, temporaryStore, { ...request, onProgress: onFirstHalf });
    request.signal.throwIfAborted();
    const options = { overwrite: true, maxMem: MAX_MEM, onProgress: onSecondHalf };
    await zarr.copy(temporaryStore, store, options);
  } finally {
    await deleteDatabase(temporaryStore);
  }
}

/** Saves in IndexedDB. A save that fails or is cancelled leaves nothing of itself behind. */
export async function saveInBrowser(viewed: ViewedArray, request: SaveRequest): Promise<void> {
  const store = savedStore(request.name);
  const existedBefore = await isSaved(request.name);
  // The library refuses a save over what is being viewed.
  const replacesAnother = existedBefore && request.replace && !isViewed(viewed, store);
  try {
    await (replacesAnother ? replaceSave : writeRegion)(viewed, store, request);
  } catch (error) {
    const holdsEarlierSave = existedBefore && (await mayHoldNode(store));
    if (!holdsEarlierSave) await deleteDatabase(store);
    throw error;
  }
}

function download(blob: Blob, fileName: string): void {
  const url = URL.createObjectURL(blob);
  const link = document.createElement("a");
  link.href = url;
  link.download = fileName;
  link.click();
  setTimeout(() => URL.revokeObjectURL(url), DOWNLOAD_START_MS);
}

/**
 * Downloads a zip. The copy is made in IndexedDB first, so that only the zip has to fit in the
 * browser's memory or its own cache.
 */
export async function saveAsZip(viewed: ViewedArray, request: SaveRequest): Promise<void> {
  const { name, signal, onProgress } = request;
  const temporaryStore = new zarr.IndexedDBStore(`zarr-viewer-zip-${Date.now()}`);
  const [onCopyProgress, onZipProgress] = inHalves(onProgress);
  try {
    await writeRegion(viewed, temporaryStore, { ...request, onProgress: onCopyProgress });
    const stream = await zarr.exportZip(temporaryStore, { signal, onProgress: onZipProgress });
    const response = new Response(stream, { headers: { "content-type": "application/zip" } });
    download(await response.blob(), `${name}.zarr.zip`);
  } finally {
    await deleteDatabase(temporaryStore);
  }
}
