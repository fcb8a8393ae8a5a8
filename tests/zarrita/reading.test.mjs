// Reading what zarr-python has written, beside zarrita.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import ZarritaFileStore from "@zarrita/storage/fs";
import * as library from "zarr-wasm";
import * as ours from "zarr-wasm/zarrita";
import { count, isChunk, runPython, tempFolder } from "../support/kit.mjs";
import { seeded } from "../support/random.mjs";
import { onDisk, serveDuring } from "../support/server.mjs";
import { watchWorkers } from "../support/workers.mjs";
import { agree, agreeWithLatest, agreeWithOlder, randomSelection } from "./differential.mjs";

const folder = tempFolder();
/** For each array that Python has written, whether zarrita 0.5 and 0.6 read it rightly too. */
const arrays = await runPython(
  `
  from zarr.codecs import BloscCodec, BytesCodec, Crc32cCodec, GzipCodec, TransposeCodec
  numbers = np.arange(5 * 7 * 4).reshape(5, 7, 4)
  words = np.char.add("w", numbers.astype(str))
  written = {}
  def write(name, data, in_older=True, **options):
      layout = dict(shape=data.shape, chunks=(2, 3, 4)[: data.ndim], dtype=data.dtype)
      array = zarr.create_array(f"{path}/{name}", **(layout | options))
      # The last chunks along the first axis of numbers stay absent.
      stored = slice(0, 4) if data.dtype.kind in "iuf" and data.ndim else ...
      array[stored] = data[stored]
      written[name] = in_older
  for dtype in ["i1", "<i2", "<i4", "<i8", "u1", "<u2", "<u4", "<u8", "<f4", "<f8", ">i4", ">f8"]:
      name = dtype.replace("<", "").replace(">", "big-")
      is_narrow = name not in ("i8", "u8")
      write(f"v2-{name}", numbers.astype(dtype), is_narrow, zarr_format=2, fill_value=3)
  v2 = dict(zarr_format=2)
  nested = {"name": "v2", "separator": "/"}
  write("v2-fortran", numbers.astype("f4"), False, order="F", fill_value=np.nan, **v2)
  write("v2-lz4", numbers.astype("u2"), compressors=numcodecs.LZ4(), **v2)
  write("v2-zlib", numbers.astype("u2"), compressors=numcodecs.Zlib(), **v2)
  write("v2-named", numbers.astype("u2"), attributes={"_ARRAY_DIMENSIONS": list("zyx")}, **v2)
  write("v2-delta", numbers.astype("i4"), False, filters=[numcodecs.Delta("i4")], **v2)
  write("v2-nested", numbers.astype("u2"), chunk_key_encoding=nested, **v2)
  write("v2-bool", numbers % 3 == 0, **v2)
  write("v2-unicode", words.astype("<U4"), **v2)
  write("v2-bytes", words.astype("S4"), **v2)
  write("v2-object", words.astype(object), dtype=str, **v2)
  write("v3-string", words.astype(object), False, dtype=str)
  write("v3-raw", numbers.astype("i2"), compressors=None, dimension_names=list("zyx"))
  write("v3-blosc", numbers.astype("f8"), False, compressors=BloscCodec(), fill_value=-np.inf)
  write("v3-checked", numbers.astype("i8"), compressors=[GzipCodec(), Crc32cCodec()])
  write("v3-big", numbers.astype("u4"), serializer=BytesCodec(endian="big"))
  write("v3-transposed", numbers.astype("i2"), False, filters=[TransposeCodec(order=(1, 2, 0))])
  write("v3-sharded", numbers.astype("i4"), shards=(4, 6, 4), fill_value=-1)
  write("v3-scalar", np.array(5, "i4"), False)
  zarr.create_array(f"{path}/plain", data=np.ones((64, 512)), chunks=(64, 512), compressors=None)
  print(json.dumps(written))`,
  folder,
);

const storeOf = (name) => new ZarritaFileStore(join(folder, name));

for (const [name, isInOlder] of Object.entries(arrays)) {
  const versions = isInOlder ? undefined : ["0.7"];

  test(`${name} has the same description, selections and chunks as in zarrita`, async () => {
    await agreeWithLatest(async (zarr) => {
      const { fillValue, dimensionNames, attrs } = await zarr.open(storeOf(name));
      return { fillValue, dimensionNames, attrs };
    });
    const program = async (zarr) => {
      const array = await zarr.open(storeOf(name), { kind: "array" });
      const { shape, chunks, dtype } = array;
      const random = seeded(name.length);
      const selections = [null, ...random.list(12, () => randomSelection(random, shape))];
      const coords = [
        [0, 0, 0],
        [1, 2, 0],
        [2, 2, 0],
        [9, 0, 0],
      ];
      const queries = ["number", "bigint", "boolean", "string", "object", "int32", dtype];
      return [
        { shape, chunks, dtype, is: queries.map((query) => array.is(query)) },
        await Promise.all(selections.map((selection) => zarr.get(array, selection))),
        await Promise.all(coords.map((chunk) => array.getChunk(chunk.slice(0, shape.length)))),
      ];
    };
    await agree(program, { versions });
  });

  test(`${name} reads the same through an array extension, chunk by chunk`, () =>
    agreeWithLatest(async (zarr) => {
      const passOn = zarr.defineArrayExtension((inner) => ({
        getChunk: (coords) => inner.getChunk(coords),
      }));
      const array = passOn(await zarr.open(storeOf(name)));
      const random = seeded(1);
      const selections = random.list(6, () => randomSelection(random, array.shape));
      return Promise.all(selections.map((selection) => zarr.get(array, selection)));
    }));
}

