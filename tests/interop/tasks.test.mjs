// Tasks run whole in workers: they fetch, decode, convert, encode and store there.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { count, isChunk, refuses, runPython, tempFolder } from "../support/kit.mjs";
import { onDisk, serveDuring } from "../support/server.mjs";
import { watchTasks } from "../support/workers.mjs";

// Chunks of this size always wait for a worker.
const SIDE = 1100;
const STEPS = 4;
const EXPECTED = count(STEPS * SIDE * SIDE);

const folder = tempFolder();
await runPython(
  `
  import xarray as xr
  shape = (${STEPS}, ${SIDE}, ${SIDE})
  chunks = (1, ${SIDE}, ${SIDE})
  counting = np.arange(np.prod(shape), dtype="i4").reshape(shape)
  zarr.create_array(f"{path}/counting", data=counting, chunks=chunks)
  zarr.create_array(
      f"{path}/bz2", data=counting // 1000, chunks=chunks, zarr_format=2,
      compressors=numcodecs.BZ2(1))
  kelvin = np.where(counting % 7 == 0, np.nan, 200 + counting % 100 / 2)
  packing = dict(dtype="i4", scale_factor=0.5, add_offset=200.0, _FillValue=-1, chunks=chunks)
  xr.Dataset({"t": (("time", "y", "x"), kelvin)}).to_zarr(f"{path}/packed", encoding={"t": packing})
  `,
  folder,
);

