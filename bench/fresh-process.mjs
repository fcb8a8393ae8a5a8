// Measurements that need a process to themselves: fresh-process.mjs peak|repeated|start STORE ARGUMENT
import { peakResident } from "./resident.mjs";

const [what, path, argument] = process.argv.slice(2);

/** @type {Record<string, () => Promise<unknown>>} */
const measurements = {
  /** Peak resident memory beyond the result, with the first axis repeated `argument` times. */
  async peak() {
    const zarr = await import("zarr-wasm");
    const files = new zarr.FileSystemStore(path);
    const { metadata, shape, chunks, shards, zarrFormat } = await zarr.openArray(files);
    const document = Buffer.from(
      JSON.stringify({ ...metadata, shape: shape.with(0, shape[0] * Number(argument)) }),
    );
    const period = shape[0] / (shards ?? chunks)[0];
    const get = (/** @type {string} */ key) =>
      key === (zarrFormat === 3 ? "/zarr.json" : "/.zarray")
        ? document
        : files.get(key.replace(/\d+/, (index) => String(Number(index) % period)));
    const before = process.memoryUsage.rss();
    const { data } = await (await zarr.openArray({ get })).get(null, { raw: true });
    return peakResident() - before - data.length;
  },

  /** Memory after each 2,500 of 10,000 small reads. */
  async repeated() {
    const zarr = await import("zarr-wasm");
    const array = await zarr.openArray(path);
    const sizes = [];
    for (let read = 1; read <= 10_000; read++) {
      await array.get([read % 256, (read * 7) % 256, zarr.slice(20, 40)]);
      if (read % 2500 > 0) continue;
      globalThis.gc?.();
      const { rss, heapUsed, external } = process.memoryUsage();
      sizes.push(
        `${((heapUsed + external) / 1e6).toFixed(1)} MB live, ${(rss / 1e6).toFixed(0)} MB resident`,
      );
    }
    return sizes;
  },

  /** Milliseconds from the import to the first value. */
  async start() {
    const begin = performance.now();
    if (argument === "zarrita") {
      const [zarrita, { default: Files }] = [
        await import("zarrita"),
        await import("@zarrita/storage/fs"),
      ];
      await zarrita.get(await zarrita.open(new Files(path), { kind: "array" }), [0, 0, 0]);
    } else {
      await (await (await import("zarr-wasm")).openArray(path)).get([0, 0, 0]);
    }
    return performance.now() - begin;
  },
};

console.log(JSON.stringify(await measurements[what]()));
