// Where docs/zarrita.md says that we differ from zarrita. Each test shows what zarrita does too.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as library from "zarr-wasm";
import * as ours from "zarr-wasm/zarrita";
import * as zarrita from "zarrita";
import { encodeJson, spyStore } from "../support/kit.mjs";
import { BYTES, chunkOf, codec, smallArray, snapshot } from "./differential.mjs";

/** Runs a program on both. An error is given by its name. */
async function differ(program, expected) {
  const outcomeIn = async (zarr) => {
    try {
      return snapshot(await program(zarr));
    } catch (error) {
      return error.name;
    }
  };
  assert.deepEqual({ zarrita: await outcomeIn(zarrita), ours: await outcomeIn(ours) }, expected);
}

const valuesOf = async (zarr, array, selection) => [...(await zarr.get(array, selection)).data];

function v2Store(document) {
  const usual = { zarr_format: 2, shape: [1], chunks: [1], order: "C", compressor: null };
  const text = JSON.stringify({ ...usual, filters: null, ...document });
  return new Map([["/.zarray", encodeJson(text.replace('"LARGE"', "9007199254740993"))]]);
}

test("a selection that leaves out axes takes them whole", () =>
  differ(async (zarr) => (await zarr.get(await smallArray(zarr), [1])).data ?? "a scalar", {
    zarrita: "a scalar",
    ours: { Int16Array: [4, 5, 6, 7] },
  }));

test("an empty slice gives an empty result", () =>
  differ(async (zarr) => (await zarr.get(await smallArray(zarr), [zarr.slice(0), null])).shape, {
    zarrita: "Error",
    ours: [0, 4],
  }));

test("a slice with fractions is refused", () =>
  differ(async (zarr) => valuesOf(zarr, await smallArray(zarr), [zarr.slice(0.5, 2.5), 0]), {
    zarrita: [512, 1536],
    ours: "InvalidSelectionError",
  }));

test("a number that the data type cannot hold is refused", () =>
  differ(
    async (zarr) => {
      const array = await smallArray(zarr);
      await zarr.set(array, [0, 0], 70_000);
      return zarr.get(array, [0, 0]);
    },
    { zarrita: 4464, ours: "ZarrError" },
  ));

test("a typed array of another type is written by its values", () =>
  differ(
    async (zarr) => {
      const array = await smallArray(zarr);
      await zarr.set(array, [0, zarr.slice(2)], chunkOf(Int32Array.of(7, 8), [2]));
      return valuesOf(zarr, array, [0, zarr.slice(2)]);
    },
    { zarrita: [7, 0], ours: [7, 8] },
  ));

test("a value of the wrong shape, or with too little data, is refused", async () => {
  const array = await smallArray(ours);
  const misfits = [chunkOf(new Int16Array(3), [3]), chunkOf(new Int16Array(1), [2])];
  for (const value of misfits) {
    await assert.rejects(ours.set(array, [0, ours.slice(2)], value), ours.InvalidSelectionError);
  }
  assert.deepEqual(await valuesOf(ours, array, [0, null]), [0, 1, 2, 3]);
});

test("a string that is too long is refused", () =>
  differ((zarr) => new zarr.UnicodeStringArray(2, ["abc"]).get(0), {
    zarrita: "ab",
    ours: "RangeError",
  }));

test("concurrent writes to one chunk all land", () =>
  differ(
    async (zarr) => {
      const array = await smallArray(zarr, {}, spyStore());
      const other = await zarr.open(array.store);
      array.store.map.delete("/c/0/0");
      await Promise.all([zarr.set(array, [0, 0], 7), zarr.set(other, [0, 1], 8)]);
      return valuesOf(zarr, array, [0, zarr.slice(2)]);
    },
    { zarrita: [-1, 8], ours: [7, 8] },
  ));

test("a wrong checksum is an error", () =>
  differ(
    async (zarr) => {
      const { store } = await smallArray(ours, { codecs: [BYTES, codec("crc32c")] });
      store.get("/c/0/0")[0] = 99;
      return zarr.get(await zarr.open(store), [0, 0]);
    },
    { zarrita: 99, ours: "CodecPipelineError" },
  ));