test("useSharedArrayBuffer puts results and chunks in shared memory", () =>
  agreeWithLatest(async (zarr) => {
    const settings = { useSharedArrayBuffer: true };
    const results = [];
    for (const name of ["v3-raw", "v2-fortran", "v2-bool"]) {
      const array = await zarr.open(storeOf(name));
      results.push(await zarr.get(array, [null, 1, null], settings));
      results.push(await array.getChunk([9, 0, 0], {}, settings));
    }
    return [results, results.map(({ data }) => data.buffer instanceof SharedArrayBuffer)];
  }));

test("a queue is given one task for each chunk, under either name", () =>
  agree(async (zarr) => {
    const tasks = [];
    const createQueue = () => ({
      add: (task) => tasks.push(task),
      onIdle: () => Promise.all(tasks.map((task) => task())),
    });
    const array = await zarr.open(storeOf("v3-raw"));
    const options =
      zarr === ours ? { create_queue: createQueue } : { createQueue, create_queue: createQueue };
    return [await zarr.get(array, [null, zarr.slice(1, 5), 0], options), tasks.length];
  }));

test("a store is asked for the same keys, and for no range of a plain chunk", () =>
  agreeWithLatest(async (zarr) => {
    const files = new ZarritaFileStore(folder);
    const log = [];
    const logged = (method) => (key, range) => {
      log.push(`${method} ${key}`);
      return files[method](key, range);
    };
    const top = zarr.root({ get: logged("get"), getRange: logged("getRange") });
    await zarr.open(top.resolve("v2-lz4"), { attrs: false });
    await zarr.get(await zarr.open.v3(top.resolve("plain")), [0, null]);
    return log;
  }));

test("FetchStore sends its query and overrides, and goes through its fetch handler", async (t) => {
  const server = await serveDuring(t, onDisk({ "/": folder }));
  await agreeWithLatest(async (zarr) => {
    server.log.length = 0;
    const store = new zarr.FetchStore(`${server.url}/v3-sharded?token=1`, {
      overrides: { headers: { "x-key": "static" } },
      fetch(request) {
        request.headers.set("x-signed", "yes");
        return fetch(request);
      },
    });
    const result = await zarr.get(await zarr.open(store), [1, null, 2]);
    const seen = server.log.map(
      ({ url, headers }) => `${url.search} ${headers["x-key"]} ${headers["x-signed"]}`,
    );
    const range = await store.getRange("/zarr.json", { offset: 2, length: 9 });
    return [result, new Set(seen), range, await store.get("/absent"), store.url];
  });
});

test("the options of one call reach the server, and those of no other", async (t) => {
  const server = await serveDuring(t, onDisk({ "/": folder }));
  await agreeWithOlder(async (zarr) => {
    const array = await zarr.open(new zarr.FetchStore(`${server.url}/v3-raw`));
    server.log.length = 0;
    await zarr.get(array, [0, 0, 0], { opts: { headers: { "x-user": "a" } } });
    await array.getChunk([0, 0, 0], { headers: { "x-user": "b" } });
    await array.getChunk([0, 0, 0]);
    return server.log.map(({ headers }) => headers["x-user"]);
  });
});

test("a refusal by the server is an error, and not a fill value", async (t) => {
  const refuseChunks = ({ key }) => isChunk(key) && { status: 403 };
  const server = await serveDuring(t, onDisk({ "/": folder }), refuseChunks);
  const array = await ours.open(new ours.FetchStore(`${server.url}/v3-raw`));
  await assert.rejects(array.getChunk([0, 0, 0]), /403/);
});

test("chunks of one shard that are asked for together take one request after its index", async (t) => {
  const server = await serveDuring(t, onDisk({ "/": folder }));
  const array = await ours.open(new ours.FetchStore(`${server.url}/v3-sharded`));
  server.log.length = 0;
  const coords = [
    [0, 0, 0],
    [0, 1, 0],
    [1, 0, 0],
  ];
  const chunks = await Promise.all(coords.map((chunk) => array.getChunk(chunk)));
  assert.deepEqual(
    chunks.map(({ data }) => data[0]),
    [0, 12, 56],
  );
  assert.equal(server.log.length, 2);
});

test("concurrent getChunk calls use the main entry's workers, and a lone call does not", async (t) => {
  const length = 1 << 17;
  const stored = await library.createArray(new Map(), {
    shape: [8 * length],
    chunks: [length],
    dtype: "int32",
  });
  library.configure({ workers: 0 });
  await stored.set(null, count(8 * length));
  const watcher = watchWorkers(t);
  const array = await ours.open(stored.store);
  // The calling thread decodes until a worker has started.
  for (let attempt = 0; watcher.messages === 0; attempt++) {
    assert.ok(attempt < 5000, "no worker was ever given a chunk");
    const chunks = await Promise.all(
      [0, 1, 2, 3, 4, 5, 6, 7].map((chunk) => array.getChunk([chunk])),
    );
    for (const [index, { data }] of chunks.entries()) assert.equal(data[1], index * length + 1);
  }
  watcher.messages = 0;
  await array.getChunk([0]);
  assert.equal(watcher.messages, 0);
});
