import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import {
  chunkKeys,
  counting,
  filesIn,
  pause,
  refuses,
  runNode,
  runPython,
  spyStore,
  tempFolder,
  values,
} from "../support/kit.mjs";
import { everyPoint, resolve, toSelection } from "../support/model.mjs";
import { randomLayout, randomSelection, seeded } from "../support/random.mjs";
import { serveDuring } from "../support/server.mjs";

const ROWS = { shape: [32, 6], chunks: [8, 4], dtype: "int32" };
const EVERY_ROW = Array.from({ length: 32 * 6 }, (_, at) => Math.floor(at / 6) + 1);

const WRITER = `
  import * as zarr from "zarr-wasm";
  const source = process.argv[1];
  const me = Number(process.argv[2]);
  const group = await zarr.openGroup(source);
  const plain = await group.openArray("plain");
  const sharded = await group.openArray("sharded");
  const log = await group.openArray("log");
  for (let row = me; row < 32; row += 4) {
    const value = row + 1;
    await Promise.all([plain.set([row], value), sharded.set([row], value), log.append(value)]);
  }
  await log.updateAttrs({ [me]: true });
  await group.createGroup("by/" + me);`;

async function fourProcesses(source) {
  const group = await zarr.createGroup(source);
  await group.consolidate({ paths: [] });
  await group.createArray("plain", ROWS);
  await group.createArray("sharded", { ...ROWS, shards: [16, 8] });
  await group.createArray("log", { shape: [0], chunks: [5], dtype: "int32" });
  await Promise.all([0, 1, 2, 3].map((me) => runNode(WRITER, source, String(me))));
  const after = await zarr.openGroup(source);
  for (const name of ["plain", "sharded"])
    assert.deepEqual(await values(await after.openArray(name)), EVERY_ROW);
  const log = await after.openArray("log");
  assert.deepEqual(
    (await values(log)).sort((a, b) => a - b),
    [...new Set(EVERY_ROW)],
  );
  assert.deepEqual(log.attrs, { 0: true, 1: true, 2: true, 3: true });
  assert.equal((await (await after.openGroup("by")).members()).length, 4);
}

test("calls and handles in one program keep each other's rows", async () => {
  for (const layout of [ROWS, { ...ROWS, shards: [16, 8] }]) {
    const store = spyStore(new Map(), () => pause(Math.random() * 2));
    const array = await zarr.createArray(store, layout);
    await Promise.all(
      Array.from({ length: 32 }, async (_, row) =>
        (row % 2 ? array : await zarr.openArray(store)).set([row], row + 1),
      ),
    );
    assert.deepEqual(await values(array), EVERY_ROW);
  }
});

test("four processes on one folder lose nothing, and leave no locks", async () => {
  const folder = tempFolder();
  await fourProcesses(folder);
  assert.deepEqual(
    readdirSync(folder, { recursive: true }).filter((name) => name.includes(".zarr-wasm")),
    [],
  );
});

test("four processes over HTTP lose nothing, by conditional PUT", async (t) => {
  const server = await serveDuring(t);
  await fourProcesses(`${server.url}/data`);
  assert.ok(
    server.log.some(({ status }) => status === 412),
    "the writers never met",
  );
  assert.deepEqual(
    [...server.files.keys()].filter((key) => key.includes("lease")),
    [],
  );
});

async function holdLock(folder, key) {
  const code = `
    import * as zarr from "zarr-wasm";
    await new zarr.FileSystemStore(process.argv[1]).lock("${key}", () => {
      console.log("held");
      return new Promise((resolve) => process.stdin.once("data", resolve));
    });`;
  const holder = spawn(process.execPath, ["--input-type=module", "-e", code, folder]);
  await once(holder.stdout, "data");
  return holder;
}

test("a lock blocks others until its holder is killed, and Python does not take it for data", async () => {
  const folder = tempFolder();
  const { array } = await counting(
    { shape: [4], chunks: [2], zarrFormat: 2 },
    new zarr.FileSystemStore(folder),
  );
  const holder = await holdLock(folder, "/0");
  await assert.rejects(array.set([0], 9, { signal: AbortSignal.timeout(300) }), {
    name: "TimeoutError",
  });
  assert.deepEqual(
    await runPython(
      "a = zarr.open_array(path); print([a.nchunks_initialized, a[:].tolist()])",
      folder,
    ),
    [2, [0, 1, 2, 3]],
  );
  holder.kill("SIGKILL");
  await array.set([0], 9);
  assert.deepEqual(
    [await values(array), readdirSync(folder).sort()],
    [
      [9, 1, 2, 3],
      [".zarray", ".zattrs", "0", "1"],
    ],
  );
});