test("fill values of 64 bits and of byte strings are exact", async () => {
  const firstOf = (document) => async (zarr) => {
    const array = await zarr.open(v2Store(document));
    return [array.fillValue, await zarr.get(array, [0])];
  };
  await differ(firstOf({ dtype: "<i8", fill_value: "LARGE" }), {
    zarrita: [9007199254740992n, 9007199254740992n],
    ours: [9007199254740993n, 9007199254740993n],
  });
  await differ(firstOf({ dtype: "|S4", fill_value: btoa("ab") }), {
    zarrita: ["YWI=", "YWI="],
    ours: ["ab", "ab"],
  });
});

test("absent strings without a fill value are empty", () =>
  differ(
    async (zarr) => {
      const store = v2Store({ dtype: "|O", fill_value: null, filters: [{ id: "vlen-utf8" }] });
      return valuesOf(zarr, await zarr.open(store));
    },
    { zarrita: [null], ours: [""] },
  ));

test("a data type that zarrita lacks is invalid metadata, and not a missing node", () =>
  differ((zarr) => zarr.open(v2Store({ dtype: "<c8", fill_value: null })), {
    zarrita: "NotFoundError",
    ours: "InvalidMetadataError",
  }));

test("a path may hold #, ? and a colon", () =>
  differ((zarr) => ["a#b", "a?b", "a:b"].map((path) => zarr.root().resolve(path).path), {
    zarrita: ["/a", "/a", "b"],
    ours: ["/a#b", "/a?b", "/a:b"],
  }));

test("creating an array again keeps its chunks only if they mean the same", async () => {
  const recreate = (changes, store) => async (zarr) => {
    const place = zarr.root(store()).resolve("a");
    await smallArray(zarr, {}, place);
    const options = { shape: [3, 4], chunkShape: [2, 3], dtype: "int16", ...changes };
    return zarr.get(await zarr.create(place, options), [1, 1]);
  };
  const withoutDelete = () => ({ ...spyStore(), delete: undefined });
  await differ(recreate({ shape: [9, 4] }, spyStore), { zarrita: 5, ours: 5 });
  await differ(recreate({ chunkShape: [3, 2] }, spyStore), { zarrita: 4, ours: 0 });
  await differ(recreate({ chunkShape: [3, 2] }, withoutDelete), {
    zarrita: 4,
    ours: "UnsupportedError",
  });
});

test("creating an array over a damaged document deletes nothing", async () => {
  const { store } = await smallArray(ours);
  store.set("/zarr.json", encodeJson("{"));
  const array = await ours.create(store, { shape: [3, 4], chunkShape: [2, 3], dtype: "int16" });
  assert.equal(await ours.get(array, [1, 1]), 5);
});

test("the byte cache does not hide a write", () =>
  differ(
    async (zarr) => {
      const array = await smallArray(zarr, {}, zarr.withByteCaching(spyStore()));
      await zarr.get(array);
      await zarr.set(array, null, 7);
      return zarr.get(array, [0, 0]);
    },
    { zarrita: 0, ours: 7 },
  ));

test("getChunk gives the fill value beyond the array's edge, whatever is stored there", () =>
  differ(
    async (zarr) => {
      const { store } = await smallArray(ours);
      await (await library.openArray(store)).resize([1, 4], { clear: false });
      return [...(await (await zarr.open(store)).getChunk([0, 0])).data];
    },
    { zarrita: [0, 1, 2, 4, 5, 6], ours: [0, 1, 2, -1, -1, -1] },
  ));

test("a task's failure is reported even by a queue that does not report it", async () => {
  const array = await smallArray(ours);
  array.store.set("/c/0/0", new Uint8Array(1));
  const tasks = [];
  const createQueue = () => ({
    add: (task) => tasks.push(task()),
    onIdle: () => Promise.allSettled(tasks),
  });
  await assert.rejects(ours.get(array, null, { createQueue }), ours.CodecPipelineError);
});

test("Python objects other than strings are refused", () =>
  differ(
    async (zarr) => {
      const store = v2Store({ dtype: "|O", fill_value: null, filters: [{ id: "json2" }] });
      store.set("/0", encodeJson([{ a: 1 }, "|O", [1]]));
      return valuesOf(zarr, await zarr.open(store));
    },
    { zarrita: [{ a: 1 }], ours: "UnsupportedError" },
  ));
