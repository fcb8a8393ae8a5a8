import * as zarr from "zarr-wasm";

/** Writes and reads chunks that are large enough to wait for a worker, and counts their tasks. */
export async function exercise(WorkerClass) {
  let jobs = 0;
  const { postMessage } = WorkerClass.prototype;
  WorkerClass.prototype.postMessage = function (...args) {
    if (args[0]?.task) jobs++;
    postMessage.apply(this, args);
  };
  const array = await zarr.createArray(new Map(), {
    shape: [2, 1 << 21],
    chunks: [1, 1 << 21],
    dtype: "int32",
  });
  await array.set(null, { data: [3, 4], shape: [2, 1] });
  const { data } = await array.get();
  return { values: [data[0], data.at(-1)], jobs };
}
