// Every operation of every kind of write, made to fail or to stall in turn.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { ask } from "../../scripts/shell.mjs";
import {
  count,
  counting,
  pause,
  runProgram,
  spyStore,
  tempFolder,
  values,
} from "../support/kit.mjs";

const { slice } = zarr;
const unhandled = [];
process.on("unhandledRejection", (error) => unhandled.push(error));

const series = (from, to) => {
  const t = count(to).subarray(from);
  return zarr.dataset({
    variables: { v: { dims: ["t"], data: Float32Array.from(t, (at) => at + 0.5) } },
    coords: { t },
  });
};
const SMALL = { v: { chunks: [2] }, t: { chunks: [4] } };
const array = (store) => zarr.openArray(store, { path: "a" });
const source = (await counting({ shape: [12, 12], chunks: [12, 1] }, new Map())).array;

async function withArray(store, options) {
  await counting({ path: "a", shape: [5, 4], chunks: [2, 2], ...options }, store);
  await (await zarr.openGroup(store)).consolidate();
}

/**
 * The shape of the array at `path`, and the values of each of its stored objects. It is undefined
 * if there is no array.
 */
async function stateOf(store, path) {
  const node = await zarr.openArray(store, { path, consolidated: false }).catch((error) => {
    if (error.code !== "NOT_FOUND") throw error;
  });
  return (
    node && {
      shape: node.shape,
      objects: await Promise.all(node.partition(99).map((part) => values(node, part))),
    }
  );
}

/** As a reader of the consolidated metadata sees it. */
async function datasetState(store) {
  const group = await zarr.openGroup(store, { path: "d" }).catch((error) => {
    if (error.code !== "NOT_FOUND") throw error;
  });
  const ds = group && (await zarr.openDataset(store, { path: "d" }));
  const v = ds && (await values(ds.variable("v")));
  return (
    ds && {
      shape: [ds.sizes.t],
      objects: Array.from(count(Math.ceil(v.length / 2)), (at) => v.slice(2 * at, 2 * at + 2)),
    }
  );
}

const OPERATIONS = {
  set: {
    prepare: withArray,
    act: async (store, signal) =>
      (await array(store)).set([slice(1, 5), slice(1, 4)], 99, { signal }),
  },
  "set in shards": {
    prepare: (store) => withArray(store, { shards: [4, 2] }),
    act: async (store, signal) => (await array(store)).set([slice(1, 5)], -1, { signal }),
  },
  resize: {
    prepare: withArray,
    act: async (store, signal) => (await array(store)).resize([3, 5], { signal }),
  },
  append: {
    prepare: (store) => withArray(store, { zarrFormat: 2 }),
    act: async (store, signal) => (await array(store)).append(count(8), { signal }),
    isRepeatable: false,
  },
  rechunk: {
    prepare: (store) => zarr.createGroup(store),
    act: (store, signal) =>
      zarr.rechunk(source, store, { path: "a", chunks: [1, 12], maxMem: 700, temp: store, signal }),
  },
  save: {
    prepare: (store) => zarr.createGroup(store, { zarrFormat: 2 }),
    act: (store, signal) =>
      series(0, 4).save(store, { path: "d", zarrFormat: 2, encoding: SMALL, signal }),
    state: datasetState,
  },
  "save to a region": {
    prepare: (store) =>
      series(0, 6).save(store, { path: "d", encoding: SMALL, metadataOnly: true }),
    act: (store, signal) => series(1, 5).save(store, { path: "d", region: "auto", signal }),
    state: datasetState,
  },
  "save with appendDim": {
    prepare: (store) => series(0, 3).save(store, { path: "d", encoding: SMALL }),
    act: (store, signal) => series(3, 6).save(store, { path: "d", appendDim: "t", signal }),
    state: datasetState,
    isRepeatable: false,
  },
};

/** A spy store with locks, which counts those that are held. Taking one is an operation too. */
function lockingStore(map, before) {
  const store = Object.assign(spyStore(map, before), { held: 0 });
  store.lock = async (key, task) => {
    await store.before({ kind: "lock", key });
    store.held++;
    return task().finally(() => store.held--);
  };
  return store;
}

const hasCause = (error, cause) =>
  error === cause || (error?.cause !== undefined && hasCause(error.cause, cause));

