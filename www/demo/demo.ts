// The demo: made-up data, generated in the page and kept in IndexedDB.
import * as zarr from "zarr-wasm";
import { unlessNotFound } from "../problems/codes.js";
import { writeClimate } from "./climate.js";
import { writeMicroscopy } from "./microscopy.js";
import { writeSurvey } from "./survey.js";

/** A change to the data needs a new name, or browsers keep the old data. */
const DATABASE_NAME = "zarr-viewer-demo-2";

/** The array that the demo opens on. */
export const DEMO_PATH = "climate/temperature";

async function generate(store: zarr.Store): Promise<void> {
  const root = await zarr.createGroup(store, { overwrite: true });
  await Promise.all([
    writeClimate(store, "climate"),
    writeMicroscopy(store, "microscopy"),
    writeSurvey(root, "survey"),
  ]);
  await root.consolidate();
  // The title is written last, and so marks the demo as complete.
  await root.updateAttrs({
    title: "Synthetic demo",
    comment: "Generated in this page. Nothing in it was measured.",
  });
}

async function generateIfMissing(store: zarr.Store): Promise<void> {
  const root = await unlessNotFound(zarr.openGroup(store));
  if (!root?.attrs.title) await generate(store);
}

/** Where the browser gives no storage, the demo lasts as long as the page. */
async function chooseStore(): Promise<zarr.Store> {
  const database = new zarr.IndexedDBStore(DATABASE_NAME);
  try {
    await database.get("/zarr.json");
    return database;
  } catch {
    return new zarr.MemoryStore();
  }
}

/** The demo's store, which is filled on first use. Tabs that open it at once take turns. */
export async function openDemoStore(): Promise<zarr.Store> {
  const store = await chooseStore();
  if (navigator.locks) await navigator.locks.request(DATABASE_NAME, () => generateIfMissing(store));
  else await generateIfMissing(store);
  return store;
}
