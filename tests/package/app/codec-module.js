import * as zarr from "zarr-wasm";

/** Whether a codec that is registered by its URL decodes a large chunk in a worker. */
export async function decodesInWorker() {
  zarr.registerCodec("thread", { module: new URL("./thread-codec.js", import.meta.url) });
  const shape = [1 << 23];
  const options = { shape, chunks: shape, dtype: "uint8", compressor: "thread" };
  const array = await zarr.createArray(new Map(), options);
  await array.set(null, 7);
  const { data } = await array.get();
  return data[0] === 1;
}
