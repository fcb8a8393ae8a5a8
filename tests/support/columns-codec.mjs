// An array-to-bytes codec for `registerCodec({ module })`. It stores which kind of thread encoded
// the chunk, and then the columns of an int32 matrix one after another.

const isWorker = globalThis.process
  ? !process.getBuiltinModule("node:worker_threads").isMainThread
  : globalThis.document === undefined;

export const kind = "array-to-bytes";

function transpose(elements, rows, columns) {
  return elements.map((_, index) => elements[(index % rows) * columns + Math.floor(index / rows)]);
}

export async function encode(bytes, _config, { shape: [rows, columns] }) {
  const stored = new Int32Array(1 + rows * columns);
  stored[0] = Number(isWorker);
  stored.set(transpose(new Int32Array(bytes.buffer), rows, columns), 1);
  return new Uint8Array(stored.buffer);
}

/** With the setting `tellsThread`, every element is 1 in a worker and 0 elsewhere. */
export function decode(bytes, { tellsThread }, { shape: [rows, columns] }) {
  if (bytes.length !== 4 * (1 + rows * columns)) throw new Error("the columns are incomplete");
  const elements = transpose(new Int32Array(bytes.buffer, 4), columns, rows);
  return tellsThread ? elements.fill(Number(isWorker)) : elements;
}