test("a process that stalls in an append loses its lock, and cannot overwrite the next one's data", async (t) => {
  const stallsThenAppends = async (source, zarrFormat) => {
    const array = await zarr.createArray(source, {
      shape: [0],
      chunks: [2],
      dtype: "int8",
      zarrFormat,
    });
    const code = `
      import { readSync } from "node:fs";
      import * as zarr from "zarr-wasm";
      zarr.configure({ concurrency: 1 });
      const stall = ({ done }) => {
        if (done !== 1) return;
        console.log("stalled");
        readSync(0, Buffer.alloc(1));
      };
      const array = await zarr.openArray(process.argv[1]);
      const appending = array.append([1, 1, 1, 1, 1, 1], { onProgress: stall });
      console.log(await appending.catch((error) => error.message));`;
    const holder = spawn(process.execPath, ["--input-type=module", "-e", code, source]);
    t.after(() => holder.kill("SIGKILL"));
    await once(holder.stdout, "data");
    await array.append([2, 2, 2, 2, 2, 2]);
    holder.stdin.write("\n");
    assert.match(String(await once(holder.stdout, "data")), /taken over/);
    assert.deepEqual(await values(await zarr.openArray(source)), [2, 2, 2, 2, 2, 2]);
  };
  await Promise.all([
    stallsThenAppends(tempFolder(), 2),
    stallsThenAppends((await serveDuring(t)).url, 3),
  ]);
});

test("a process killed while writing leaves each chunk wholly old or wholly new", async () => {
  const folder = tempFolder();
  const array = await zarr.createArray(folder, {
    shape: [2, 1 << 20],
    chunks: [1, 1 << 20],
    dtype: "int32",
    compressor: null,
  });
  const code = `
    import * as zarr from "zarr-wasm";
    const array = await zarr.openArray(process.argv[1]);
    for (let value = 1; ; value++) {
      await array.set(null, value);
      console.log(value);
    }`;
  for (let round = 0; round < 5; round++) {
    const writer = spawn(process.execPath, ["--input-type=module", "-e", code, folder]);
    await once(writer.stdout, "data");
    await pause(7 * round);
    writer.kill("SIGKILL");
    await once(writer, "exit");
    for (const row of [0, 1]) assert.equal(new Set((await array.get([row])).data).size, 1);
  }
  await array.set(null, 1);
  assert.deepEqual(filesIn(join(folder, "c")), ["0/0", "1/0"]);
});

test("aligned refuses a partial chunk or shard before writing, and allows the array's edge", async () => {
  const { array, store } = await counting({ shape: [10], chunks: [2], shards: [4] });
  await refuses(array.set([zarr.slice(6)], 0, { aligned: true }), "UNSAFE_WRITE", /\/c\/1/);
  await refuses(array.set([[8, 8]], 0, { aligned: true }), "UNSAFE_WRITE", /\/c\/2/);
  assert.deepEqual(store.calls("set"), []);
  await array.set([zarr.slice(4, 10)], 0, { aligned: true });
  assert.deepEqual(await values(array), [0, 1, 2, 3, 0, 0, 0, 0, 0, 0]);
});

test("partition covers the array once, in as many parts as there can be, with no shared key", async () => {
  for (let seed = 0; seed < 100; seed++) {
    const random = seeded(seed);
    const { array, store } = await counting(randomLayout(random));
    const n = random.int(1, 12);
    const parts = array.partition(n);
    assert.equal(parts.length, Math.min(n, chunkKeys(store.map).length));
    const seen = (await Promise.all(parts.map((part) => values(array, part)))).flat();
    assert.deepEqual(
      seen.sort((a, b) => a - b),
      [...everyPoint(array.shape).keys()],
    );
    await Promise.all(parts.map((part) => array.set(part, 1, { aligned: true })));
    assert.deepEqual(
      store
        .calls("set")
        .map(({ key }) => key)
        .sort(),
      chunkKeys(store.map),
    );
    assert.deepEqual(array.findConflicts(parts), []);
  }
  const vast = await zarr.createArray(new Map(), {
    shape: [1e8, 1e7],
    chunks: [1, 1],
    dtype: "int8",
  });
  assert.deepEqual(vast.findConflicts([...vast.partition(1000), [5, 7]]), [
    { key: "c/5/7", regions: [0, 1000] },
  ]);
});

test("findConflicts names exactly the keys that regions share", async () => {
  for (let seed = 0; seed < 200; seed++) {
    const random = seeded(seed);
    const array = await zarr.createArray(new Map(), { ...randomLayout(random), dtype: "int8" });
    const regions = random.list(random.int(0, 5), () => randomSelection(random, array.shape));
    const unit = array.shards ?? array.chunks;
    const users = {};
    for (const [index, region] of regions.entries()) {
      const keys = resolve(region, array.shape).points.map((point) =>
        point.map((at, axis) => Math.floor(at / unit[axis])).join(),
      );
      for (const key of new Set(keys)) users[key] = [...(users[key] ?? []), index];
    }
    const found = array
      .findConflicts(regions.map(toSelection))
      .map(({ key, regions }) => [key.match(/\d+/g).join(), regions]);
    assert.deepEqual(
      Object.fromEntries(found),
      Object.fromEntries(Object.entries(users).filter(([, all]) => all.length > 1)),
    );
  }
});
