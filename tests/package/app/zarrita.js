// A program for zarrita, which gets this library through an alias.
import { ZarrError } from "zarr-wasm";
import * as zarr from "zarrita";

async function exercise() {
  const codecs = [{ name: "zstd", configuration: {} }];
  const layout = { shape: [3], chunkShape: [2], dtype: "uint8", codecs };
  const array = await zarr.create(zarr.root(), layout);
  await zarr.set(array, [zarr.slice(1, 3)], 7);
  const refusal = await zarr.set(array, [0], 256).catch((error) => error);
  // A second copy of the library would have an error class of its own.
  return { values: [...(await zarr.get(array)).data], sharesLibrary: refusal instanceof ZarrError };
}

globalThis.outcome = exercise();