/** Gives the chunk files that the calling thread opens or writes until the test ends. */
function watchChunkFiles(t) {
  const spies = ["open", "writeFile", "rename"].map((name) => t.mock.method(fs.promises, name));
  return () =>
    spies
      .flatMap((spy) => spy.mock.calls.flatMap((call) => call.arguments))
      .filter((argument) => typeof argument === "string" && /\/c\//.test(argument));
}

const keysOf = (tasks) => tasks.flatMap(({ task }) => task.keys).sort();
const CHUNK_KEYS = ["c/0/0/0", "c/1/0/0", "c/2/0/0", "c/3/0/0"];

test("workers read a folder's chunks themselves", async (t) => {
  const { whole } = watchTasks(t);
  const touchedHere = watchChunkFiles(t);
  const array = await zarr.openArray(join(folder, "counting"));
  assert.deepEqual((await array.get()).data, EXPECTED);
  assert.deepEqual(keysOf(whole("read")), CHUNK_KEYS);
  assert.deepEqual(touchedHere(), []);
  // The watcher does see the calling thread's files.
  zarr.configure({ workers: 0 });
  await array.get([0, 0, 0]);
  assert.equal(touchedHere().length, 1);
});

test("workers write a folder's chunks themselves, and Python reads them", async (t) => {
  const { whole } = watchTasks(t);
  const touchedHere = watchChunkFiles(t);
  const path = tempFolder();
  const layout = { shape: [STEPS, SIDE, SIDE], chunks: [1, SIDE, SIDE], dtype: "int32" };
  await (await zarr.createArray(path, layout)).set(null, EXPECTED);
  assert.deepEqual(keysOf(whole("write")), CHUNK_KEYS);
  assert.deepEqual(touchedHere(), []);
  const check = "a = zarr.open(path)[:].ravel(); print(int((a == np.arange(a.size)).sum()))";
  assert.equal(await runPython(check, path), EXPECTED.length);
});

test("in a rechunk of Python's data, no chunk passes through the calling thread", async (t) => {
  const { answered, whole } = watchTasks(t);
  const touchedHere = watchChunkFiles(t);
  const path = join(tempFolder(), "series");
  await zarr.rechunk(join(folder, "counting"), path, { chunks: [STEPS, 275, 275] });
  assert.deepEqual(keysOf(whole("read")), CHUNK_KEYS);
  assert.equal(keysOf(whole("write")).length, 16);
  assert.deepEqual(
    answered.flatMap(({ reply }) => reply.outputs),
    [],
  );
  assert.deepEqual(touchedHere(), []);
  const check = "a = zarr.open(path)[:].ravel(); print(int((a == np.arange(a.size)).sum()))";
  assert.equal(await runPython(check, path), EXPECTED.length);
});

test("CF decoding runs in workers, beside the codecs", async (t) => {
  const { whole } = watchTasks(t);
  const ds = await zarr.openDataset(join(folder, "packed"));
  const { data } = await ds.variable("t").get();
  const kelvin = (n) => (n % 7 === 0 ? Number.NaN : 200 + (n % 100) / 2);
  assert.deepEqual(data, Float64Array.from(EXPECTED, kelvin));
  // What the workers sent back was float64 already.
  const outputBytes = whole("read").flatMap(({ reply }) => reply.outputs.map((o) => o.length));
  assert.deepEqual(outputBytes, Array(STEPS).fill(8 * SIDE * SIDE));
});

test("a codec plug-in loads and runs in workers", async (t) => {
  const { whole } = watchTasks(t);
  const { data } = await (await zarr.openArray(join(folder, "bz2"))).get();
  assert.deepEqual(
    data,
    EXPECTED.map((n) => n / 1000),
  );
  assert.equal(whole("read").length, STEPS);
});

test("a whole task's error names the chunk, and keeps its code", async (t) => {
  watchTasks(t);
  const path = join(tempFolder(), "damaged");
  fs.cpSync(join(folder, "counting"), path, { recursive: true });
  fs.truncateSync(join(path, "c/2/0/0"), 99);
  await refuses((await zarr.openArray(path)).get(), "CORRUPT_CHUNK", /damaged\/c\/2\/0\/0: zstd/);
});

test("in a copy from a URL, workers fetch the chunks, with the store's headers", async (t) => {
  const { whole } = watchTasks(t);
  const server = await serveDuring(t, onDisk({ "/": folder }), ({ headers }) =>
    headers.authorization === "Bearer t" ? undefined : { status: 401 },
  );
  const fetchHere = t.mock.method(globalThis, "fetch");
  const headers = { Authorization: "Bearer t" };
  const store = new zarr.FetchStore(`${server.url}/counting`, { headers });
  const copy = await zarr.rechunk(store, new Map(), { chunks: [STEPS, 275, 275] });
  assert.deepEqual((await copy.get()).data, EXPECTED);
  assert.deepEqual(keysOf(whole("read")), CHUNK_KEYS);
  const urlsHere = fetchHere.mock.calls.map(({ arguments: [input] }) => String(input.url ?? input));
  assert.ok(urlsHere.length > 0);
  assert.deepEqual(urlsHere.filter(isChunk), []);
});

test("a store with a fetch hook is only ever called on the calling thread", async (t) => {
  const { answered, whole } = watchTasks(t);
  const server = await serveDuring(t, onDisk({ "/": folder }));
  const hook = t.mock.fn((request) => fetch(request));
  const store = new zarr.FetchStore(`${server.url}/counting`, { fetch: hook });
  const copy = await zarr.rechunk(store, new Map(), { chunks: [STEPS, 275, 275] });
  assert.deepEqual((await copy.get()).data, EXPECTED);
  assert.ok(answered.length > 0);
  assert.deepEqual(whole("read"), []);
  assert.equal(hook.mock.callCount(), server.log.length);
});

test("chunks are not taken for absent when only the calling thread can reach them", async (t) => {
  const { whole } = watchTasks(t);
  const server = await serveDuring(t, onDisk({ "/": folder }), ({ headers }) =>
    headers["x-patched"] ? undefined : { status: 404 },
  );
  const realFetch = globalThis.fetch;
  t.mock.method(globalThis, "fetch", (input, init) => {
    const request = new Request(input, init);
    request.headers.set("x-patched", "yes");
    return realFetch(request);
  });
  const copy = await zarr.rechunk(`${server.url}/counting`, new Map(), { chunks: [4, 275, 275] });
  assert.deepEqual((await copy.get()).data, EXPECTED);
  assert.ok(whole("read").length > 0);
  assert.ok(whole("read").every(({ reply }) => reply.isStoreUnreachable));
});

test("a copy that has lost its lock stores nothing more, from any thread", async (t) => {
  watchTasks(t);
  for (const workers of [0, 2]) {
    zarr.configure({ workers });
    const path = join(tempFolder(), "copy");
    const chunkCount = () => fs.readdirSync(path, { recursive: true }).filter(isChunkFile).length;
    const isChunkFile = (name) => /^c\/\d+\/\d+\/\d+$/.test(name);
    let countAtLoss;
    const loseLock = () => {
      if (countAtLoss !== undefined) return;
      fs.rmSync(join(path, "..zarr-wasm.copy.zarr-wasm-lock"), { recursive: true, maxRetries: 9 });
      countAtLoss = chunkCount();
    };
    const options = { chunks: [1, 55, 55], onProgress: loseLock };
    await refuses(
      zarr.rechunk(join(folder, "counting"), path, options),
      "STORE_FAILED",
      /taken over/,
    );
    assert.equal(chunkCount(), countAtLoss);
    await refuses(zarr.open(path), "NOT_FOUND");
  }
});
