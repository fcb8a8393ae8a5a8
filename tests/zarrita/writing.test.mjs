// Writing beside zarrita, and that zarrita and zarr-python read what is written.
import assert from "node:assert/strict";
import { test } from "node:test";
import ZarritaFileStore from "@zarrita/storage/fs";
import * as library from "zarr-wasm";
import * as ours from "zarr-wasm/zarrita";
import * as zarrita from "zarrita";
import { runPython, sizeOf, tempFolder } from "../support/kit.mjs";
import { randomAxisOrder, seeded } from "../support/random.mjs";
import {
  agree,
  agreeWithLatest,
  BYTES,
  chunkOf,
  codec,
  createArray,
  randomSelection,
  smallArray,
} from "./differential.mjs";

/** For each data type, an element for a number, and a list of such elements. */
const TYPES = {
  uint8: { element: (number) => number, list: (_, items) => Uint8Array.from(items) },
  float64: { element: (number) => number / 4, list: (_, items) => Float64Array.from(items) },
  int64: { element: BigInt, list: (_, items) => BigInt64Array.from(items) },
  bool: { element: (number) => number % 2 === 1, list: (zarr, items) => new zarr.BoolArray(items) },
  "v2:U3": { element: String, list: (zarr, items) => new zarr.UnicodeStringArray(3, items) },
  "v2:S3": { element: String, list: (zarr, items) => new zarr.ByteStringArray(3, items) },
};

const serialQueue = () => {
  let last = Promise.resolve();
  return {
    add(task) {
      last = last.then(task);
    },
    onIdle: () => last,
  };
};

/** Makes an array and writes scalars and strided values to it, all as the seed decides. */
async function writeAtRandom(zarr, seed) {
  const random = seeded(seed);
  const dtype = random.pick(Object.keys(TYPES));
  const { element, list } = TYPES[dtype];
  const shape = random.list(random.int(1, 3), () => random.int(1, 7));
  const array = await zarr.create(zarr.root(), {
    shape,
    chunkShape: shape.map(() => random.int(1, 4)),
    dtype,
    fillValue: element(9),
    codecs: [BYTES, ...random.pick([[], [codec("zstd", { level: 1, checksum: false })]])],
  });
  for (let step = 0; step < 4; step++) {
    const selection = randomSelection(random, shape);
    const { shape: valueShape } = await zarr.get(array, selection);
    let value = element(random.int(0, 200));
    if (valueShape && random.chance(0.8)) {
      const items = random.list(sizeOf(valueShape), () => element(random.int(0, 200)));
      const order = randomAxisOrder(random, valueShape.length);
      const stride = zarrita._zarrita_internal_getStrides(valueShape, order);
      value = { data: list(zarr, items), shape: valueShape, stride };
    }
    await zarr.set(array, selection, value, random.pick([{}, { createQueue: serialQueue }]));
  }
  return array;
}

test("random writes leave the same values as in zarrita", async () => {
  for (let seed = 0; seed < 120; seed++) {
    const program = async (zarr) => zarr.get(await writeAtRandom(zarr, seed));
    await agreeWithLatest(program, `seed ${seed}`);
  }
});

test("what zarrita has written is read, under its own names of data types too", async () => {
  for (let seed = 0; seed < 40; seed++) {
    const { store } = await writeAtRandom(zarrita, seed);
    await agreeWithLatest(async (zarr) => zarr.get(await zarr.open(store)), `seed ${seed}`);
  }
});

test("zarrita reads the numbers and booleans that are written", async () => {
  for (let seed = 0; seed < 40; seed++) {
    const { store, dtype } = await writeAtRandom(ours, seed);
    if (dtype.startsWith("v2:")) continue;
    await agree(async (zarr) => zarr.get(await zarr.open(store)), { label: `seed ${seed}` });
  }
});

test("an array that zarrita made without a serializer can be read and written", async () => {
  const { store } = await smallArray(zarrita, { codecs: [codec("zstd", { level: 1 })] });
  const document = JSON.parse(new TextDecoder().decode(store.get("/zarr.json")));
  document.codecs = document.codecs.filter(({ name }) => name !== "bytes");
  store.set("/zarr.json", new TextEncoder().encode(JSON.stringify(document)));
  await agree(async (zarr) => {
    const array = await zarr.open(new Map(store));
    await zarr.set(array, [2, null], 50);
    return zarr.get(array);
  });
});

test("a whole chunk may be written to the array's edge", () =>
  agree(async (zarr) => {
    const array = await smallArray(zarr);
    const value = chunkOf(Int16Array.of(21, 22, 23, 24, 25, 26), [2, 3]);
    await zarr.set(array, [zarr.slice(2, 4), zarr.slice(0, 3)], value);
    return zarr.get(array);
  }));

const sharding = codec("sharding_indexed", {
  chunk_shape: [1, 2],
  codecs: [BYTES, codec("zstd")],
  index_codecs: [BYTES, codec("crc32c")],
});
const NUMBERS = [1, 2, 3];
const WORDS = ["a", "bé", ""];
/** By name: the options of `create`, the first row, and the fill value that Python must see. */
const FOR_PYTHON = {
  defaults: [{ dtype: "int32" }, Int32Array.from(NUMBERS), 0],
  blosc: [{ dtype: "uint16", codecs: [codec("blosc", { shuffle: 1 })] }, NUMBERS, 0],
  gzip: [{ dtype: "float32", fillValue: 0.5, codecs: [BYTES, codec("gzip")] }, NUMBERS, 0.5],
  zlib: [{ dtype: "int8", codecs: [BYTES, codec("zlib", { level: 1 })] }, NUMBERS, 0],
  fortran: [{ dtype: "int16", codecs: [codec("transpose", { order: "F" }), BYTES] }, NUMBERS, 0],
  sharded: [{ dtype: "uint8", codecs: [sharding], fillValue: 9 }, NUMBERS, 9],
  bool: [{ dtype: "bool", fillValue: true }, new ours.BoolArray([true, false, false]), true],
  string: [{ dtype: "string", fillValue: "none" }, WORDS, "none"],
  unicode: [{ dtype: "v2:U2" }, new ours.UnicodeStringArray(2, WORDS), ""],
  bytes: [{ dtype: "v2:S3", fillValue: "ab" }, new ours.ByteStringArray(3, WORDS), "ab"],
};

for (const Store of [ZarritaFileStore, library.FileSystemStore]) {
  const owner = Store === ZarritaFileStore ? "zarrita's" : "the library's";

  test(`zarr-python reads every kind of array, written through ${owner} store`, async () => {
    const folder = tempFolder();
    const group = await ours.create(new Store(folder), { attributes: { title: "Kinds" } });
    const expected = { title: "Kinds", largest: String(2n ** 64n - 1n) };
    for (const [name, [options, row, fill]] of Object.entries(FOR_PYTHON)) {
      const layout = { shape: [3, 3], chunkShape: [2, 2] };
      const array = await createArray(ours, group.resolve(name), { ...layout, ...options });
      await ours.set(array, [0, null], chunkOf(row, [3]));
      expected[name] = [[...row], [fill, fill, fill], [fill, fill, fill]];
    }
    const wide = { shape: [1], chunkShape: [1], dtype: "uint64", fillValue: 2n ** 64n - 1n };
    await ours.create(group.resolve("largest"), wide);
    const script = `
      group = zarr.open_group(path, mode="r")
      read = {name: array[...].tolist() for name, array in group.arrays()}
      read["largest"] = str(read["largest"][0])
      print(json.dumps(read | dict(group.attrs), default=bytes.decode))`;
    assert.deepEqual(await runPython(script, folder), expected);
  });
}
