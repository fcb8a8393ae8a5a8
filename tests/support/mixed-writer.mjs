// A process that does what tests/node/mixed-writers.test.mjs tells it, one operation at a time.
import fs from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import * as zarr from "zarr-wasm";

const folder = process.argv[2];
const VARIABLES = ["v0", "v1", "v2"];
/** While another process is stopped, this one's clock runs faster, so that locks expire sooner. */
const FAST_CLOCK_RATE = 10;
const PAUSE_BEFORE_MARK_MS = 100;

zarr.configure({ workers: 0 });

const realNow = performance.now.bind(performance);
const clock = { rate: 1, realSince: realNow(), shownSince: realNow() };
performance.now = () => clock.shownSince + (realNow() - clock.realSince) * clock.rate;

/**
 * `{ signal, renamesLeft, awaitsMark }`. Every write ends in a rename, after its locks have been
 * checked. With `awaitsMark`, the count starts at an append's mark.
 */
let fault;
const { rename } = fs.promises;
fs.promises.rename = async (from, to) => {
  if (to.endsWith(".zarr-wasm.append")) {
    // The values are now stored and no shape shows them, which gives others a chance to lose them.
    await setTimeout(PAUSE_BEFORE_MARK_MS);
    if (fault) fault.awaitsMark = false;
  }
  if (fault && !fault.awaitsMark && fault.renamesLeft-- === 0) {
    fs.writeSync(1, `${fault.signal}\n`);
    process.kill(process.pid, fault.signal);
  }
  return rename(from, to);
};

const openArray = (name) => zarr.openArray(join(folder, name));
const listOf = async (readable) => Array.from((await readable.get()).data);

async function readDataset(source, options) {
  const dataset = await zarr.openDataset(source, options);
  const columns = {};
  for (const name of ["t", ...VARIABLES]) columns[name] = await listOf(dataset.variable(name));
  return columns;
}

const OPERATIONS = {
  async append({ labels }) {
    const column = { dims: ["t"], data: labels };
    const variables = Object.fromEntries(VARIABLES.map((name) => [name, column]));
    await zarr.dataset({ variables, coords: { t: labels } }).save(folder, { appendDim: "t" });
  },
  async set({ name, start, stop, value }) {
    await (await openArray(name)).set([zarr.slice(start, stop)], value);
  },
  /** It keeps at it for a while, so that it meets the appends of the others. */
  async setToEnd({ name, start, value }) {
    let array;
    for (let round = 0; round < 3; round++) {
      await setTimeout(PAUSE_BEFORE_MARK_MS / 2);
      array = await openArray(name);
      await array.set([zarr.slice(start, array.shape[0])], value);
    }
    return array.shape[0];
  },
  async region({ name, start, stop, value }) {
    const variables = { [name]: { dims: ["t"], data: Array(stop - start).fill(value) } };
    await zarr.dataset({ variables }).save(folder, { region: { t: zarr.slice(start, stop) } });
  },
  async updateAttrs({ name, key, value }) {
    await (await zarr.open(join(folder, name))).updateAttrs({ [key]: value });
  },
  async resize({ length }) {
    await (await openArray("log")).resize([length]);
  },
  async appendToLog({ value }) {
    await (await openArray("log")).append([value, value]);
  },
  readDataset: ({ consolidated }) => readDataset(folder, { consolidated }),
  readArray: async ({ name }) => ({ [name]: await listOf(await openArray(name)) }),
  async readCopy() {
    const copy = new Map();
    await (await zarr.openDataset(folder)).pick(VARIABLES).save(copy);
    return readDataset(copy);
  },
};

process.on("message", async ({ operation, isClockFast }) => {
  if (!operation) {
    const rate = isClockFast ? FAST_CLOCK_RATE : 1;
    Object.assign(clock, { shownSince: performance.now(), realSince: realNow(), rate });
    return;
  }
  fault = operation.fault;
  try {
    process.send({ result: await OPERATIONS[operation.kind](operation) });
  } catch ({ code, message, stack }) {
    process.send({ error: { code, message, stack } });
  }
});
