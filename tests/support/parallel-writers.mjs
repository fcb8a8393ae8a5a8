// Writers that share nothing but a server, as separate programs would.
import assert from "node:assert/strict";
import * as zarr from "zarr-wasm";
import { values } from "./kit.mjs";

const WRITERS = [0, 1, 2];
const TURNS = [0, 1, 2];
const ALL_VALUES = [1, 2, 3, 4, 5, 6, 7, 8, 9];

/** The store without its address, by which handles on one thread would share locks in memory. */
function asAnotherProgram(store) {
  const methods = ["get", "getRange", "set", "delete", "setIf", "list"];
  return Object.fromEntries(methods.map((name) => [name, store[name].bind(store)]));
}

/** Holds back each store's first write of the shared chunk until all have read it, so they meet. */
function meeting(stores) {
  let waitingCount = 0;
  let release;
  const allHaveRead = new Promise((resolve) => {
    release = resolve;
  });
  return stores.map((store) => ({
    ...store,
    async setIf(key, ...args) {
      if (key === "/chunk/c/0") {
        if (++waitingCount === stores.length) release();
        await allHaveRead;
      }
      return store.setIf(key, ...args);
    },
  }));
}

async function createArrays(store) {
  const group = await zarr.createGroup(store);
  await group.createArray("chunk", { shape: [ALL_VALUES.length], dtype: "int32" });
  await group.createArray("log", { shape: [0], chunks: [4], dtype: "int32" });
}

async function writeShare(store, writer) {
  const chunk = await zarr.openArray(store, { path: "chunk" });
  const log = await zarr.openArray(store, { path: "log" });
  for (const turn of TURNS) {
    const index = turn * WRITERS.length + writer;
    await Promise.all([chunk.set([index], index + 1), log.append(index + 1)]);
  }
}

async function checkNothingLost(store) {
  const group = await zarr.openGroup(store);
  assert.deepEqual(await values(await group.openArray("chunk")), ALL_VALUES);
  assert.deepEqual((await values(await group.openArray("log"))).sort(), ALL_VALUES);
}

/** Three writers fill one chunk and append to one array, at once. `open()` gives a new store. */
export async function checkParallelWriters(open) {
  await createArrays(open());
  const stores = meeting(WRITERS.map(() => asAnotherProgram(open())));
  await Promise.all(stores.map(writeShare));
  await checkNothingLost(open());
}

/** The same writers, one after another. */
export async function checkWritersInTurn(open) {
  await createArrays(open());
  for (const writer of WRITERS) await writeShare(asAnotherProgram(open()), writer);
  await checkNothingLost(open());
}
