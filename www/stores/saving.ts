// Saves part of the viewed array in this browser, or as a zip.
import * as zarr from "zarr-wasm";
import { type ChunkBox, listStoredChunks } from "../data/stored-chunks.js";
import type { ViewedArray } from "../data/viewed-array.js";
import { download } from "../download.js";
import type { OnProgress } from "../hooks.js";
import type { Interval } from "../numbers.js";
import { deleteDatabase, newId, writeDatabase } from "./databases.js";
import { saveAs } from "./saved-stores.js";
import { writePart } from "./write-part.js";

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
  onProgress: OnProgress;
}

/** The shares of the progress bar at which copying ends, and then checking. */
const COPIED_SHARE = 0.7;
const CHECKED_SHARE = 0.9;

/** Reports a step that fills the progress bar from one share to another. */
function reportStep(onProgress: OnProgress, from: number, to: number) {
  return ({ done, total }: zarr.Progress): void =>
    onProgress(from + ((to - from) * done) / (total || 1));
}

async function decodeBox(array: zarr.ZarrArray, box: ChunkBox, signal: AbortSignal): Promise<void> {
  const view = array.view(box.map(({ start, end }) => zarr.slice(start, end)));
  for await (const _block of view.blocks({ signal })) {
    // Decoding the block is the whole check.
  }
}

/** A copy takes chunks as they are where it can, damaged or not. So each is decoded here. */
async function checkCopy(
  copy: zarr.ZarrArray,
  source: zarr.ZarrArray | undefined,
  { region, signal, onProgress }: SaveRequest,
): Promise<void> {
  const wholeArray = copy.shape.map((end) => ({ start: 0, end }));
  const boxes = (await listStoredChunks(copy, { signal }))?.boxes ?? [wholeArray];
  const report = reportStep(onProgress, COPIED_SHARE, CHECKED_SHARE);
  for (const [done, box] of boxes.entries()) {
    try {
      await decodeBox(copy, box, signal);
    } catch (error) {
      // The source's own failure names the file that is damaged.
      const sourceBox = box.map(({ start, end }, axis) => {
        const offset = region[axis]?.start ?? 0;
        return { start: start + offset, end: end + offset };
      });
      if (source) await decodeBox(source, sourceBox, signal);
      throw error;
    }
    report({ done, total: boxes.length });
  }
}

async function writeChecked(
  viewed: ViewedArray,
  store: zarr.Store,
  request: SaveRequest,
): Promise<void> {
  const { levels, isExpression } = viewed;
  const { region, chunks, signal } = request;
  const onProgress = reportStep(request.onProgress, 0, COPIED_SHARE);
  const path = await writePart(viewed, store, { region, chunks, signal, onProgress });
  const group = await zarr.openGroup(store, { signal });
  for (const { name } of await group.members({ signal })) {
    const source = name === path && !isExpression ? levels[0].array : undefined;
    await checkCopy(await group.openArray(name, { signal }), source, request);
  }
  signal.throwIfAborted();
}

/** Saves in IndexedDB. A save that fails or is cancelled leaves nothing of itself behind. */
export function saveInBrowser(viewed: ViewedArray, request: SaveRequest): Promise<void> {
  return saveAs(request, (store) => writeChecked(viewed, store, request));
}

/**
 * Downloads a zip. The copy is made in IndexedDB first, so that only the zip has to fit in the
 * browser's memory or its own cache.
 */
export async function saveAsZip(viewed: ViewedArray, request: SaveRequest): Promise<void> {
  const { name, signal } = request;
  const database = `zarr-viewer-zip-${newId()}`;
  const zip = await writeDatabase(database, async (store) => {
    await writeChecked(viewed, store, request);
    const onProgress = reportStep(request.onProgress, CHECKED_SHARE, 1);
    const stream = await zarr.exportZip(store, { signal, onProgress });
    return new Response(stream, { headers: { "content-type": "application/zip" } }).blob();
  });
  await deleteDatabase(database);
  download(zip, `${name}.zarr.zip`);
}