for (const [
  name,
  { prepare, act, state = (store) => stateOf(store, "a"), isRepeatable = true },
] of Object.entries(OPERATIONS)) {
  for (const fault of ["fails", "stalls"]) {
    test(`${name}, when any one operation ${fault}`, async () => {
      const initial = new Map();
      await prepare(initial);
      let total = 0;
      const clean = lockingStore(new Map(initial), () => total++);
      await act(clean);
      const before = await state(initial);
      const after = await state(clean.map);
      assert.notDeepEqual(before, after);

      let rejected = 0;
      const attempt = async (nth) => {
        const cause = new Error(`fault ${nth}`);
        const controller = new AbortController();
        const where = `operation ${nth} of ${total}`;
        let seen = 0;
        let release = () => {};
        const store = lockingStore(new Map(initial), () => {
          if (seen++ !== nth) return undefined;
          if (fault === "fails") throw cause;
          // The store ignores the signal, and answers only once the caller has given up.
          setTimeout(() => controller.abort(cause), 5);
          return new Promise((resolve) => {
            release = resolve;
            // Opening the array comes before the call that takes the signal.
            setTimeout(resolve, 1500);
          });
        });
        const error = await act(store, controller.signal).then(
          () => undefined,
          (reason) => reason,
        );
        release();
        if (error)
          assert.ok(
            ++rejected &&
              hasCause(error, cause) &&
              (fault === "stalls" || error.code === "STORE_FAILED"),
            `${where}: ${error}`,
          );
        for (let wait = 0; wait < 3 || (store.held > 0 && wait < 300); wait++) await pause(10);
        assert.equal(store.held, 0, where);

        const found = await state(store.map);
        const matches = (known) => known && `${known.shape}` === `${found?.shape}`;
        assert.ok(found ? [before, after].some(matches) : !before, where);
        for (const [at, object] of found?.objects.entries() ?? [])
          assert.ok(
            [before, after].filter(matches).some((known) => `${known.objects[at]}` === `${object}`),
            where,
          );
        // An append that has landed says so, and is not repeated.
        if (error && (isRepeatable || !matches(after))) {
          await act(store).catch((again) =>
            assert.ok(
              fault === "stalls" && again.code === "ALREADY_EXISTS" && matches(after),
              `${where}: ${again}`,
            ),
          );
        }
        assert.deepEqual(await state(store.map), after, where);
      };
      await Promise.all(Array.from(count(total), attempt));
      assert.ok(rejected > total / 3, `${rejected} of ${total} rejected`);
      assert.deepEqual(unhandled, []);
    });
  }
}

test("a full disk is named, and leaves old chunks, no litter, and room to try again", async () => {
  const folder = tempFolder();
  const script = `
    import assert from "node:assert/strict";
    import { readdirSync } from "node:fs";
    import { randomBytes } from "node:crypto";
    import * as zarr from "zarr-wasm";
    const options = { shape: [2, 1e6], chunks: [1, 1e6], dtype: "uint8" };
    const array = await zarr.createArray(process.argv[1], options);
    await array.set(null, 1);
    const error = await array.set(null, randomBytes(2e6)).catch((error) => error);
    assert.ok((await array.get()).data.every((value) => value === 1));
    await array.set(null, 2);
    const names = readdirSync(process.argv[1], { recursive: true }).sort().join();
    console.log(error.code, error.cause.code, await array.get([1, 5]), names);`;
  // Where a small file system cannot be mounted, a limit on the size of files fills up in the same
  // way.
  const mounts = ask("unshare", ["-rm", "mount", "-t", "tmpfs", "tmpfs", folder]) !== undefined;
  const shell = [
    "-c",
    `${mounts ? 'mount -t tmpfs -o size=400k tmpfs "$0"' : "ulimit -f 400"} && exec "$@"`,
    folder,
  ];
  const node = [process.execPath, "--input-type=module", "-e", script, join(folder, "a")];
  const printed = await runProgram(mounts ? "unshare" : "sh", [
    ...(mounts ? ["-rm", "sh"] : []),
    ...shell,
    ...node,
  ]);
  assert.equal(
    printed,
    `STORE_FAILED ${mounts ? "ENOSPC" : "EFBIG"} 2 c,c/0,c/0/0,c/1,c/1/0,zarr.json\n`,
  );
});
