// Whether time and memory grow no faster than the job, from a usual size to ten times that.
import * as zarr from "zarr-wasm";
import { megabytes, printTable } from "./report.mjs";
import { measureAlone } from "./resident.mjs";

/**
 * @param {ArrayLike<unknown>} data
 * @param {number} length
 * @param {(at: number) => unknown} expected
 */
function check(data, length, expected) {
  for (let at = 0; at < length; at += 1 + (length >> 20))
    if (data[at] !== expected(at)) throw new Error(`wrong value at ${at}`);
}

/** @param {unknown} document */
const toBytes = (document) => new TextEncoder().encode(JSON.stringify(document));

/** Each with its larger size. @type {Record<string, [number, (size: number) => Promise<void>]>} */
const JOBS = {
  "chunks, written and read": [
    1e6,
    async (size) => {
      const array = await zarr.createArray(new Map(), {
        shape: [size, 4],
        chunks: [1, 4],
        dtype: "int32",
        compressor: "lz4",
      });
      await array.set(
        null,
        new Int32Array(4 * size).map((_, at) => at + 1),
      );
      check((await array.get()).data, 4 * size, (at) => at + 1);
    },
  ],
  "arrays in a consolidated group, opened": [
    1e4,
    async (size) => {
      const { metadata } = await zarr.createArray(new Map(), {
        shape: [9],
        dtype: "int8",
        dimensionNames: ["x"],
      });
      const members = Object.fromEntries(
        Array.from({ length: size }, (_, at) => [`a${at}`, { ...metadata, attributes: { at } }]),
      );
      const document = {
        zarr_format: 3,
        node_type: "group",
        consolidated_metadata: { kind: "inline", metadata: members },
      };
      const ds = await zarr.openDataset(new Map([["/zarr.json", toBytes(document)]]));
      check(
        Array.from({ length: size }, (_, at) => ds.variable(`a${at}`).attrs.at),
        size,
        (at) => at,
      );
    },
  ],
  "entries in an index list": [
    1e6,
    async (size) => {
      const array = await zarr.createArray(new Map(), {
        shape: [size],
        chunks: [10_000],
        dtype: "int32",
      });
      await array.set(
        null,
        new Int32Array(size).map((_, at) => at),
      );
      const list = new Int32Array(size).map((_, at) => (at * 7919) % size);
      for (const read of [await array.get([list]), await array.view([list]).get()])
        check(read.data, size, (at) => list[at]);
    },
  ],
  "strings, written and read": [
    1e6,
    async (size) => {
      const array = await zarr.createArray(new Map(), {
        shape: [size],
        chunks: [10_000],
        dtype: "string",
      });
      await array.set(
        null,
        Array.from({ length: size }, (_, at) => `station ${at}`),
      );
      check((await array.get()).data, size, (at) => `station ${at}`);
    },
  ],
  "MB in one result": [
    2400,
    async (size) => {
      const store = new Map();
      const array = await zarr.createArray(store, {
        shape: [size, 250_000],
        chunks: [1, 250_000],
        dtype: "int32",
      });
      await array.set(
        [0],
        new Int32Array(250_000).map((_, at) => at % 1000),
      );
      for (let row = 1; row < size; row++) store.set(`/c/${row}/0`, store.get("/c/0/0"));
      check((await array.get()).data, size * 250_000, (at) => at % 1000);
    },
  ],
};

/**
 * @param {string} name
 * @param {number} size
 */
export const runJob = (name, size) => JOBS[name][1](size);

export function scaleSection() {
  const rows = Object.entries(JOBS).map(([name, [size]]) => {
    const [small, large] = [size / 10, size].map((own) =>
      measureAlone(import.meta.url, "runJob", name, own),
    );
    const time = `${small.seconds.toFixed(1)} s to ${large.seconds.toFixed(1)} s (${(large.seconds / small.seconds).toFixed(1)}x)`;
    const memory = `${megabytes(small.growth)} to ${megabytes(large.growth)} (${(large.growth / small.growth).toFixed(1)}x)`;
    return [
      `${(size / 10).toLocaleString("en")} to ${size.toLocaleString("en")} ${name}`,
      time,
      memory,
    ];
  });
  console.log("### At ten times the size\n");
  printTable([["", "time", "resident growth"], ...rows]);
}
