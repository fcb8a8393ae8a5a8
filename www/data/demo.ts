// The demo: made-up data, generated in the page and kept in IndexedDB.
import * as zarr from "zarr-wasm";
import { climate, microscopy, survey } from "./synthetic.js";

/** A change to the data needs a new name, or browsers keep the old. */
const NAME = "zarr-viewer-demo-1";
export const DEMO_PATH = "climate/temperature";

async function generate(store: zarr.Store): Promise<void> {
  const root = await zarr.createGroup(store, { overwrite: true });
  await Promise.all([
    climate(store, "climate"),
    microscopy(root, "microscopy"),
    survey(root, "survey"),
  ]);
  await root.consolidate();
  await root.updateAttrs({
    title: "Synthetic demo",
    comment: "Generated in this page. Nothing in it was measured.",
  });
}

export async function demoStore(): Promise<zarr.Store> {
  // Where the browser gives no storage, the demo lasts as long as the page.
  const kept = new zarr.IndexedDBStore(NAME);
  const store = await kept.get("/zarr.json").then(
    () => kept,
    () => new zarr.MemoryStore(),
  );
  const prepare = async (): Promise<void> => {
    const root = await zarr.openGroup(store).catch(() => undefined);
    if (!root?.attrs.title) await generate(store);
  };
  await (navigator.locks?.request(NAME, prepare) ?? prepare());
  return store;
}
